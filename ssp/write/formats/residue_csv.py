"""A row per residue, under NetSurfP's column names."""

import csv
import io
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from ssp.core.prediction import Prediction
from ssp.core.targets import SS3, SS8, States
from ssp.write.formats.columns import Field, choices, decimals, join, letters, positions
from ssp.write.formats.writer import Writer

_PLACES = 4
_NETSURFP_COLUMNS = {SS3: States("q3", "HEC"), SS8: States("q8", "GHIBESTC")}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class CsvWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        names = ["id", "seq", "n"]
        for alphabet in _distributions(first):
            shown = _NETSURFP_COLUMNS.get(alphabet, alphabet)
            names += [shown.name, *(f"p[{shown.name}_{letter}]" for letter in shown.letters)]
        self.out.write(",".join(map(_cell, [*names, "confidence", "ambiguity"])) + "\n")
        self._state_cells = {
            alphabet: [f",{_quoted(letter)}" for letter in alphabet.letters] for alphabet in _distributions(first)
        }

    def write(self, prediction: Prediction) -> None:
        fields: list[Field | str] = [",", letters(prediction.sequence), ",", positions(len(prediction))]
        for alphabet, probabilities in _distributions(prediction).items():
            order = [*map(alphabet.letters.index, _NETSURFP_COLUMNS.get(alphabet, alphabet).letters)]
            fields.append(choices(probabilities.argmax(axis=1), self._state_cells[alphabet]))
            fields.append(decimals(probabilities[:, order], _PLACES, before=","))
        fields.append(decimals(np.column_stack([prediction.confidence, prediction.ambiguity]), _PLACES, ","))
        id_cell = _cell(prediction.id)
        self.out.write(id_cell + join(*fields, "\n").replace("\n", "\n" + id_cell, len(prediction) - 1))


def _distributions(prediction: Prediction) -> dict[States, NDArray[np.float32]]:
    """Three states and then eight, or the model's one alphabet."""
    alphabet = prediction.alphabet
    return {alphabet.reported: prediction.probabilities, alphabet: prediction.state_probabilities}


def _cell(text: str) -> str:
    """An apostrophe stops a spreadsheet from running the text as a formula."""
    return _quoted("'" + text if text.lstrip(" ").startswith(_FORMULA_STARTS) else text)


def _quoted(text: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([text])
    return line.getvalue().removesuffix("\r\n")
