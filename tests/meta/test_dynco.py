import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ssp import meta
from ssp.meta.dynco import dynco_loss

LINEAR = meta.Network(hidden=(), max_steps=300, learning_rate=0.3)
X = np.random.default_rng(0).uniform(-1, 1, (400, 1))
KINK = np.abs(X[:, 0])


@pytest.mark.parametrize("error", meta.ERRORS.values(), ids=meta.ERRORS)
@given(st.integers(0, 999), st.floats(0, 2), st.floats(0, 20))
def test_loss_is_member_error_less_a_share_of_the_ambiguity(error, seed, factor, gamma):
    rng = np.random.default_rng(seed)
    rows = torch.tensor(0.02 + 0.94 * rng.dirichlet(np.ones(3), size=(5, 6)))
    t, f, c = rows[0], rows[1:], torch.tensor(rng.dirichlet(np.ones(4), size=6).T)
    pool = error.pool(f, c)
    expected = c * error.per_row(t, f) - factor * c * error.per_row(pool, f) + gamma / 2 * (c - 1 / 4) ** 2

    loss = dynco_loss(error.per_row(t, f), error.per_row(t, pool), c, gamma, factor)

    assert (loss - expected.sum(0)).abs().max() < 1e-10


@pytest.mark.parametrize("ambiguity_factor", [0, 1])
def test_linear_experts_share_out_a_kink(ambiguity_factor):
    model = meta.DynCoRegressor(LINEAR, n_experts=2, gamma=0, ambiguity_factor=ambiguity_factor, random_state=0)
    assert model.fit(X, KINK).score(X, KINK) > 0.98
    assert set(model.predict_coefficients([[-0.9], [0.9]]).argmax(axis=0)) == {0, 1}
    assert model.predict(X) == pytest.approx((model.predict_coefficients(X) * model.predict_members(X)[..., 0]).sum(0))


def test_large_gamma_evens_out_the_coefficients():
    model = meta.DynCoRegressor(LINEAR, n_experts=2, gamma=1000, random_state=0).fit(X, KINK)
    assert model.predict_coefficients(X) == pytest.approx(0.5, abs=0.05)


def test_recommendation_is_dynco_only_where_the_problem_splits_up():
    model = meta.RecommendedRegressor(LINEAR, gammas=[0.01, 1000], n_estimators=3, random_state=0)
    assert isinstance(model.fit(X, KINK).best_estimator_, meta.DynCoRegressor)
    assert model.best_estimator_.gamma == 0.01
    assert model.score(X, KINK) > 0.98

    # A margin of one standard error lets noise win about one time in six.
    lines = [meta.add_noise(X[:, 0], sd=0.3, random_state=seed) for seed in range(4)]
    chosen = [type(model.fit(X, line).best_estimator_) for line in lines]
    assert chosen.count(meta.CrossValidationRegressor) >= 3
