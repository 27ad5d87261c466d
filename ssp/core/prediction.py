"""What a model says about one protein."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import ssp
from ssp.core.areas import max_areas
from ssp.core.errors import InputError
from ssp.core.places import UNOBSERVED, StructureChain
from ssp.core.targets import SS3, SS8, States, Target, Values
from ssp.core.tracks import Segment, Track
from ssp.core.wanted import FREE, matches, other_length, wanted_states

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord

    from ssp.core.aligned_row import AlignedRow
    from ssp.core.alignment import Alignment


class Origin(NamedTuple):
    """What made a prediction. ``weights`` is a hash of the model's content; files of format 1 lack it."""

    model: str
    weights: str = ""
    precision: str = ""
    version: str = ssp.__version__

    def __str__(self) -> str:
        """On one line, for the header of a file."""
        parts = [
            f"ssp {self.version}",
            f"model {self.model}",
            self.weights and f"weights {self.weights}",
            self.precision,
        ]
        return " ".join(", ".join(filter(None, parts)).split())


def main_target(targets: Sequence[Target]) -> Target:
    """``ss3`` if they give it; else the first of letters; else the first."""
    if SS3 in targets or SS8 in targets:
        return SS3
    first_class = ((each, each.values(np.eye(1, len(each), dtype=np.float32))) for each in targets)
    return next((target for target, value in first_class if isinstance(value, str)), targets[0])


@dataclass(eq=False)  # not frozen, for the same reason as a track
class Prediction:
    """A track for each of the model's targets.

    Attributes
    ----------
    predicted
        The tracks as the model gives them. :attr:`tracks` adds those that follow from them.
    alignment
        The alignment that the prediction was pooled over, if any.
    description
        The header after the id.
    start
        The number of the first residue; see :meth:`numbered_from`.
    chain
        For a protein from a PDB or mmCIF file: the author's ``numbers``, and the observed ``ss8`` and ``ss3``.
    wanted
        The states that it is scored against; see :meth:`against`.
    row
        Its place in an alignment, from :func:`ssp.predict_rows`.

    Examples
    --------
    >>> p = ssp.load("classic").predict("MKTAYIAKQRQISFVK")
    >>> list(p.tracks), len(p.ss3), p.probabilities.shape
    (['ss3'], 16, (16, 3))
    """

    id: str
    sequence: str
    predicted: tuple[Track, ...]
    origin: Origin
    alignment: Alignment | None = field(default=None, repr=False)
    description: str = ""
    start: int = 1
    chain: StructureChain | None = field(default=None, repr=False)
    wanted: str = ""
    row: AlignedRow | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def model(self) -> str:
        return self.origin.model

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        """What people call each residue: the author's number in a structure, or else its count from ``start``."""
        return self.chain.numbers if self.chain else tuple(map(str, range(self.start, self.start + len(self))))

    @cached_property
    def tracks(self) -> dict[str, Track]:
        """Every track by name, in the model's order, with ``ss3`` before ``ss8``."""
        return {each.target.name: each for track in self.predicted for each in (track.coarser, track) if each}

    @cached_property
    def main(self) -> Track:
        """What ``probabilities``, ``confidence`` and ``segments`` speak of: ``ss3``, or else the first of letters."""
        return self.tracks.get(SS3.name) or self.tracks[main_target([track.target for track in self.predicted]).name]

    @property
    def ss3(self) -> str:
        """Helix, strand or coil; empty for a model of the user's own labels."""
        return self._values(SS3.name, "")

    @property
    def ss8(self) -> str:
        """The eight DSSP states; empty unless the model has them."""
        return self._values(SS8.name, "")

    @property
    def rsa(self) -> NDArray[np.float32] | None:
        """Relative solvent accessibility, from 0 to 1. Like those below, None if the model lacks it."""
        return self._values("rsa")

    @property
    def asa(self) -> NDArray[np.float32] | None:
        """Accessible surface area, in square ångströms."""
        return self.rsa * max_areas(self.sequence) if isinstance(self.rsa, np.ndarray) else None

    @property
    def phi(self) -> NDArray[np.float32] | None:
        """The backbone's dihedral angle φ, in degrees."""
        return self._values("phi")

    @property
    def psi(self) -> NDArray[np.float32] | None:
        """The backbone's dihedral angle ψ, in degrees."""
        return self._values("psi")

    @property
    def disorder(self) -> NDArray[np.float32] | None:
        """The probability that each residue is disordered."""
        track = self.tracks.get("disorder")
        return track.probabilities[:, 1] if track and track.target == States("disorder", "01") else None

    @property
    def membrane(self) -> str | None:
        """H helix and B strand in the membrane, S signal peptide, i inside, o outside."""
        return self._values("membrane")

    @property
    def probabilities(self) -> NDArray[np.float32]:
        """Shape (length, 3), in the order H, E, C; for the user's own labels, ``state_probabilities``."""
        return self.main.probabilities

    @property
    def confidence(self) -> NDArray[np.float32]:
        return self.main.confidence

    @property
    def confidence_digits(self) -> str:
        return self.main.confidence_digits

    @property
    def ambiguity(self) -> NDArray[np.float32]:
        return self.main.ambiguity

    @property
    def segments(self) -> list[Segment]:
        """Helices, strands and the coil between them; or the runs of the user's own labels."""
        return self.main.segments

    @property
    def alphabet(self) -> Target:
        """The model's first target, which ``states`` and ``state_probabilities`` are in."""
        return self.predicted[0].target

    @property
    def states(self) -> Values:
        return self.predicted[0].values

    @property
    def state_probabilities(self) -> NDArray[np.float32]:
        return self.predicted[0].probabilities

    @property
    def agreement(self) -> float | None:
        """The share of the ``wanted`` states that are predicted. Free positions do not count."""
        return float(matches(str(self.main.values), self.wanted, FREE).mean()) if self.wanted else None

    @property
    def observed_agreement(self) -> float | None:
        """The share of the structure's three states that are predicted (Q3); None if none was observed."""
        observed = self.chain.ss3 if self.chain and self.ss3 else ""
        return float(matches(self.ss3, observed, UNOBSERVED).mean()) if observed.strip(UNOBSERVED) else None

    def numbered_from(self, start: int) -> Prediction:
        """A copy whose first residue has this number, as a construct's has in the full-length protein.

        Examples
        --------
        >>> ssp.load("classic").predict("MKTAYIAK").numbered_from(27).numbers[:3]
        ('27', '28', '29')
        """
        return replace(self, start=index(start))

    def against(self, states: str) -> Prediction:
        """A copy that has an :attr:`agreement` with these wanted states, in which ``.`` leaves a position free.

        Examples
        --------
        >>> p = ssp.load("classic").predict("MKTAYIAKQRQISFVK")
        >>> p.against("..." + p.ss3[3:]).agreement
        1.0
        """
        wanted = wanted_states(states, self.main.target)
        if len(wanted) != len(self):
            raise InputError(f"record {self.id!r}: {other_length(len(self), len(wanted))}")
        return replace(self, wanted=wanted)

    def _values(self, name: str, otherwise: Any = None) -> Any:
        return self.tracks[name].values if name in self.tracks else otherwise

    def to_seqrecord(self) -> SeqRecord:
        """A Biopython record, with per-residue values as letter annotations and segments as features."""
        return ssp.to_seqrecord(self)

    def to_pandas(self, rows: str = "residues") -> Any:
        """A DataFrame with a row for each residue; see :func:`ssp.to_pandas`."""
        return ssp.to_pandas(self, rows)

    def _repr_html_(self) -> str:
        """How a notebook shows the prediction."""
        return ssp.notebook_html(self)
