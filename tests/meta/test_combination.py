import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssp import InputError, meta

MEMBERS = np.array([[0.7, 0.2, 0.1], [0.4, 0.4, 0.2], [0.2, 0.3, 0.5]])
WEIGHTS = np.array([0.5, 0.3, 0.2])


def test_worked_values_of_the_logarithmic_pool():
    pool = meta.logarithmic_pool(MEMBERS, WEIGHTS)
    colder = meta.logarithmic_pool(MEMBERS, WEIGHTS, inverse_temperature=2)

    assert pool.probabilities == pytest.approx([0.5132, 0.2975, 0.1893], abs=1e-4)
    assert pool[1:] == pytest.approx((1.126149, 1.018057, 0.108092), abs=1e-6)
    assert colder.probabilities == pytest.approx([0.6793, 0.2283, 0.0924], abs=1e-4)
    assert meta.deviance_pool(MEMBERS, WEIGHTS, error="kl") == pytest.approx(pool.probabilities)


@given(st.floats(0.01, 50), st.integers(0, 2))
def test_error_at_any_temperature_follows_from_the_free_energy(beta, label):
    pool = meta.logarithmic_pool(MEMBERS, WEIGHTS, inverse_temperature=beta)
    member_error = WEIGHTS @ -np.log(MEMBERS[:, label])
    assert -np.log(pool.probabilities[label]) == pytest.approx(beta * (member_error - pool.free_energy), abs=1e-10)


def test_linear_pool_and_votes():
    assert meta.linear_pool(MEMBERS, [5, 3, 2]) == pytest.approx([0.51, 0.28, 0.21])
    assert meta.vote_shares(MEMBERS, WEIGHTS) == pytest.approx([0.8, 0, 0.2])
    labels = [["b", "a"], ["c", "a"], ["c", "b"]]
    assert meta.vote(labels).tolist() == ["c", "a"]
    assert meta.vote(labels, [3, 1, 1]).tolist() == ["b", "a"]


@given(st.lists(st.integers(1, 4), min_size=1, max_size=12), st.integers(0, 99))
def test_weighted_median_is_the_lower_median_of_repeated_members(repeats, seed):
    predictions = np.random.default_rng(seed).normal(size=(len(repeats), 3, 2))
    expected = np.quantile(predictions.repeat(repeats, axis=0), 0.5, axis=0, method="lower")
    assert np.array_equal(meta.weighted_median(predictions, repeats), expected)


@pytest.mark.parametrize(
    ("weights", "message"), [([1, 1], "do not fit"), ([1, -1, 1], "negative"), ([0, 0, 0], "zero")]
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(InputError, match=message):
        meta.linear_pool(MEMBERS, weights)
