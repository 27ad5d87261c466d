"""What a model says about one protein."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import SS8, SS8_TO_SS3, Alphabet, decode

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord

    from ssp.core.alignment import Alignment


class Segment(NamedTuple):
    """A run of one state over ``sequence[start:end]``, and its mean confidence."""

    state: str
    start: int
    end: int
    confidence: float


@dataclass(frozen=True, eq=False)
class Prediction:
    """Per-residue states, probabilities and ambiguity.

    Attributes
    ----------
    state_probabilities : (length, states)
        In the order of ``alphabet.letters``.
    ambiguity : (length,)
        How much the ensemble's members disagree, in nats (7.3).
    model : str
        The name of the model that made the prediction.
    alignment : Alignment or None
        The alignment that the prediction was pooled over, if any.
    """

    id: str
    sequence: str
    alphabet: Alphabet
    state_probabilities: NDArray[np.float32] = field(repr=False)
    ambiguity: NDArray[np.float32] = field(repr=False)
    model: str
    alignment: "Alignment | None" = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.sequence)

    @cached_property
    def probabilities(self) -> NDArray[np.float32]:
        """Shape (length, 3), in the order H, E, C; for the user's own labels, ``state_probabilities``."""
        return self.state_probabilities @ SS8_TO_SS3 if self.alphabet == SS8 else self.state_probabilities

    @cached_property
    def states(self) -> str:
        """The most probable state of each residue, in the model's own alphabet."""
        return decode(self.state_probabilities.argmax(axis=1), self.alphabet.letters)

    @cached_property
    def labels(self) -> str:
        """The most probable class of ``probabilities``: ``ss3``, or the user's own labels."""
        return decode(self.probabilities.argmax(axis=1), self.alphabet.reported.letters)

    @property
    def ss3(self) -> str:
        """Helix, strand or coil; empty for a model of the user's own labels."""
        return self.labels if self.alphabet.is_structure else ""

    @property
    def ss8(self) -> str:
        """The eight DSSP states; empty unless the model has them."""
        return self.states if self.alphabet == SS8 else ""

    @cached_property
    def confidence(self) -> NDArray[np.float32]:
        """The margin between the two highest ``probabilities``, from 0 to 1."""
        ranked = np.sort(self.probabilities, axis=1)
        return ranked[:, -1] - ranked[:, -2]

    @property
    def confidence_digits(self) -> str:
        """``confidence`` as PSIPRED writes it: one digit per residue."""
        return decode(10 * self.confidence, "01234567899")  # a margin of 1 is a 9 too

    @cached_property
    def segments(self) -> list[Segment]:
        """The runs of ``labels``, in order: helices, strands and the coil between them."""
        codes = np.frombuffer(self.labels.encode(), np.uint8)
        bounds = np.concatenate([[0], np.flatnonzero(codes[1:] != codes[:-1]) + 1, [len(self)]])
        starts, ends = bounds[:-1], bounds[1:]
        means = np.add.reduceat(self.confidence, starts) / (ends - starts)
        states = codes[starts].tobytes().decode()
        return list(map(Segment, states, starts.tolist(), ends.tolist(), means.tolist()))

    def to_seqrecord(self) -> "SeqRecord":
        """A Biopython record, with per-residue values as letter annotations and segments as features."""
        from ssp.core.seqrecord import to_seqrecord

        return to_seqrecord(self)

    def _repr_html_(self) -> str:
        """How a notebook shows the prediction."""
        from ssp.write.drawing.notebook import notebook_html

        return notebook_html(self)
