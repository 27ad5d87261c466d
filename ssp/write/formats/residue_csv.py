"""A row per residue: NetSurfP's columns in its order, and then ours."""

import csv
import io
from typing import TextIO

import numpy as np

from ssp.core.places import UNOBSERVED
from ssp.core.prediction import Prediction
from ssp.write.cells import as_text
from ssp.write.formats.columns import Field, Spelling, decimals, join, letters, positions, spelled
from ssp.write.formats.optional_columns import OptionalColumns
from ssp.write.formats.writer import Writer
from ssp.write.printable import printable
from ssp.write.styles import NETSURFP_ORDER, PROBABILITY_PLACES, Layout, Style


class _NumberColumns:
    """A track's numbers, and any that follow from them."""

    def __init__(self, style: Style, first: Prediction) -> None:
        self._style = style
        self.names = [series.name for series in style.series(first, "csv")]

    def fields(self, prediction: Prediction) -> list[Field]:
        return [decimals(values, places, ",") for _, values, places in self._style.series(prediction, "csv")]


class _LetterColumns:
    """A track's letter, and the probability of each."""

    def __init__(self, style: Style) -> None:
        self._style = style
        name, order = style.name_in("csv"), style.netsurfp_letters or style.letters
        self.names = [name, *(f"p[{name}_{letter}]" for letter in order)]
        self._order = np.argsort([order.index(letter) for letter in style.letters], kind="stable")
        # One character is no formula, so it needs no mark.
        self._spelling = Spelling({letter: f",{_quoted(letter)}" for letter in order})

    def fields(self, prediction: Prediction) -> list[Field]:
        probabilities = prediction.tracks[self._style.name].probabilities.take(self._order, axis=1)
        return [self._spelling(self._style.text(prediction)), decimals(probabilities, PROBABILITY_PLACES, ",")]


class _CertaintyColumns:
    """The confidence, if the model has letters, and the ambiguity."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.names = ["confidence", "ambiguity"] if layout.principal else ["ambiguity"]

    def fields(self, prediction: Prediction) -> list[Field]:
        track = prediction.tracks[self._layout.styles[0].name]
        return [decimals(np.array([getattr(track, name) for name in self.names]).T, PROBABILITY_PLACES, ",")]


class CsvWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        layout = Layout.of(first)
        theirs = [style for name in NETSURFP_ORDER for style in layout.styles if style.netsurfp and style.name == name]
        ours = [style for style in layout.styles if not style.netsurfp]
        self._columns: list[_NumberColumns | _LetterColumns | _CertaintyColumns] = [
            _NumberColumns(style, first) if style.is_numeric else _LetterColumns(style) for style in theirs + ours
        ]
        self._columns.insert(len(theirs) + (layout.styles[0] in ours), _CertaintyColumns(layout))
        names = ["id", "seq", "n", *(name for columns in self._columns for name in columns.names)]
        self._optional = OptionalColumns(first)
        names += ["author_number", "observed"] * self._optional.chain + ["description"]
        self.out.write(",".join(_quoted(as_text(name)) for name in names) + "\n")

    def write(self, prediction: Prediction) -> None:
        fields = [field for columns in self._columns for field in columns.fields(prediction)]
        self._optional.check(prediction)
        if self._optional.chain:
            fields.append(_structure_cells(prediction))
        counted = positions(len(prediction), start=prediction.start)
        rows = join(",", letters(prediction.sequence), ",", counted, *fields, "\n")
        id_cell = _quoted(as_text(prediction.id))
        ending = f",{prediction.description and _quoted(as_text(printable(prediction.description)))}\n"
        self.out.write(id_cell + rows[:-1].replace("\n", ending + id_cell) + ending)


def _structure_cells(prediction: Prediction) -> Field:
    blank = [""] * len(prediction)
    numbers, states = (prediction.chain.numbers, prediction.chain.ss3 or blank) if prediction.chain else (blank, blank)
    cells = zip(numbers, states, strict=True)
    return spelled([f",{number and _quoted(number)},{state.strip(UNOBSERVED)}" for number, state in cells])


def _quoted(text: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([text])
    return line.getvalue().removesuffix("\r\n")
