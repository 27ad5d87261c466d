import numpy as np
import pytest
from sklearn import datasets

from ssp import InputError, meta

DEVIATIONS = {
    "sinc": 0.388,
    "gabor": 0.199,
    "multi": 1.38,
    "friedman1": 4.88,
    "friedman2": 378,
    "friedman3": 0.317,
    "spiral": 1,
}


@pytest.mark.parametrize("name", meta.TARGET_FUNCTIONS)
def test_spread_and_range_of_each_function(name):
    function = meta.TARGET_FUNCTIONS[name]
    _, raw = function.sample(100_000, 0, scale_to=None)
    low, high = function.extremes

    assert raw.std() == pytest.approx(DEVIATIONS[name], rel=0.015)
    assert np.allclose(function.sample(100_000, 0)[1], 2 * (raw - low) / (high - low) - 1, atol=1e-3)
    assert np.ptp(raw) > 0.75 * (high - low)


@pytest.mark.parametrize("name", ["friedman1", "friedman2", "friedman3"])
def test_friedman_functions_agree_with_scikit_learn(name):
    X, y = getattr(datasets, f"make_{name}")(200, random_state=0)
    assert meta.TARGET_FUNCTIONS[name].formula(*X.T) == pytest.approx(y)


@pytest.mark.parametrize(("kind", "sd"), [("normal", 2), ("gamma", 2), ("poisson", 3)])
def test_noise_has_the_target_as_its_mean(kind, sd):
    draws = meta.add_noise(np.full(50_000, 9.0), kind, sd=2, random_state=0)
    assert (draws.mean(), draws.std()) == pytest.approx((9, sd), rel=0.02)


def test_gamma_noise_refuses_targets_that_are_not_positive():
    with pytest.raises(InputError, match="positive targets; found -1"):
        meta.add_noise([1, -1], "gamma")
