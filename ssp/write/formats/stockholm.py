"""A Stockholm block per protein, since a block is an alignment and the proteins are unrelated."""

from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.write.formats.writer import Writer, one_word


class StockholmWriter(Writer[TextIO]):
    def write(self, prediction: Prediction) -> None:
        name = one_word(prediction.id)
        if name.startswith(("#", "//")):  # these begin mark-up, and the end of a block
            name = f"_{name}"
        tag = "SS" if prediction.alphabet.is_structure else one_word(prediction.alphabet.name)
        rows = [(name, prediction.sequence), (f"#=GR {name} {tag}", prediction.labels)]
        if prediction.ss8:
            rows.append((f"#=GR {name} ss8", prediction.ss8))
        rows.append((f"#=GR {name} confidence", prediction.confidence_digits))
        width = max(len(label) for label, _ in rows)
        self.out.write(f"# STOCKHOLM 1.0\n#=GF ID {name}\n#=GF CC Predicted by {prediction.origin}\n")
        self.out.writelines(f"{label:{width}} {text}\n" for label, text in rows)
        self.out.write("//\n")
