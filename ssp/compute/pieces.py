"""Long proteins are cut into overlapping pieces, so that time is linear in length and memory is bounded."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ssp.core.tracks import Track

# The longest sequence that ESM-2 was trained on; the other encoders follow it.
MAX_PIECE = 1022


def pieces(length: int, overlap: int) -> list[slice]:
    """The fewest near-equal slices of at most ``MAX_PIECE`` whose neighbours share exactly ``overlap``."""
    if length <= MAX_PIECE:
        return [slice(0, length)]
    count = math.ceil((length - overlap) / (MAX_PIECE - overlap))
    starts = [index * (length - overlap) // count for index in range(count + 1)]
    return [slice(starts[index], starts[index + 1] + overlap) for index in range(count)]


def cut(sequences: Iterable[str], overlap: int) -> Iterator[str]:
    for sequence in sequences:
        if len(sequence) <= MAX_PIECE:
            yield sequence
        else:
            yield from (sequence[piece] for piece in pieces(len(sequence), overlap))


def blend(parts: Sequence[Track], overlap: int) -> Track:
    """Join the pieces' tracks, fading from one to the next so that there is no seam."""
    probabilities = faded([part.probabilities for part in parts], overlap)
    ambiguity = faded([part.ambiguity[:, None] for part in parts], overlap)
    return Track(parts[0].target, probabilities, ambiguity[:, 0])


def faded(results: Sequence[NDArray[np.float32]], overlap: int) -> NDArray[np.float32]:
    """Join the pieces' (length, any) arrays.

    The outer quarter of each overlap gets no weight: a network takes a cut for the end of the chain.
    """
    fade = np.clip(np.linspace(-0.5, 1.5, overlap, dtype=np.float32), 0, 1)[:, None]
    parts = [results[0]]
    for result in results[1:]:
        previous = parts.pop()
        shared = (1 - fade) * previous[-overlap:] + fade * result[:overlap]
        parts += [previous[:-overlap], shared, result[overlap:]]
    return np.concatenate(parts)
