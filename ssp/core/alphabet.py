"""The letters of sequences and of per-residue labels, and their integer codes."""

from dataclasses import dataclass
from functools import cache, cached_property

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


@dataclass(frozen=True)
class Alphabet:
    """The states that a model tells apart: the name of their column, and one ASCII letter for each."""

    name: str
    letters: str

    def __len__(self) -> int:
        return len(self.letters)

    @cached_property
    def is_structure(self) -> bool:
        """Whether the states are secondary structure, and not labels of the user's own."""
        return self in (SS3, SS8)

    @cached_property
    def reported(self) -> "Alphabet":
        """The alphabet of a prediction's ``probabilities`` and ``confidence``."""
        return SS3 if self == SS8 else self


SS3 = Alphabet("ss3", "HEC")
SS8 = Alphabet("ss8", "HGIEBTSC")

_SS3_OF_SS8 = "HHHEECCC"
_REDUCTION = str.maketrans(SS8.letters, _SS3_OF_SS8)

# Shape (8, 3): eight-state probabilities times this are three-state probabilities.
SS8_TO_SS3 = np.eye(len(SS3), dtype=np.float32)[encode(_SS3_OF_SS8, SS3.letters)]


def reduce_to_ss3(ss8: str) -> str:
    """H, G and I are helix; E and B are strand; the rest is coil."""
    return ss8.translate(_REDUCTION)
