"""Tables to sort and filter: a row for each protein, or for each segment."""

import csv
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from ssp.core.known_targets import MEMBRANE
from ssp.core.prediction import Prediction
from ssp.core.targets import SS3, Angles
from ssp.write.cells import as_text
from ssp.write.formats.optional_columns import OptionalColumns
from ssp.write.formats.writer import Writer
from ssp.write.styles import Layout, Style

Cells = Iterator[tuple[str, object]]


class _TableWriter(Writer[TextIO]):
    def __init__(self, out: TextIO, delimiter: str = "\t") -> None:
        super().__init__(out)
        self._table = csv.writer(out, delimiter=delimiter, lineterminator="\n")

    def begin(self, first: Prediction) -> None:
        self._layout = Layout.of(first)
        self._optional = OptionalColumns(first)
        self._table.writerow(map(as_text, self._headings(first)))

    def write(self, prediction: Prediction) -> None:
        self._optional.check(prediction)
        self._table.writerows(self._rows(prediction))

    @abstractmethod
    def _headings(self, first: Prediction) -> list[str]: ...

    @abstractmethod
    def _rows(self, prediction: Prediction) -> Iterable[list[object]]: ...


class SummaryWriter(_TableWriter):
    def _headings(self, first: Prediction) -> list[str]:
        return [heading for heading, _ in self._cells(first)]

    def _rows(self, prediction: Prediction) -> Iterable[list[object]]:
        return [[cell for _, cell in self._cells(prediction)]]

    def _cells(self, prediction: Prediction) -> Cells:
        yield "id", as_text(prediction.id)
        yield "description", as_text(prediction.description)
        yield "length", len(prediction)
        if principal := self._layout.principal:
            yield from _of_track(principal, prediction)
            yield "confidence", f"{prediction.confidence.mean():.4f}"
        for style in self._layout.further:
            yield from _of_track(style, prediction)
        if self._optional.wanted:
            yield "agreement", _share(prediction.agreement)
        if self._optional.chain:
            yield "observed_agreement", _share(prediction.observed_agreement)


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}"


def _of_track(style: Style, prediction: Prediction) -> Cells:
    track = prediction.tracks[style.name]
    if track.target == MEMBRANE:
        runs = Counter(segment.state for segment in track.segments)
        yield "membrane_helices", runs["H"]
        yield "membrane_strands", runs["B"]
        yield "signal_peptide", style.text(prediction).count("S")
    elif not style.is_numeric:
        # Mean probabilities are nearer the truth than counted letters, which favour the commonest state.
        shares = dict.fromkeys(style.letters, 0.0)
        for letter, share in zip(style.letters, track.probabilities.mean(axis=0, dtype=float).tolist(), strict=True):
            shares[letter] += share
        for letter, share in shares.items():
            yield style.states[letter].name if style.name == SS3.name else f"{style.name}_{letter}", _share(share)
    elif not isinstance(track.target, Angles):
        heading = style.name if style.probability_of else f"mean_{style.name}"
        yield heading, f"{style.numbers(prediction).mean(dtype=float):.{style.places}f}"


class SegmentsWriter(_TableWriter):
    def _headings(self, first: Prediction) -> list[str]:
        authors = ["author_start", "author_end"] if self._optional.chain else []
        return ["id", "state", "start", "end", *authors, "length", "confidence", "track", "residues", "description"]

    def _rows(self, prediction: Prediction) -> Iterator[list[object]]:
        id, description, offset = as_text(prediction.id), as_text(prediction.description), prediction.start
        for style in self._layout.styles:
            names = {letter: as_text(state.name) for letter, state in style.states.items() if state.feature}
            for state, start, end, confidence in prediction.tracks[style.name].segments if names else ():
                if state in names:
                    place = [start + offset, end - 1 + offset, *self._author_range(prediction, start, end), end - start]
                    residues = prediction.sequence[start:end]
                    yield [id, names[state], *place, f"{confidence:.2f}", as_text(style.name), residues, description]

    def _author_range(self, prediction: Prediction, start: int, end: int) -> list[str]:
        """Of the part that is resolved."""
        if not self._optional.chain:
            return []
        numbers = list(filter(None, prediction.chain.numbers[start:end] if prediction.chain else ())) or [""]
        return [numbers[0], numbers[-1]]
