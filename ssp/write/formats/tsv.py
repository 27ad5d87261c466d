"""One row per protein. The table is also valid training data."""

import csv
from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.write.formats.writer import Writer


class TsvWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self._table = csv.writer(self.out, "excel-tab", lineterminator="\n")
        labels = ["ss3", "ss8"] if first.alphabet.is_structure else [first.alphabet.name]
        self._table.writerow(["id", "sequence", *labels, "confidence"])

    def write(self, prediction: Prediction) -> None:
        labels = [prediction.ss3, prediction.ss8] if prediction.alphabet.is_structure else [prediction.states]
        self._table.writerow([prediction.id, prediction.sequence, *labels, prediction.confidence_digits])
