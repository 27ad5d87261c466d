"""The records that readers produce and models consume."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import encode
from ssp.core.errors import InputError
from ssp.core.places import StructureChain
from ssp.core.targets import SS3, SS8, Target, Values

# About thirty times titin, the longest known protein.
MAX_LENGTH = 1_000_000


class _IdAndSequence(NamedTuple):
    id: str
    sequence: str


class Protein(_IdAndSequence):
    """An id and a sequence, in the upper-case letters of ``RESIDUE_LETTERS``.

    It unpacks and compares as that pair. ``description`` is the rest of its FASTA header, and ``chain`` its
    numbering, if it came from a structure.

    Examples
    --------
    >>> protein = Protein("P0CG48", "MQIFVK", "Polyubiquitin-C")
    >>> protein == ("P0CG48", "MQIFVK"), protein.description
    (True, 'Polyubiquitin-C')
    """

    description: str = ""
    chain: StructureChain | None = None

    def __new__(cls, id: str, sequence: str, description: str = "") -> Protein:
        protein = tuple.__new__(cls, (id, sequence))
        if description:  # without one, no attribute dictionary is made
            protein.description = description
        return protein


@dataclass(frozen=True, eq=False)
class Labels:
    """What is known of one target along a chain.

    ``mask`` has a ``1`` for each residue that counts in losses and scores. Under a ``0`` the value means nothing,
    but is still a letter of the target, or a finite number.
    """

    target: Target
    values: Values
    mask: str

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Labels)
            and (self.target, self.mask) == (other.target, other.mask)
            and np.array_equal(self.known, other.known)
        )

    def __hash__(self) -> int:
        return hash((self.target, self.mask))

    @property
    def scored(self) -> NDArray[np.bool_]:
        return encode(self.mask, "01") == 1

    @property
    def known(self) -> NDArray:
        """The values that count: numbers, or the ASCII codes of letters."""
        values = np.frombuffer(self.values.encode(), np.uint8) if isinstance(self.values, str) else self.values
        return np.asarray(values)[self.scored]

    @property
    def coarser(self) -> Labels | None:
        if (coarser := self.target.coarser) and isinstance(self.values, str):
            return Labels(coarser.target, coarser.reduce(self.values), self.mask)
        return None


@dataclass(frozen=True)
class Chain:
    """A sequence, and its labels for one or more targets.

    Chains that share a ``cluster`` are related, and are never split between folds.

    Examples
    --------
    >>> Chain("demo", "MKELA", (Labels(SS8, "CGGGT", mask="01111"),)).ss3
    'CHHHC'
    """

    id: str
    sequence: str
    observed: tuple[Labels, ...]
    cluster: str | None = None

    def __post_init__(self) -> None:
        for labels in self.observed:
            if not len(self.sequence) == len(labels.values) == len(labels.mask):
                raise InputError(f"chain {self.id!r}: its sequence, {labels.target.name} and mask differ in length")

    def labels_of(self, name: str) -> Labels | None:
        """The labels of the target with this name, which may follow from finer ones."""
        for labels in self.observed:
            if labels.target.name == name:
                return labels
            if (coarser := labels.target.coarser) and coarser.target.name == name:
                return labels.coarser
        return None

    @property
    def labels(self) -> Values:
        """Those of the first target."""
        return self.observed[0].values

    @property
    def mask(self) -> str:
        """That of the first target."""
        return self.observed[0].mask

    @property
    def ss8(self) -> str | None:
        return self._letters(SS8)

    @property
    def ss3(self) -> str | None:
        return self._letters(SS3)

    def _letters(self, target: Target) -> str | None:
        labels = self.labels_of(target.name)
        return str(labels.values) if labels else None


def fingerprint(sequence: str) -> int:
    """A 64-bit hash, by which a model recognises the sequences that it was trained on."""
    return int.from_bytes(hashlib.blake2b(sequence.encode(), digest_size=8).digest())


def fingerprints_of(chains: Iterable[Chain]) -> NDArray[np.uint64]:
    return np.array([fingerprint(chain.sequence) for chain in chains], np.uint64)
