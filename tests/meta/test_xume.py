import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from ssp import meta


def two_lines(n_rows=400):
    rng = np.random.default_rng(0)
    side = rng.integers(2, size=n_rows)
    x = rng.normal(8 * side)
    return x[:, None], np.where(side, 30 - 3 * x, 2 * x) + rng.normal(0, 0.1, n_rows)


def test_one_expert_is_least_squares():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), rng.normal(size=(50, 2))
    model = meta.XuMERegressor(n_experts=1, ridge=1e-12, validation_fraction=0, max_iter=2).fit(X, y)
    assert model.predict(X) == pytest.approx(LinearRegression().fit(X, y).predict(X))


@pytest.mark.parametrize("prediction", ["mean", "peak"])
def test_two_experts_find_two_lines(prediction):
    model = meta.XuMERegressor(n_experts=2, prediction=prediction, random_state=0).fit(*two_lines())
    assert model.predict([[-1], [1], [7], [9]]) == pytest.approx([-2, 2, 9, 3], abs=0.15)
    assert np.sort(model.predict_coefficients([[0], [8]]), axis=None) == pytest.approx([0, 0, 1, 1], abs=1e-6)


def test_em_reaches_the_likelihood_of_a_gaussian_mixture():
    X, y = two_lines()
    model = meta.XuMERegressor(n_experts=2, validation_fraction=0, max_iter=20, random_state=0).fit(X, y)
    joint = scale(np.column_stack([X, y]))
    reference = GaussianMixture(2, reg_covar=1e-3, tol=1e-9, random_state=0).fit(joint)
    assert model.log_likelihoods_[-1] == pytest.approx(reference.score(joint))


def test_joint_likelihood_never_falls():
    X, y = meta.TARGET_FUNCTIONS["gabor"].sample(500, 0)
    model = meta.XuMERegressor(n_experts=4, ridge=1e-10, validation_fraction=0, max_iter=40, random_state=0)
    gains = np.diff(model.fit(X, y).log_likelihoods_)
    assert gains.min() > -1e-9
    assert gains.sum() > 0.1


def test_one_hot_and_constant_columns_are_harmless():
    X, y = two_lines()
    X = np.column_stack([X, X > 4, X <= 4, np.ones(len(X))])
    assert meta.XuMERegressor(random_state=0).fit(X, y).score(X, y) > 0.99
