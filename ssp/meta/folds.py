"""Cross-validation folds that keep related rows together."""

import heapq

import numpy as np
from numpy.typing import ArrayLike, NDArray


def assign_folds(
    groups: ArrayLike, n_folds: int, rng: np.random.Generator, sizes: ArrayLike | None = None
) -> NDArray[np.intp]:
    """One fold per row, at random. Rows of one group share a fold, and folds are of nearly equal size.

    A row counts for its entry in ``sizes``, or for 1. No two folds differ by more than the largest group,
    and none is empty if there are at least ``n_folds`` groups.
    """
    _, group_of_row = np.unique(np.asarray(groups), return_inverse=True)
    totals = np.bincount(group_of_row, weights=None if sizes is None else np.asarray(sizes, dtype=float))
    # Large groups go first, so that small ones even the folds out. The jitter keeps the order random.
    order = np.argsort(-totals * rng.uniform(0.5, 1, len(totals)))

    fold_of_group = np.empty(len(totals), dtype=np.intp)
    # The count breaks ties, so that groups of size 0 also spread over the folds.
    loads = [(0.0, 0, fold) for fold in range(n_folds)]
    for group, total in zip(order.tolist(), totals[order].tolist(), strict=True):
        load, count, fold = loads[0]
        fold_of_group[group] = fold
        heapq.heapreplace(loads, (load + total, count + 1, fold))
    return fold_of_group[group_of_row]
