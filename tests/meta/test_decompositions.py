import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssp import InputError, meta

seeds = st.integers(0, 2**32 - 1)
TRUTH = np.array([[0.6, 0.3, 0.1], [0.2, 0.7, 0.1]])
VOTES = np.array([[0.5, 0.25, 0.25], [0.6, 0.3, 0.1]])


def over_pairs(loss, targets, predictions):
    return pytest.approx(np.mean([loss(t, f) for t in targets for f in predictions], axis=0), abs=1e-10, rel=0)


def distributions(seed):
    rng = np.random.default_rng(seed)
    return 0.01 + 0.97 * rng.dirichlet(np.ones(3), size=(2, 5, 4))


def test_worked_values_of_the_zero_one_error():
    assert np.mean(meta.breiman(VOTES, TRUTH), axis=1) == pytest.approx([0.35, 0.18, 0.10])
    assert np.mean(meta.kohavi_wolpert(VOTES, TRUTH), axis=1) == pytest.approx([0.25, 0.08875, 0.29125])


@pytest.mark.parametrize("method", [meta.breiman, meta.kohavi_wolpert])
@given(seeds)
def test_terms_sum_to_the_rate_of_mistakes(method, seed):
    votes, labels = np.random.default_rng(seed).integers(3, size=(2, 6, 4))
    terms = method(np.eye(3)[votes].mean(axis=0), np.eye(3)[labels].mean(axis=0))
    assert terms.error == over_pairs(np.not_equal, labels, votes)
    assert np.min(terms) > -1e-10


@given(seeds)
def test_friedman_and_heskes_sum_to_their_errors(seed):
    predictions, targets = distributions(seed)
    squared, kl = meta.friedman(predictions, targets), meta.heskes(predictions, targets)
    assert squared.error == over_pairs(lambda t, f: ((t - f) ** 2).sum(-1), targets, predictions)
    assert squared.variance == pytest.approx(predictions.var(axis=0).sum(-1))
    assert kl.error == over_pairs(lambda t, f: (t * np.log(t / f)).sum(-1), targets, predictions)
    assert kl.variance == pytest.approx(-np.log(np.exp(np.log(predictions).mean(0)).sum(-1)))


@pytest.mark.parametrize("gamma", [-1, 0, 0.3, 0.5, 1, 2])
@given(seeds)
def test_zhu_sums_to_the_divergence(gamma, seed):
    predictions, targets = 3 * distributions(seed)
    terms = meta.zhu(predictions, targets, gamma)
    assert terms.error == over_pairs(lambda q, p: meta.zhu_divergence(p, q, gamma), targets, predictions)
    assert terms.noise.min() > 0
    assert meta.zhu(predictions, targets[0], gamma).noise == pytest.approx(0, abs=1e-10)


def test_zhu_has_the_known_special_cases():
    p, q = np.array([0.5, 2.0]), np.array([1.5, 0.7])
    assert meta.zhu_divergence(p, q, 0.5) == pytest.approx(2 * ((p**0.5 - q**0.5) ** 2).sum())
    assert meta.zhu_divergence(p, q, 2) == pytest.approx(((p - q) ** 2 / (2 * q)).sum())
    for limit in (0, 1):
        assert meta.zhu_divergence(p, q, limit) == pytest.approx(meta.zhu_divergence(p, q, limit + 1e-6), 1e-4)


RISKS = np.array([[0, 1, 4], [2, 0, 1], [9, 3, 0]])


@pytest.mark.parametrize(
    ("loss", "formula"),
    [("absolute", lambda t, f: abs(t - f)), ("zero_one", np.not_equal), (RISKS, lambda t, f: RISKS[t, f])],
    ids=["absolute", "zero_one", "risks"],
)
@given(seeds)
def test_james_and_hastie_for_other_losses(loss, formula, seed):
    predictions, targets = np.random.default_rng(seed).integers(3, size=(2, 5, 4))
    effects = meta.james_hastie(predictions, targets, loss)
    assert np.sum(effects[:3], axis=0) == over_pairs(formula, targets, predictions)
    assert effects.noise == pytest.approx(np.min([formula(targets, z).mean(axis=0) for z in range(3)], axis=0))
    assert effects.variance == pytest.approx(np.min([formula(z, predictions).mean(0) for z in range(3)], axis=0))


def test_variance_helps_where_the_vote_is_wrong():
    effects = meta.james_hastie([["cat"], ["cat"], ["dog"]], ["dog"], "zero_one")
    assert np.ravel(effects) == pytest.approx([0, 1, -1 / 3, 1, 1 / 3])


def test_trivial_decomposition_calls_the_rest_bias():
    terms = meta.trivial([[1.0], [2.0], [6.0]], [2.0], lambda t, f: abs(t - f), lambda f: f.mean(axis=0))
    assert np.ravel(terms) == pytest.approx([0, 5 / 3 - 2, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: meta.bias_variance(np.ones((3, 4)), np.ones(3)), r"shape \(3,\) do not fit"),
        (lambda: meta.bias_variance(np.ones((3, 4)), np.ones((4, 1))), "do not fit"),
        (lambda: meta.bias_variance([[0.0]], [1.0], "poisson"), "predictions of Poisson"),
        (lambda: meta.bias_variance([[1.0]], [1.0], "mse"), "one of 'normal'"),
        (lambda: meta.breiman(VOTES, [0, 1]), "do not fit"),
        (lambda: meta.zhu([[1.0]], [0.0], 1), "positive"),
        (lambda: meta.james_hastie([[3]], [0], RISKS), "a row for each class"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
