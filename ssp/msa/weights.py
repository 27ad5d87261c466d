"""Which rows of an alignment to predict, and how much each counts. ``columns`` has a row per sequence."""

import numpy as np
from numpy.typing import NDArray

from ssp.msa.alignment import GAP

_CANDIDATES = 2000


def diverse_rows(columns: NDArray[np.uint8], count: int) -> list[int]:
    """The query, then again and again the row that differs at most columns from its nearest chosen row."""
    candidates = np.linspace(0, len(columns) - 1, min(len(columns), _CANDIDATES)).astype(int)
    rows = columns[candidates]
    is_residue = rows != GAP
    distance = np.full(len(rows), columns.shape[1])
    chosen = [0]
    while len(chosen) < count:
        distance = np.minimum(distance, ((rows != rows[chosen[-1]]) & is_residue).sum(axis=1))
        if not distance.any():
            break
        chosen.append(int(distance.argmax()))
    return candidates[chosen].tolist()


def sequence_weights(columns: NDArray[np.uint8]) -> NDArray[np.float64]:
    both = ((columns != GAP)[:, None] & (columns != GAP)).sum(axis=2)
    same = ((columns[:, None] == columns) & (columns != GAP)).sum(axis=2)
    return 1 / (same >= 0.8 * np.maximum(both, 1)).sum(axis=1)
