"""Which rows of an alignment to predict, and how much each counts. ``columns`` has a row per sequence."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssp.core.alignment import GAP, row_blocks

# A row of 85% identity counts as half a copy.
_KINSHIP_POWER = 4

_EVIDENT_IDENTITY = 0.4
_FEWEST_COLUMNS_TO_TELL = 10
_SIGNIFICANT_Z = 4
# A short row cannot reach significance. It needs only what a homologue of about 12% identity would score.
_REMOTE_Z_PER_ROOT_COLUMN = 0.35
_PROFILE_ROWS = 256
_ROUNDS = 2


def homologous_rows(columns: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether each row may be a homologue of the first, which has no gaps.

    A row is none if it resembles neither the query nor the query's evident homologues more than its own residues
    would in random columns. One that is too short to show a remote relationship has the benefit of the doubt.
    """
    residues = _sums(columns, np.not_equal, GAP)
    related = (residues < _FEWEST_COLUMNS_TO_TELL) | (
        _sums(columns, np.equal, columns[0]) >= _EVIDENT_IDENTITY * residues
    )
    family = columns[:1]
    for _ in range(_ROUNDS):
        doubtful = np.flatnonzero(~related)
        if not len(doubtful):
            break
        scores = _profile_scores(family)
        for part in row_blocks(len(doubtful), columns.shape[1]):
            related[doubtful[part]] = _beats_chance(columns[doubtful[part]], scores)
        known = np.flatnonzero(related)
        family = columns[known[:: 1 + len(known) // _PROFILE_ROWS]]
    return related


@cache
def _blosum62() -> NDArray[np.float32]:
    """Indexed by ASCII code. A gap, and a letter that it lacks, score nothing."""
    from Bio.Align import substitution_matrices

    matrix = substitution_matrices.load("BLOSUM62")
    codes = list(matrix.alphabet.encode())
    table = np.zeros((ord("Z") + 1,) * 2, np.float32)
    table[np.ix_(codes, codes)] = np.asarray(matrix)
    return table


def _profile_scores(family: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(columns, letters): how much better a letter scores against the family here than in the average column."""
    scores = sum(_blosum62()[row] for row in family) / (family != GAP).sum(axis=0, dtype=np.float32)[:, None]
    return scores - scores.mean(axis=0)


def _beats_chance(rows: NDArray[np.uint8], scores: NDArray[np.float32]) -> NDArray[np.bool_]:
    """With its letters in random columns, a row's total has a mean of 0 and the sum of their variances."""
    total = scores[np.arange(len(scores)), rows].sum(axis=1)
    deviation = np.sqrt(scores.var(axis=0)[rows].sum(axis=1))
    needed = np.minimum(_REMOTE_Z_PER_ROOT_COLUMN * np.sqrt((rows != GAP).sum(axis=1)), _SIGNIFICANT_Z)
    return total > needed * deviation


def diverse_rows(columns: NDArray[np.uint8], count: int, eligible: NDArray[np.bool_] | bool = True) -> list[int]:
    """The query, then each time the eligible row with the most residues that its nearest chosen row lacks."""
    residues = _sums(columns, np.not_equal, GAP)
    distance = residues * eligible
    chosen = [0]
    while len(chosen) < count:
        last = np.where(columns[chosen[-1]] == GAP, 0, columns[chosen[-1]])
        distance = np.minimum(distance, residues - _sums(columns, np.equal, last))
        if not distance.any():
            break
        chosen.append(int(distance.argmax()))
    return chosen


def _sums(columns: NDArray[np.uint8], compare: np.ufunc, letters: ArrayLike) -> NDArray[np.unsignedinteger]:
    """For each row, the number of columns in which it compares true with ``letters``."""
    counter = np.min_scalar_type(columns.shape[1])
    blocks = (compare(columns[part], letters).view(np.uint8) for part in row_blocks(*columns.shape))
    return np.concatenate([block.sum(axis=1, dtype=counter) for block in blocks])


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
