"""One row per protein. The table is also valid training data."""

import csv
from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.write.cells import as_text
from ssp.write.formats.columns import listed
from ssp.write.formats.optional_columns import OptionalColumns
from ssp.write.formats.writer import Writer
from ssp.write.styles import Layout


class TsvWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self._table = csv.writer(self.out, "excel-tab", lineterminator="\n")
        self._layout = layout = Layout.of(first)
        self._further = layout.brief
        names = ["id", "sequence"]
        if principal := layout.principal:
            names += [*(principal.group or [principal.name_in("tsv")]), "confidence"]
        names += [*(style.name_in("tsv") for style in self._further), "description"]
        self._optional = optional = OptionalColumns(first)
        names += ["agreement"] * optional.wanted + ["observed", "author_number"] * optional.chain
        self._write_row([*map(as_text, names)])

    def write(self, prediction: Prediction) -> None:
        tracks = prediction.tracks
        cells = [as_text(prediction.id), prediction.sequence]
        if group := self._layout.group:
            cells += [as_text(str(tracks[name].values)) if name in tracks else "" for name in group]
            cells.append(tracks[group[0]].confidence_digits)
        for style in self._further:
            cells.append(
                as_text(style.text(prediction)) if style.letters else listed(style.numbers(prediction), style.places)
            )
        cells.append(prediction.description and as_text(prediction.description))
        self._optional.check(prediction)
        if self._optional.wanted:
            cells.append(f"{prediction.agreement:.4f}" if prediction.wanted else "")
        if self._optional.chain:
            chain = prediction.chain
            cells += [as_text(chain.ss3), as_text(",".join(chain.numbers))] if chain else ["", ""]
        self._write_row(cells)

    def _write_row(self, cells: list[str]) -> None:
        """The csv module takes twice as long as all the rest, so it gets only the rows that need quotes."""
        line = "\t".join(cells)
        if '"' in line or "\n" in line or "\r" in line or line.count("\t") >= len(cells):
            self._table.writerow(cells)
        else:
            self.out.write(line + "\n")
