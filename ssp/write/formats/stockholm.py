"""A Stockholm block per protein, since a block is an alignment and the proteins are unrelated."""

from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.write.formats.writer import Writer, one_word
from ssp.write.styles import Layout


class StockholmWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        layout = Layout.of(first)
        self._tags = [(one_word(style.name_in("stockholm")), style) for style in layout.styles if style.letters]
        self._before_confidence = len(layout.leading)
        self._comment = f"#=GF CC Predicted by {first.origin}"

    def write(self, prediction: Prediction) -> None:
        name = one_word(prediction.id)
        if name.startswith(("#", "//")):  # these begin mark-up, and the end of a block
            name = f"_{name}"
        lines = [(tag, style.text(prediction)) for tag, style in self._tags]
        principal = prediction.tracks[self._tags[0][1].name]
        lines.insert(self._before_confidence, ("confidence", principal.confidence_digits))
        rows = [(name, prediction.sequence), *((f"#=GR {name} {tag}", text) for tag, text in lines)]
        width = max(len(label) for label, _ in rows)
        body = "".join(f"{label:{width}} {text}\n" for label, text in rows)
        self.out.write(f"# STOCKHOLM 1.0\n#=GF ID {name}\n{self._comment}\n{body}//\n")
