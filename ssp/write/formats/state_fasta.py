"""Predicted states under FASTA headers."""

from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.write.formats.writer import Writer


class FastaWriter(Writer[TextIO]):
    """The states alone: a FASTA parser would join a line of residues to them."""

    def write(self, prediction: Prediction) -> None:
        self.out.write(f">{prediction.id}\n{prediction.labels}\n")


class ThreeLineWriter(Writer[TextIO]):
    """S4PRED's ``fas``: the header, the residues, the states."""

    def write(self, prediction: Prediction) -> None:
        self.out.write(f">{prediction.id}\n{prediction.sequence}\n{prediction.labels}\n")
