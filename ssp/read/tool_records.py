"""What a file of predictions says of a protein: first as text, and then as tracks."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import decode
from ssp.core.cell_text import lists_numbers, parse_numbers
from ssp.core.errors import InputError
from ssp.core.prediction import Origin
from ssp.core.targets import SS3, SS8, States, Target, Values

# The name of a string that its format does not name, as under a FASTA header.
UNNAMED = ""
_LARGEST_SCORE = 100


class StatedTrack(NamedTuple):
    """As much of a :class:`ssp.Track` as a file holds. ``mask`` has a ``0`` where it gives no value."""

    target: Target
    values: Values
    mask: str
    probabilities: NDArray[np.float32] | None = None
    ambiguity: NDArray[np.float32] | None = None


class StatedPrediction(NamedTuple):
    """``sequence`` is empty if the format has none."""

    id: str
    sequence: str
    tracks: dict[str, StatedTrack]
    origin: Origin | None = None


class Record(NamedTuple):
    """Every format of text comes down to this.

    Attributes
    ----------
    where
        The file and the line, for messages.
    cells
        By lower-case name: a table's cell, or a list with an item for each residue.
    scores
        By name and then by letter: a number for each residue, in proportion to the probability.
    zero
        How large a score can be that is printed as 0. Taken as 0, one miss would make KL infinite.
    """

    where: str
    id: str
    sequence: str
    cells: Mapping[str, str | list[str]]
    scores: Mapping[str, Mapping[str, Sequence[Any]]] = {}
    zero: float = 0.00005

    def read(self, targets: Mapping[str, Target]) -> StatedPrediction:
        """The tracks of those of its cells that ``targets`` names."""
        try:
            tracks = {
                target.name: self._track(name, target)
                for name, target in targets.items()
                if any(map(str.strip, self.cells.get(name, "")))
            }
        except InputError as error:
            raise InputError(f"{self.where}, protein {self.id[:80]!r}: {error}") from None
        # A tool's own three states need not be the reduction of its eight.
        if (eight := tracks.get(SS8.name)) and (coarser := SS8.coarser):
            summed = None if eight.probabilities is None else eight.probabilities @ coarser.matrix
            tracks = {SS3.name: StatedTrack(SS3, coarser.reduce(str(eight.values)), eight.mask, summed)} | tracks
        return StatedPrediction(self.id, self.sequence.upper(), tracks)

    def _track(self, name: str, target: Target) -> StatedTrack:
        cell = self.cells[name]
        length = len(self.sequence.upper()) or _length_of(cell)
        if not isinstance(cell, str):
            one_each = isinstance(target, States) and max(map(len, cell)) == 1
            cell = "".join(item or " " for item in cell) if one_each else ",".join(cell)
        if isinstance(target, States) and len(target) == 2 and is_numbers(cell, length):
            return _of_second_class(target, parse_numbers(cell, length, name), self.zero)
        values, mask = target.read_cell(cell, "1" * length)
        scores = self.scores.get(name, {})
        if not (isinstance(target, States) and scores.keys() >= set(target.letters)):
            return StatedTrack(target, values, mask)
        return StatedTrack(target, values, mask, _probabilities([scores[x] for x in target.letters], length, self.zero))


def is_numbers(cell: str, length: int) -> bool:
    return lists_numbers(cell, length) and (length > 1 or len(cell.strip()) > 1)


def _length_of(cell: str | list[str]) -> int:
    if not isinstance(cell, str):
        return len(cell)
    return cell.count(",") + 1 if "," in cell and any(map(str.isdigit, cell)) else len(cell.strip())


def _of_second_class(target: States, numbers: NDArray[np.float32], zero: float) -> StatedTrack:
    """A lone probability, as NetSurfP gives for disorder."""
    second = np.nan_to_num(numbers)
    probabilities = _probabilities([1 - second, second], len(second), zero)
    return StatedTrack(target, decode(second > 0.5, target.letters), decode(~np.isnan(numbers), "01"), probabilities)


def _probabilities(columns: Sequence[Any], length: int, zero: float) -> NDArray[np.float32]:
    """PSIPRED's scores need not sum to 1."""
    try:
        scores = np.array(columns, float).T
    except ValueError, TypeError:
        scores = np.empty(0)
    if scores.shape != (length, len(columns)):
        raise InputError("its probabilities are not one number for each residue and state")
    if (wrong := ~((scores >= 0) & (scores <= _LARGEST_SCORE)).all(axis=1)).any():
        raise InputError(f"residue {wrong.argmax() + 1} has a probability that is not from 0 to 1")
    scores[scores == 0] = zero
    return (scores / scores.sum(axis=1, keepdims=True)).astype(np.float32)
