"""Finding near-copies exactly, at linear cost, and without MMseqs2, which misses short and repetitive ones.

Each rule gives a sequence a few keys, and sequences that share a key are near-copies. No two are ever compared.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, pairwise

import numpy as np

from ssp.core.records import MAX_LENGTH
from ssp.homology.union_find import root

# A shorter peptide is one change away from unrelated ones, and is a copy only of itself.
_SHORTEST = 5
# Up to a quarter of these parts of a sequence may differ.
_PARTS = 12
# The lengths of shared stretches. A sequence offers the longest that it holds twice, so one always escapes an edit.
_STRETCHES = (10, 12, 15, 19, 24, 30, 38, 48, 60, 80)
# A tag that fills half of a peptide must not tie it to every protein with that tag.
_SIMILAR_LENGTH = 1.25


def group_near_copies(sequences: Sequence[str]) -> list[int]:
    """For each sequence, the lowest index of those that a path of near-copies links it to.

    Examples
    --------
    >>> group_near_copies(["GIGKFLKEAK", "QQQQQQQQ", "GIGKFLWEAK", "QQQQQQQ"])
    [0, 1, 0, 1]
    """
    first_with: dict[str, int] = {}
    parents = [first_with.setdefault(sequence, index) for index, sequence in enumerate(sequences)]
    indices = list(first_with.values())
    for first, *others in _near_copies(list(first_with)):
        for other in others:
            low, high = sorted((root(parents, indices[first]), root(parents, indices[other])))
            parents[high] = low
    return [root(parents, index) for index in range(len(sequences))]


def with_near_copy(queries: Sequence[str], targets: Sequence[str]) -> set[str]:
    """The queries that have a near-copy among the targets."""
    count = len(queries)
    shared = (group for group in _near_copies([*queries, *targets]) if max(group) >= count)
    return {queries[index] for group in shared for index in group if index < count}


def _near_copies(sequences: Sequence[str]) -> Iterator[list[int]]:
    """Groups of indices, in each of which all are near-copies of each other. Groups may overlap."""
    return chain(_one_residue_apart(sequences), _substituted(sequences), _sharing_a_stretch(sequences))


def _sharing_a_key(keyed: Iterable[tuple[str, int]]) -> Iterator[list[int]]:
    groups = defaultdict(list)
    for key, index in keyed:
        groups[key].append(index)
    return (group for group in groups.values() if len(group) > 1)


def _one_residue_apart(sequences: Sequence[str]) -> Iterator[list[int]]:
    """Identical sequences, and peptides that are so once each has lost at most one residue."""

    def keys(sequence: str) -> set[str]:
        if _SHORTEST < len(sequence) <= 2 * _STRETCHES[0]:
            return {sequence, *(sequence[:at] + sequence[at + 1 :] for at in range(len(sequence)))}
        return {sequence}

    return _sharing_a_key((key, index) for index, sequence in enumerate(sequences) for key in keys(sequence))


def _substituted(sequences: Sequence[str]) -> Iterator[list[int]]:
    """Those of one length that differ in one part from 5 residues, in two from 8, and in three from 12."""
    by_allowance = defaultdict(list)
    for index, sequence in enumerate(sequences):
        if len(sequence) >= _SHORTEST:
            by_allowance[min(len(sequence), _PARTS) // 4].append(index)
    for allowance, members in by_allowance.items():
        hashes = np.fromiter((_part_hashes(sequences[index]) for index in members), (np.int64, _PARTS)).T.copy()
        whole, indices = hashes.sum(axis=0), np.array(members)
        for ignored in combinations(range(_PARTS), allowance):
            keys = whole - hashes[list(ignored)].sum(axis=0)
            order = keys.argsort()
            same_as_next = np.r_[False, np.diff(keys[order]) == 0, False]
            for start, last in np.flatnonzero(np.diff(same_as_next)).reshape(-1, 2).tolist():
                yield indices[order[start : last + 1]].tolist()


def _part_hashes(sequence: str) -> list[int]:
    bounds = [part * len(sequence) // _PARTS for part in range(_PARTS + 1)]
    return [hash(f"{len(sequence)} {start} {sequence[start:end]}") for start, end in pairwise(bounds)]


def _sharing_a_stretch(sequences: Sequence[str]) -> Iterator[list[int]]:
    """Those of similar length, where one holds a piece of the other: nearly half of it, or 80 residues."""
    for width, wider in pairwise([*_STRETCHES, MAX_LENGTH]):
        offered = {
            sequence[start : start + width]
            for sequence in sequences
            if 2 * width <= len(sequence) < 2 * wider
            for start in (*range(0, len(sequence) - width, width), len(sequence) - width)
        }
        yield from _sharing_a_key(
            (piece, index)
            for index, sequence in enumerate(sequences)
            if offered and 2 * width <= len(sequence) < 2 * wider * _SIMILAR_LENGTH
            for piece in offered.intersection(_windows(sequence, width))
        )


def _windows(sequence: str, width: int) -> list[str]:
    return [sequence[start : start + width] for start in range(len(sequence) - width + 1)]
