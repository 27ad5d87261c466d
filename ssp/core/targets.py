"""What a model predicts of each residue.

Every target is a set of classes. A number or an angle has bins for classes, so that the loss, the pool, the
ambiguity and all blending handle probabilities alone, and no angle is ever averaged.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import decode, encode
from ssp.core.bins import fit_bins
from ssp.core.cell_text import UNKNOWN, format_numbers, mask_of, parse_letters, parse_numbers
from ssp.core.errors import InputError

# A letter or a number for each residue.
type Values = str | NDArray[np.float32]

# Other tools' spellings of coil, and DSSP 4's polyproline helix.
_COIL_AS_C = str.maketrans("hgiebtscLPlp- ~", "HGIEBTSCCCCCCCC")
# With fewer angles than this, all could be near zero by chance.
_ANGLES_TO_TELL_RADIANS = 5


@dataclass(frozen=True)
class Target(ABC):
    """A name, its classes, and the ways from a label to a class and from probabilities to what the user sees.

    A subclass that sets ``kind`` is stored in files under that word, with its fields. Its labels in a table are
    comma-separated numbers, unless it overrides :meth:`read_cell` and :meth:`write_cell`.
    """

    name: str

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type[Target]]] = {}
    # Whether a table's mask column applies to these labels.
    uses_mask: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Target.kinds[cls.kind] = cls

    @abstractmethod
    def __len__(self) -> int:
        """The number of classes."""

    @abstractmethod
    def classes(self, labels: Any) -> NDArray[np.integer]:
        """The class of each label."""

    @abstractmethod
    def values(self, probabilities: NDArray[np.float32]) -> Values:
        """What the user sees of (residues, classes) probabilities."""

    def read_cell(self, cell: str, mask: str) -> tuple[Values, str]:
        """The labels in a table's cell, and ``mask`` with a 0 for each unknown one. An empty cell is all unknown.

        Raises :class:`InputError` with the reason, to which the reader adds the file and the row.
        """
        numbers = parse_numbers(cell, len(mask), self.name)
        unknown = np.isnan(numbers)
        numbers[unknown] = 0
        return numbers, mask_of(mask, unknown)

    def write_cell(self, values: Any, mask: str) -> str:
        """The inverse of :meth:`read_cell`."""
        return format_numbers(values, mask)

    def check_column(self, known: NDArray[np.float32]) -> None:
        """Raise :class:`InputError` if a whole column's numbers are in another unit, which no one cell shows."""

    @property
    def coarser(self) -> Coarser | None:
        """Another target that follows from this one, as three states do from eight."""
        return None

    def as_dict(self) -> dict[str, Any]:
        if "kind" not in vars(type(self)):  # it would be read back as its parent, and give other values
            raise TypeError(f"to be stored in a file, the class {type(self).__name__} needs a `kind` of its own")
        return {"kind": self.kind} | {field.name: getattr(self, field.name) for field in fields(self)}

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> Target | None:
        """The inverse of :meth:`as_dict`, or None for a kind or a field that this release does not know."""
        settings: Any = {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
        kind = Target.kinds.get(settings.pop("kind"))
        return kind(**settings) if kind and settings.keys() <= {field.name for field in fields(kind)} else None


@dataclass(frozen=True)
class States(Target):
    """Classes that are ASCII letters. The user sees the likeliest.

    Examples
    --------
    >>> States("buried", "ny").values(np.float32([[0.9, 0.1], [0.3, 0.7]]))
    'ny'
    """

    letters: str
    kind = "states"
    uses_mask = True

    def __len__(self) -> int:
        return len(self.letters)

    def classes(self, labels: str) -> NDArray[np.uint8]:
        return encode(labels, self.letters)

    def values(self, probabilities: NDArray[np.float32]) -> str:
        return decode(probabilities.argmax(axis=1), self.letters)

    def read_cell(self, cell: str, mask: str) -> tuple[Values, str]:
        """``-`` is unknown, unless it is one of the letters. Under a 0 of the mask anything goes."""
        if not cell.strip():
            return self.letters[0] * len(mask), "0" * len(mask)
        text = parse_letters(cell, len(mask), self.name)
        if UNKNOWN in text and UNKNOWN not in self.letters:
            mask = mask_of(mask, encode(text, UNKNOWN) == 0)
        return self._only_letters(text, mask, filler=self.letters[0]), mask

    def write_cell(self, values: str, mask: str) -> str:
        return values

    def _only_letters(self, text: str, mask: str, filler: str) -> str:
        if not text.strip(self.letters):
            return text
        codes = self.classes(text)
        strays = codes == len(self)
        if (scored := strays & (encode(mask, "01") == 1)).any():
            at = int(scored.argmax())
            raise InputError(
                f"unknown label {text[at]!r} at position {at + 1} of {self.name}; use {', '.join(self.letters)}"
            )
        return decode(codes, self.letters + filler)


@dataclass(frozen=True)
class Structure(States):
    """DSSP's states of secondary structure."""

    kind = "structure"

    def read_cell(self, cell: str, mask: str) -> tuple[Values, str]:
        """Either case. ``L``, ``-`` and a space are coil, so an all-coil chain can be all spaces."""
        if not cell.strip() and len(cell) != len(mask):
            return "C" * len(mask), "0" * len(mask)
        return self._only_letters(parse_letters(cell, len(mask), self.name).translate(_COIL_AS_C), mask, "C"), mask

    @property
    def coarser(self) -> Coarser | None:
        return _THREE_OF_EIGHT if self.name == SS8.name else None


@dataclass(frozen=True)
class Coarser:
    """``letters`` has the letter in ``target`` of each of the finer target's ``fine`` letters."""

    target: States
    fine: str
    letters: str

    @cached_property
    def matrix(self) -> NDArray[np.float32]:
        """The finer probabilities times this are the coarser ones."""
        return np.eye(len(self.target), dtype=np.float32)[self.target.classes(self.letters)]

    def reduce(self, labels: str) -> str:
        return labels.translate(self._table)

    @cached_property
    def _table(self) -> dict[int, int]:
        return str.maketrans(self.fine, self.letters)


@dataclass(frozen=True)
class Numbers(Target):
    """Bins that meet at ``edges``, each standing for one of ``centres``. The user sees the mean.

    ``limits``, if there are any, are the least and the most that a label is meant to be.

    Examples
    --------
    >>> Numbers.evenly("rsa", 0, 1, bins=2).values(np.float32([[1, 0], [0.5, 0.5]]))
    array([0.25, 0.5 ], dtype=float32)
    """

    edges: tuple[float, ...]
    centres: tuple[float, ...]
    limits: tuple[float, ...] = ()
    kind = "numbers"

    @classmethod
    def evenly(cls, name: str, low: float, high: float, bins: int) -> Numbers:
        points = np.linspace(low, high, 2 * bins + 1).tolist()
        return cls(name, edges=tuple(points[2:-1:2]), centres=tuple(points[1::2]), limits=(points[0], points[-1]))

    @classmethod
    def fitted(cls, name: str, numbers: NDArray[np.float32], bins: int = 20) -> Numbers:
        """Up to ``bins`` bins that hold about equally many of the numbers, each standing for their mean."""
        edges, centres = fit_bins(numbers, bins)
        if not edges:
            raise InputError(f"{name} needs at least two different numbers")
        return cls(name, edges, centres)

    def check_column(self, known: NDArray[np.float32]) -> None:
        """A little past a limit is usual, as for the accessibility of a chain's end. A whole range past it is not."""
        if self.limits:
            low, high = self.limits
            if (far := known[(known <= 2 * low - high) | (known >= 2 * high - low)]).size:
                raise InputError(
                    f"{self.name} runs from {low:g} to {high:g}, but the column holds {far.max():g}; "
                    "divide per cent by 100, and leave unknown numbers empty"
                )

    def __len__(self) -> int:
        return len(self.centres)

    def classes(self, labels: NDArray[np.float32]) -> NDArray[np.intp]:
        return np.searchsorted(np.array(self.edges, np.float32), labels, side="right")

    def values(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        return probabilities @ np.asarray(self.centres, np.float32)


@dataclass(frozen=True)
class Angles(Target):
    """An even number of equal bins, from −180° round the circle. The user sees the circular median.

    The median has the least expected absolute error. A mean would fall between helix and strand, where no residue is.

    Examples
    --------
    >>> Angles("phi", bins=4).values(np.float32([[0, 1, 0, 0], [0.5, 0, 0, 0.5]]))
    array([ -45., -180.], dtype=float32)
    """

    bins: int = 36
    kind = "angles"

    def __len__(self) -> int:
        return self.bins

    def classes(self, labels: NDArray[np.float32]) -> NDArray[np.intp]:
        return np.floor((labels + 180) * (self.bins / 360)).astype(np.intp) % self.bins

    def read_cell(self, cell: str, mask: str) -> tuple[Values, str]:
        """Degrees, from −180 or from 0. 360 is unknown, as DSSP writes it."""
        degrees = parse_numbers(cell, len(mask), self.name)
        if (beyond := degrees[np.abs(degrees) > 360]).size:
            raise InputError(f"{self.name} holds {beyond[0]:g}, which is no angle; leave an unknown one empty")
        unknown = np.isnan(degrees) | (np.abs(degrees) == 360)
        degrees[unknown] = 0
        degrees[degrees > 180] -= 360
        degrees[degrees < -180] += 360
        return degrees, mask_of(mask, unknown)

    def check_column(self, known: NDArray[np.float32]) -> None:
        if len(known) >= _ANGLES_TO_TELL_RADIANS and 0 < np.abs(known).max() < 6.3:
            raise InputError(f"no angle in {self.name} is past 2π, so they look like radians; give degrees")

    def values(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        # With each bin's mass spread evenly, the expected error is a parabola from one edge to the next.
        edge = (probabilities @ np.abs(self._offsets)).argmin(axis=1)
        slopes = probabilities @ np.sign(self._offsets)
        residues = np.arange(len(edge))
        here = slopes[residues, edge]
        downhill = np.where(here > 0, -1, 1)
        there = slopes[residues, (edge + downhill) % self.bins]
        share = np.divide(here, here - there, out=np.zeros_like(here), where=here * there < 0)
        return ((edge + downhill * share) % self.bins * (360 / self.bins) - 180).astype(np.float32)

    @cached_property
    def _offsets(self) -> NDArray[np.float32]:
        """(bins, edges): the short way round from each bin's centre to each edge, in bins."""
        steps = np.arange(self.bins)
        return ((steps - steps[:, None] - 0.5 + self.bins / 2) % self.bins - self.bins / 2).astype(np.float32)


SS3 = Structure("ss3", "HEC")
SS8 = Structure("ss8", "HGIEBTSC")
_THREE_OF_EIGHT = Coarser(SS3, SS8.letters, "HHHEECCC")


def reduce_to_ss3(ss8: str) -> str:
    """H, G and I are helix; E and B are strand; the rest is coil."""
    return _THREE_OF_EIGHT.reduce(ss8)


def letters_target(name: str, letters: str) -> States:
    """The target of a name and its letters, which is all that files of format 1 hold."""
    return next((each for each in (SS3, SS8) if (each.name, each.letters) == (name, letters)), States(name, letters))
