"""Bins for numbers of any distribution."""

import numpy as np
from numpy.typing import NDArray


def fit_bins(numbers: NDArray[np.float32], bins: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The edges between up to ``bins`` bins of about equal weight, and the mean of each bin.

    A value as common as a whole bin, such as the zero of a sparse score, gets a bin to itself.
    """
    values, counts = np.unique(np.asarray(numbers, np.float32), return_counts=True)
    if not len(values):
        return (), ()
    starts = _first_of_each_bin(counts, bins)
    means = np.add.reduceat(values * counts.astype(np.float64), starts) / np.add.reduceat(counts, starts)
    below, above = values[starts[1:] - 1], values[starts[1:]]
    # Between neighbouring floats the midpoint can round down, into the lower bin.
    edges = np.maximum(below / 2 + above / 2, np.nextafter(below, above))
    return tuple(edges.tolist()), tuple(means.tolist())


def _first_of_each_bin(counts: NDArray[np.intp], bins: int) -> NDArray[np.intp]:
    """Indices into the sorted distinct values."""
    if len(counts) <= bins:
        return np.arange(len(counts))
    # The spikes are capped at one bin's weight, so that they leave the other bins to the other values.
    commonest = np.sort(counts)[: -bins - 1 : -1]
    shares = (counts.sum() - np.cumsum(commonest) + commonest) / np.arange(bins, 0, -1)
    share = shares[np.argmax(commonest <= shares)]
    weights = np.minimum(counts, share)
    bin_of = np.floor((np.cumsum(weights) - weights / 2) / share)
    spikes = counts >= share
    return np.flatnonzero(np.r_[True, (np.diff(bin_of) > 0) | spikes[1:] | spikes[:-1]])
