"""Predicted states under FASTA headers."""

from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.write.formats.writer import Writer, title
from ssp.write.styles import Layout


class FastaWriter(Writer[TextIO]):
    """The states alone: a FASTA parser would join a line of residues to them."""

    def begin(self, first: Prediction) -> None:
        self._style = Layout.of(first).styles[0]

    def write(self, prediction: Prediction) -> None:
        states = self._style.text(prediction)
        self.out.write(f">{title(prediction)}\n{prediction.row.spread(states, '-') if prediction.row else states}\n")


class ThreeLineWriter(FastaWriter):
    """S4PRED's ``fas``: the id, the residues, the states. Scripts take its whole first line for the id."""

    def write(self, prediction: Prediction) -> None:
        self.out.write(f">{prediction.id}\n{prediction.sequence}\n{self._style.text(prediction)}\n")
