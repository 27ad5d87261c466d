"""A track is the prediction of one target along a protein."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import decode
from ssp.core.targets import Target, Values


class Segment(NamedTuple):
    """A run of one state over ``sequence[start:end]``, and its mean confidence."""

    state: str
    start: int
    end: int
    confidence: float


@dataclass(eq=False)  # not frozen, which would double the cost of the millions that peptides need
class Track:
    """Pooled probabilities of a target's classes, and all that follows from them.

    Attributes
    ----------
    probabilities : (length, classes)
    ambiguity : (length,)
        How much the ensemble's members disagree, in nats (7.3).
    decoded
        The likeliest string that a protein could have, if the model decodes this target.
    """

    target: Target
    probabilities: NDArray[np.float32]
    ambiguity: NDArray[np.float32]
    decoded: str | None = None

    def __len__(self) -> int:
        return len(self.ambiguity)

    def __getitem__(self, residues: slice) -> Track:
        """A copy, so that keeping one protein does not keep its whole batch."""
        decoded = self.decoded and self.decoded[residues]
        return Track(self.target, self.probabilities[residues].copy(), self.ambiguity[residues].copy(), decoded)

    def __repr__(self) -> str:
        return f"<ssp.Track {self.target.name} of {len(self)} residues>"

    @cached_property
    def values(self) -> Values:
        """What the user sees: a string of letters, or an array of numbers."""
        return self.decoded or self.target.values(self.probabilities)

    @cached_property
    def coarser(self) -> Track | None:
        """Three states from eight. The ambiguity stays that of the eight."""
        if not (coarser := self.target.coarser):
            return None
        decoded = self.decoded and coarser.reduce(self.decoded)
        return Track(coarser.target, self.probabilities @ coarser.matrix, self.ambiguity, decoded)

    @cached_property
    def confidence(self) -> NDArray[np.float32]:
        """The margin between the two highest probabilities, from 0 to 1."""
        ranked = np.sort(self.probabilities, axis=1)
        return ranked[:, -1] - ranked[:, -2]

    @property
    def confidence_digits(self) -> str:
        """``confidence`` as PSIPRED writes it: one digit per residue."""
        return decode(10 * self.confidence, "01234567899")  # a margin of 1 is a 9 too

    @cached_property
    def segments(self) -> list[Segment]:
        """The runs of one letter, in order. A track of numbers has none."""
        if not isinstance(self.values, str):
            return []
        codes = np.frombuffer(self.values.encode(), np.uint8)
        bounds = np.concatenate([[0], np.flatnonzero(codes[1:] != codes[:-1]) + 1, [len(self)]])
        starts, ends = bounds[:-1], bounds[1:]
        means = np.add.reduceat(self.confidence, starts) / (ends - starts)
        states = codes[starts].tobytes().decode()
        return list(map(Segment, states, starts.tolist(), ends.tolist(), means.tolist(), strict=True))
