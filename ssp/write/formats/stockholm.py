"""A Stockholm block is an alignment. So each protein has its own, unless it is a row of one."""

from typing import TextIO

from ssp.core.places import UNOBSERVED
from ssp.core.prediction import Prediction
from ssp.write.formats.repeats import DistinctIds
from ssp.write.formats.writer import Writer, one_word
from ssp.write.printable import printable
from ssp.write.styles import Layout

_GAP = "."


class StockholmWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        layout = Layout.of(first)
        self._tags = [(one_word(style.name_in("stockholm")), style) for style in layout.styles if style.letters]
        self._before_confidence = len(layout.leading)
        self._comment = f"#=GF CC Predicted by {first.origin}"
        self._alignment: object = None
        self._start_block()

    def _start_block(self) -> None:
        self._descriptions: list[str] = []
        self._rows: list[tuple[str, str]] = []

    def write(self, prediction: Prediction) -> None:
        row = prediction.row
        if row is None or row.alignment is not self._alignment:
            self.end()
            self._alignment = row and row.alignment
        name = one_word(prediction.id)
        if name.startswith(("#", "//")):  # these begin mark-up, and the end of a block
            name = f"_{name}"
        if row:
            if not self._rows:
                self._names = DistinctIds("stockholm")
            name = self._names.claim(name)
        if prediction.description:
            self._descriptions.append(f"#=GS {name} DE {printable(prediction.description)}\n")
        self._rows.append((name, row.text if row else prediction.sequence))
        for tag, text in self._markup(prediction):
            self._rows.append((f"#=GR {name} {tag}", row.spread(text, _GAP) if row else text))

    def end(self) -> None:
        if self._rows:
            width = max(len(label) for label, _ in self._rows)
            self.out.write(f"# STOCKHOLM 1.0\n#=GF ID {self._rows[0][0]}\n{self._comment}\n")
            self.out.writelines([*self._descriptions, *(f"{label:{width}} {text}\n" for label, text in self._rows)])
            self.out.write("//\n")
            self._start_block()

    def _markup(self, prediction: Prediction) -> list[tuple[str, str]]:
        lines = [(tag, style.text(prediction)) for tag, style in self._tags]
        lines.insert(self._before_confidence, ("confidence", prediction.confidence_digits))
        if prediction.chain and prediction.chain.ss8:
            lines.append(("observed", prediction.chain.ss3.replace(UNOBSERVED, "X")))  # Stockholm's unknown state
        return lines
