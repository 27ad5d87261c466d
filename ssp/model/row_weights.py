"""Which rows of an alignment to predict, and how much each counts. ``columns`` has a row per sequence."""

import numpy as np
from numpy.typing import NDArray

from ssp.core.alignment import GAP

# A row of 85% identity counts as half a copy.
_KINSHIP_POWER = 4


def diverse_rows(columns: NDArray[np.uint8], count: int) -> list[int]:
    """The query, then each time the row with the most residues that its nearest chosen row lacks."""
    by_column = np.ascontiguousarray(columns.T)  # sums over the first axis are the quick ones
    counter = np.min_scalar_type(len(by_column))
    residues = (by_column != GAP).sum(axis=0, dtype=counter)
    distance = residues
    chosen = [0]
    while len(chosen) < count:
        last = np.where(columns[chosen[-1]] == GAP, 0, columns[chosen[-1]])
        shared = (by_column == last[:, None]).view(np.uint8).sum(axis=0, dtype=counter)
        distance = np.minimum(distance, residues - shared)
        if not distance.any():
            break
        chosen.append(int(distance.argmax()))
    return chosen


def identities(columns: NDArray[np.uint8]) -> NDArray[np.float64]:
    """For each pair of rows, the share of identical residues in the columns that both fill."""
    filled = columns != GAP
    same = [np.count_nonzero((columns == row) & filled, axis=1) for row in columns]
    return np.array(same) / np.maximum(filled.astype(float) @ filled.T, 1)


def column_weights(columns: NDArray[np.uint8], identity: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row's share of each column: its identity to the query, split among its near copies there."""
    filled = columns != GAP
    copies = identity**_KINSHIP_POWER @ filled
    weights = np.divide(identity[0, :, None], copies, out=np.zeros(columns.shape), where=filled)
    return weights / weights.sum(axis=0)
