"""Figures as formulas of per-chain sums, so that a bootstrap sample is only a reweighting of the chains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Tally:
    """``sums`` has a row for each chain. ``formula`` gives the figure of each row of totals, or NaN if undefined."""

    formula: Callable[[Floats], Floats]
    sums: NDArray

    def value(self) -> float:
        return float(self.formula(self.sums.sum(axis=0, keepdims=True, dtype=float))[0])

    def by_chain(self) -> Floats:
        return self.formula(self.sums)

    def reweighted(self, weights: Floats) -> Floats:
        """The figure of each sample, in which a chain counts ``weights[sample, chain]`` times."""
        return self.formula((weights.astype(self.sums.dtype, copy=False) @ self.sums).astype(float, copy=False))


def join(parts: Sequence[Tally]) -> Tally:
    return Tally(parts[0].formula, np.concatenate([part.sums for part in parts], dtype=float))


def sum_by(rows: NDArray, columns: NDArray, shape: tuple[int, int], values: NDArray | None = None) -> NDArray:
    """A table of the sum of ``values``, or of the count, for each row and column."""
    return np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).reshape(shape)


def divide(numerator: NDArray, denominator: NDArray) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)


def mean(totals: Floats) -> Floats:
    """Of a sum and a count."""
    return divide(totals[:, 0], totals[:, 1])


def per_cent(totals: Floats) -> Floats:
    """Of a part and a whole."""
    return divide(100 * totals[:, 0], totals[:, 1])


def commonest(totals: Floats) -> Floats:
    """Of each label's count."""
    return divide(100 * totals.max(axis=1), totals.sum(axis=1))


def calibration_error(totals: Floats) -> Floats:
    """Of each bin's sum of probability less correctness, and then the count."""
    return divide(np.abs(totals[:, :-1]).sum(axis=1), totals[:, -1])


def correlation(totals: Floats) -> Floats:
    """Pearson's r, of the sums of 1, x, y, x², y² and xy. Between two pairs of classes it is Matthews'."""
    count, x, y, xx, yy, xy = totals.T
    # What is left of a constant's variance is rounding error.
    spreads = [
        np.where(count * square - total**2 > 1e-12 * total**2, count * square - total**2, 0)
        for total, square in ((x, xx), (y, yy))
    ]
    return divide(count * xy - x * y, np.sqrt(spreads[0] * spreads[1])).clip(-1, 1)


def moments(x: NDArray, y: NDArray) -> list[Floats]:
    """The terms whose sums :func:`correlation` takes."""
    x, y = x.astype(float), y.astype(float)
    return [np.ones(len(x)), x, y, x * x, y * y, x * y]
