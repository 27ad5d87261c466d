import numpy as np
import pytest
from scipy import stats

from benchmarks.meta import published
from ssp import InputError, meta


def test_table_9_2_gives_the_published_chances():
    means, deviations = zip(*published.FIVE_METHODS.values(), strict=True)
    gamma = 100 * meta.lowest_error_probability(means, deviations)
    normal = 100 * meta.lowest_error_probability(means, deviations, "normal")

    assert gamma[[0, 3]] == pytest.approx([66.3, 21.9], abs=1)
    assert gamma == pytest.approx([66.8, 2.1, 8.4, 22.0, 0.8], abs=0.1)
    assert normal[[0, 3]] == pytest.approx([66.2, 22.2], abs=0.1)


def test_tables_8_2_and_8_3_as_copied_give_tables_8_5_and_8_6():
    assert published.NOISE_AND_ERROR.mean(axis=(1, 2)) == pytest.approx(published.MEAN_BY_FUNCTION, abs=1e-4)
    assert published.NOISE_AND_ERROR.mean(axis=(0, 2)) == pytest.approx(published.MEAN_BY_NOISE, abs=1e-4)


def test_two_normal_errors_match_the_closed_form():
    chances = meta.lowest_error_probability([1.0, 1.5], [0.3, 0.4], "normal")
    assert chances[0] == pytest.approx(stats.norm.cdf(1), abs=5e-4)


def test_certain_errors_share_ties():
    assert meta.lowest_error_probability([1, 1, 2], [0, 0, 0]) == pytest.approx([0.5, 0.5, 0])
    assert meta.lowest_error_probability([1, 1, 1], [0, 0, 1], "normal") == pytest.approx([0.25, 0.25, 0.5])


def test_mismatched_shapes_are_refused():
    with pytest.raises(InputError, match="one shape"):
        meta.lowest_error_probability(np.ones((2, 3)), np.ones(3))
