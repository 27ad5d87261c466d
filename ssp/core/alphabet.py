"""The letters of sequences and of per-residue labels, and their integer codes."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
RESIDUE_LETTERS = AMINO_ACIDS + "XBZJUO"


@cache
def _code_table(letters: str) -> bytes:
    return bytes(letters.index(chr(byte)) if chr(byte) in letters else len(letters) for byte in range(256))


def encode(text: str, letters: str) -> NDArray[np.uint8]:
    """Each character's index in ``letters``, and ``len(letters)`` for any other."""
    return np.frombuffer(text.encode("ascii").translate(_code_table(letters)), np.uint8)


@cache
def _letter_table(letters: str) -> bytes:
    return letters.encode().ljust(256)


def decode(codes: NDArray, letters: str) -> str:
    """The inverse of :func:`encode`. Fractions are rounded down."""
    return codes.astype(np.uint8).tobytes().translate(_letter_table(letters)).decode()
