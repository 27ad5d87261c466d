import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn.metrics import log_loss, mean_tweedie_deviance

from ssp import InputError, meta

MEMBERS, WEIGHTS, TARGET = np.array([0.2, 0.5, 0.8]), np.array([0.5, 0.3, 0.2]), np.array(0.4)


class Tweedie(meta.Deviance):
    """A user's own error, as in the manual: it must pass every test that ours do."""

    link = meta.Link(lambda f: -2 * f**-0.5, lambda c: 4 / c**2)
    output, domain, closed = meta.Poisson.output, (0, np.inf), True

    def __call__(self, t, f):
        return 2 * (t**0.5 - f**0.5) ** 2 / f**0.5


ERRORS = meta.ERRORS | {"own": Tweedie(), "own_transposed": Tweedie().transposed()}
every_error = pytest.mark.parametrize("error", ERRORS.values(), ids=ERRORS)
seeds, counts = st.integers(0, 2**32 - 1), st.integers(1, 6)


def draw(rng, count):
    """Distributions over 3 classes at 4 inputs, which lie in every error's domain."""
    return 0.01 + 0.97 * rng.dirichlet(np.ones(3), size=(count, 4))


def assert_identical(left, right):
    np.testing.assert_allclose(left, right, rtol=0, atol=1e-10)


@every_error
@given(seeds, counts, st.booleans())
def test_pool_beats_its_mean_member_by_the_ambiguity(error, seed, n_members, weights_vary_by_row):
    rng = np.random.default_rng(seed)
    members, (target,) = draw(rng, n_members), draw(rng, 1)
    weights = rng.dirichlet(np.ones(n_members), size=4 if weights_vary_by_row else None).T

    terms = meta.ambiguity_decomposition(members, target, error, weights)

    assert_identical(terms.error, terms.member_error - terms.ambiguity)
    assert terms.ambiguity.min() > -1e-10


@every_error
@given(seeds, counts, counts)
def test_noise_bias_and_variance_sum_to_the_error_and_equal_the_effects(error, seed, n_predictors, n_draws):
    rng = np.random.default_rng(seed)
    predictions, targets = draw(rng, n_predictors), draw(rng, n_draws)

    terms = meta.bias_variance(predictions, targets, error)

    assert_identical(terms.error, np.mean([error(t, f) for t in targets for f in predictions], axis=0))
    assert_identical(meta.james_hastie(predictions, targets, error)[:3], terms)


@every_error
def test_error_is_zero_only_at_the_target_and_is_the_same_in_torch(error):
    t, f = draw(np.random.default_rng(0), 2)
    assert_identical(error(t, t), 0)
    assert error(t, f).min() > 0
    assert_identical(error(torch.tensor(t), torch.tensor(f)), error(t, f))
    assert_identical(error.transposed()(t, f), error(f, t))


@every_error
def test_post_processing_stays_inside_the_domain(error):
    error.check_predictions(error.post_process(np.array([[-1e6, 0.0, 1e6]])))
    (f,) = draw(np.random.default_rng(0), 1)
    assert_identical(error.post_process(error.output.forward(f)), f)


@pytest.mark.parametrize("name", [name for name in ERRORS if not name.startswith("kl")])
def test_average_target_is_the_best_constant(name):
    error = ERRORS[name]
    best = optimize.minimize_scalar(lambda f: error(MEMBERS, np.array(f)).mean(), bounds=(0.1, 0.9))
    assert error.average_target(MEMBERS) == pytest.approx(best.x, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "pool", "member_error", "pool_error", "ambiguity", "transposed_ambiguity"),
    [
        ("normal", 0.410000, 0.027500, 0.000050, 0.027450, 0.027450),
        ("poisson", 0.347395, 0.066400, 0.003796, 0.062605, 0.064936),
        ("binomial", 0.397501, 0.134747, 0.000013, 0.134734, 0.118633),
        ("gamma", 0.298507, 0.198999, 0.047330, 0.151669, 0.165694),
        ("inverse_gauss", 0.267142, 0.702500, 0.309173, 0.393327, 0.455488),
    ],
)
def test_worked_values(name, pool, member_error, pool_error, ambiguity, transposed_ambiguity):
    terms = meta.ambiguity_decomposition(MEMBERS, TARGET, name, WEIGHTS)
    transpose = meta.ERRORS[f"{name}_transposed"]

    assert meta.deviance_pool(MEMBERS, WEIGHTS, error=name) == pytest.approx(pool, abs=1e-6)
    assert terms == pytest.approx((pool_error, member_error, ambiguity), abs=1e-6)
    assert transpose.pool(MEMBERS, WEIGHTS) == pytest.approx(0.41)
    assert transpose.ambiguity(MEMBERS, WEIGHTS) == pytest.approx(transposed_ambiguity, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "power"), [("normal", 0), ("poisson", 1), ("own", 1.5), ("gamma", 2), ("inverse_gauss", 3)]
)
def test_errors_are_half_the_tweedie_deviances(name, power):
    t, f = np.random.default_rng(0).gamma(2, 3, size=(2, 50))
    t[0] *= power >= 2
    assert_identical(2 * ERRORS[name](t, f).mean(), mean_tweedie_deviance(t, f, power=power))


def test_kl_and_binomial_agree_with_log_loss_and_relative_entropy():
    labels, f = np.array([0, 1, 1]), np.array([[0.8, 0.2], [0.3, 0.7], [0.9, 0.1]])
    assert_identical(meta.KullbackLeibler()(np.eye(2)[labels], f).mean(), log_loss(labels, f))
    assert_identical(meta.Binomial()(labels, f[:, 1]).mean(), log_loss(labels, f))
    assert_identical(meta.KullbackLeibler()(f[0], f[1]), stats.entropy(f[0], f[1]))


@pytest.mark.parametrize(
    ("name", "power"),
    [("normal", 0), ("poisson", 0), ("binomial", 0), ("kl", 0), ("gamma", 1), ("inverse_gauss", 2)],
)
def test_gradient_is_the_intended_shift(name, power):
    error = meta.ERRORS[name]
    t = torch.tensor([0.0, 0.3, 0.7] if error.closed else [0.1, 0.2, 0.7], dtype=torch.float64)
    raw = torch.tensor([-1.0, 0.5, 2.0], dtype=torch.float64, requires_grad=True)
    f = error.post_process(raw)
    error(t, f).sum().backward()
    assert_identical(-raw.grad, ((t - f) / f**power).detach())


@pytest.mark.parametrize(
    ("name", "targets", "message"),
    [
        ("poisson", [1, -2], r"Poisson\(\) must lie in \[0, inf\); found -2 at index \[1\]"),
        ("gamma", [0, 1], r"\(0, inf\); found 0"),
        ("binomial", [0.5, 1.5], r"\[0, 1\]; found 1.5"),
        ("poisson_transposed", [0, 1], r"transposed\(\) must lie in \(0, inf\)"),
        ("kl", [0.5, 0.7], "sum to 1"),
        ("kl_transposed", [0.5, 0.7], "sum to 1"),
        ("normal", [1, np.nan], "NaN"),
    ],
)
def test_targets_outside_the_domain_are_named(name, targets, message):
    with pytest.raises(InputError, match=message):
        meta.ERRORS[name].check_targets(targets)
