"""Sequences are batched end to end, without padding. These are the helpers for that layout."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

# What a sequence costs beyond its residues: end tokens or a gap, and bookkeeping.
_OVERHEAD = 8


def batches(sequences: Iterable[str], residues: int) -> Iterator[list[str]]:
    """Consecutive sequences, in lists that hold at most this many residues, or one sequence."""
    batch: list[str] = []
    size = 0
    for sequence in sequences:
        if batch and size + len(sequence) + _OVERHEAD > residues:
            yield batch
            batch, size = [], 0
        batch.append(sequence)
        size += len(sequence) + _OVERHEAD
    if batch:
        yield batch


def lengths_of(sequences: Sequence[str]) -> NDArray[np.int64]:
    return np.fromiter(map(len, sequences), np.int64, len(sequences))


def starts_of(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of these consecutive runs begins."""
    return np.cumsum(sizes) - sizes


def positions(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The position of every residue, when the sequences are placed at these starts."""
    return np.arange(lengths.sum()) + np.repeat(starts - starts_of(lengths), lengths)
