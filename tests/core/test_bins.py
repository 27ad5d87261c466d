import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp

RNG = np.random.default_rng(0)


def counts_in_bins(numbers):
    target = ssp.Numbers.fitted("score", numbers)
    return np.bincount(target.classes(numbers), minlength=len(target))


@pytest.mark.parametrize("numbers", [RNG.lognormal(0, 3, 4000), -RNG.exponential(1e30, 4000), RNG.normal(size=4000)])
def test_bins_are_quantiles_whatever_the_scale(numbers):
    assert counts_in_bins(np.float32(numbers)).tolist() == [200] * 20


def test_a_spike_has_a_bin_to_itself_and_leaves_the_others_to_the_rest():
    counts = counts_in_bins(np.float32([*[0] * 90_000, *RNG.normal(size=1900)]))
    assert counts.max() == 90_000 and 19 <= len(counts) <= 22 and np.sort(counts)[-2] <= 101


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False, width=32) | st.just(0.0), max_size=80))
def test_every_bin_holds_numbers_and_stands_for_their_mean(numbers):
    numbers = np.float32([*numbers, 1, np.nextafter(np.float32(1), np.float32(2))])
    target = ssp.Numbers.fitted("score", numbers)
    classes = target.classes(numbers)
    assert set(classes) == set(range(len(target)))
    for index, centre in enumerate(target.centres):
        inside = numbers[classes == index].astype(float)
        assert centre == pytest.approx(inside.mean(), abs=1e-9 * np.abs(inside).max())
