"""The records that readers produce and models consume."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from ssp.core.alphabet import SS3, SS8, Alphabet, reduce_to_ss3

# About thirty times titin, the longest known protein.
MAX_LENGTH = 1_000_000


class Protein(NamedTuple):
    """An id and a sequence, in the upper-case letters of ``RESIDUE_LETTERS``."""

    id: str
    sequence: str


@dataclass(frozen=True)
class Chain:
    """A sequence with one label per residue.

    ``mask`` has a ``1`` for each residue that counts in losses and scores, and a ``0`` for the others.
    Chains that share a ``cluster`` are related, and are never split between folds.
    """

    id: str
    sequence: str
    labels: str
    alphabet: Alphabet
    mask: str
    cluster: str | None = None

    @property
    def ss8(self) -> str | None:
        return self.labels if self.alphabet == SS8 else None

    @property
    def ss3(self) -> str | None:
        return reduce_to_ss3(self.labels) if self.alphabet in (SS3, SS8) else None


def fingerprint(sequence: str) -> int:
    """A 64-bit hash, by which a model recognises the sequences that it was trained on."""
    return int.from_bytes(hashlib.blake2b(sequence.encode(), digest_size=8).digest())
