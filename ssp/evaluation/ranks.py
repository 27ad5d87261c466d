"""Figures that depend on the order of all residues: AUC, average precision and Spearman's correlation.

Their values are exact. To rank the residues again for each bootstrap sample would take minutes, so a sample's
distance from the value is measured on a table of counts in bins of rank, which is a sum over chains.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ssp.evaluation.tallies import Floats, Tally, correlation, divide, moments, sum_by

_SCORE_BINS = 512
_NUMBER_BINS = 32  # for each of the two variables


@dataclass(frozen=True, eq=False)
class RankTally(Tally):
    """``exact`` is the figure of ``observed`` and ``predicted``, in which ``chain`` numbers each residue's chain."""

    exact: Callable[[NDArray, NDArray], float]
    observed: NDArray
    predicted: NDArray
    chain: NDArray
    lowest: float
    overall: float

    def value(self) -> float:
        return self.overall

    def by_chain(self) -> Floats:
        cuts = np.flatnonzero(np.diff(self.chain)) + 1
        return np.fromiter(
            map(self.exact, np.split(self.observed, cuts), np.split(self.predicted, cuts), strict=True), float
        )

    def reweighted(self, weights: Floats) -> Floats:
        both = super().reweighted(np.vstack([np.ones(weights.shape[1]), weights]))
        return (self.overall + (both[1:] - both[0])).clip(self.lowest, 1)


def two_class_tallies(positive: NDArray, score: NDArray, chain: NDArray) -> dict[str, Tally]:
    level, counts = _counts_by_score(positive, score)
    # Each class gets half of the bins, so that a rare one is resolved as well as the other.
    shares = _midranks(counts) / counts.sum(axis=1, keepdims=True).clip(1)
    bins = (shares.mean(axis=0) * _SCORE_BINS).astype(np.intp)[level]
    sums = _table(chain, positive * _SCORE_BINS + bins, 2 * _SCORE_BINS)
    return {
        name: RankTally(
            formula, sums, partial(_exactly, formula), positive, score, chain, 0, formula(counts.reshape(1, -1))[0]
        )
        for name, formula in (("auc", _auc), ("average_precision", _average_precision))
    }


def spearman_tally(observed: NDArray, predicted: NDArray, chain: NDArray) -> Tally:
    ranks = _ranks(observed), _ranks(predicted)
    rows, columns = ((each * (_NUMBER_BINS / len(chain))).astype(np.intp) for each in ranks)
    sums = _table(chain, rows * _NUMBER_BINS + columns, _NUMBER_BINS**2)
    return RankTally(_binned_spearman, sums, _spearman, observed, predicted, chain, -1, _pearson(*ranks))


def _table(chain: NDArray, cell: NDArray, cells: int) -> NDArray[np.float32]:
    return sum_by(chain, cell, (chain[-1] + 1, cells)).astype(np.float32)


def _midranks(counts: NDArray) -> Floats:
    """How many lie below each level along the last axis, with ties counting half."""
    return counts.cumsum(axis=-1) - counts / 2


def _ranks(values: NDArray) -> Floats:
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return _midranks(counts)[level]


def _counts_by_score(positive: NDArray, score: NDArray) -> tuple[NDArray, NDArray]:
    """Each residue's place among the distinct scores, and the (2, scores) counts of negatives and positives."""
    distinct, level = np.unique(score, return_inverse=True)
    return level, sum_by(positive, level, (2, len(distinct)))


def _exactly(formula: Callable[[Floats], Floats], positive: NDArray, score: NDArray) -> float:
    return float(formula(_counts_by_score(positive, score)[1].reshape(1, -1))[0])


def _auc(totals: Floats) -> Floats:
    negatives, positives = np.hsplit(totals, 2)
    return divide((positives * _midranks(negatives)).sum(axis=1), positives.sum(axis=1) * negatives.sum(axis=1))


def _average_precision(totals: Floats) -> Floats:
    negatives, positives = (counts[:, ::-1] for counts in np.hsplit(totals, 2))
    precision = positives.cumsum(axis=1) / (positives + negatives).cumsum(axis=1).clip(1)
    return divide((positives * precision).sum(axis=1), positives.sum(axis=1))


def _pearson(x: NDArray, y: NDArray) -> float:
    return float(correlation(np.array([[term.sum() for term in moments(x, y)]]))[0])


def _spearman(observed: NDArray, predicted: NDArray) -> float:
    return _pearson(_ranks(observed), _ranks(predicted))


def _binned_spearman(totals: Floats) -> Floats:
    table = totals.reshape(-1, _NUMBER_BINS, _NUMBER_BINS)
    rows, columns = table.sum(axis=2), table.sum(axis=1)
    x, y = _midranks(rows), _midranks(columns)
    terms = rows, rows * x, columns * y, rows * x * x, columns * y * y, x * (table @ y[..., None])[..., 0]
    return correlation(np.column_stack([term.sum(axis=1) for term in terms]))
