"""A JSON object per protein, one to a line, with the names of ``Prediction``'s attributes."""

import json
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

import ssp
from ssp.core.prediction import Prediction
from ssp.write.formats.columns import decimals, join
from ssp.write.formats.writer import Writer

_PLACES = 4


class JsonlWriter(Writer[TextIO]):
    def write(self, prediction: Prediction) -> None:
        alphabet = prediction.alphabet
        text = {"id": prediction.id, "sequence": prediction.sequence}
        if alphabet.is_structure:
            text |= {"ss3": prediction.ss3, "ss8": prediction.ss8}
        else:
            text |= {"alphabet": alphabet.name, "labels": prediction.labels}
        text |= {"model": prediction.model, "version": ssp.__version__, "letters": alphabet.reported.letters}
        arrays = {
            "probabilities": prediction.probabilities,
            "confidence": prediction.confidence,
            "ambiguity": prediction.ambiguity,
        }
        if alphabet != alphabet.reported:
            text["state_letters"] = alphabet.letters
            arrays["state_probabilities"] = prediction.state_probabilities
        numbers = "".join(f',"{name}":{_json_array(values)}' for name, values in arrays.items())
        self.out.write(json.dumps(text, separators=(",", ":")).removesuffix("}") + numbers + "}\n")


def _json_array(values: NDArray[np.float32]) -> str:
    """``json.dumps`` would take longer over the floats than the model took to make them."""
    numbers = decimals(values, _PLACES, before=",")
    items = join(numbers) if values.ndim == 1 else join(",[", numbers[:, 1:], "]")
    return f"[{items[1:]}]"
