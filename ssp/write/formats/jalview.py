"""A Jalview annotations file: a row of helices and strands, and a bar chart of confidence, per protein."""

from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.write.formats.repeats import DistinctIds
from ssp.write.formats.writer import Writer, one_word


class JalviewWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self.out.write(f"JALVIEW_ANNOTATION\n# Predicted by {first.origin}\n")
        self._ids = DistinctIds("jalview")

    def write(self, prediction: Prediction) -> None:
        structure = "|".join(prediction.ss3).replace("C", "")
        self.out.write(
            f"SEQUENCE_REF\t{self._ids.claim(one_word(prediction.id))}\t1\n"
            f"NO_GRAPH\tssp\tpredicted structure\t{structure}\n"
            f"BAR_GRAPH\tssp confidence\tfrom 0 to 9\t{'|'.join(prediction.confidence_digits)}\n"
        )
