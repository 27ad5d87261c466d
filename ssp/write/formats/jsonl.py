"""A JSON object per protein, one to a line, with the names of ``Prediction``'s attributes."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from ssp.core.prediction import Prediction
from ssp.write.formats.columns import decimals, join, listed
from ssp.write.formats.writer import Writer
from ssp.write.styles import PROBABILITY_PLACES, Layout, Style

# A key, and its value in JSON.
Members = Iterator[tuple[str, str]]

_constant = lru_cache(256)(json.dumps)


class JsonlWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self._layout = layout = Layout.of(first)
        shared = {key: getattr(first.origin, key) for key in ("model", "weights", "precision", "version")}
        shared |= zip(("letters", "state_letters"), (style.letters for style in layout.leading), strict=False)
        self._shared = [(key, json.dumps(text)) for key, text in shared.items()]

    def write(self, prediction: Prediction) -> None:
        members = [*self._texts(prediction), *self._shared, *self._arrays(prediction)]
        for style in self._layout.styles:
            if style.is_numeric or style.name not in self._layout.group:
                members += _under_its_name(style, prediction)
        members += _context(prediction)
        self.out.write("{" + ",".join(f"{_constant(key)}:{value}" for key, value in members) + "}\n")

    def _texts(self, prediction: Prediction) -> Members:
        yield "id", json.dumps(prediction.id)
        yield "sequence", json.dumps(prediction.sequence)
        principal, tracks = self._layout.principal, prediction.tracks
        if principal and principal.group:
            yield from ((name, json.dumps(tracks[name].values if name in tracks else "")) for name in principal.group)
        elif principal:
            yield "alphabet", _constant(principal.name)
            yield "labels", json.dumps(principal.text(prediction))

    def _arrays(self, prediction: Prediction) -> Members:
        tracks = [prediction.tracks[style.name] for style in self._layout.leading]
        for track in tracks[:1]:
            yield "probabilities", _array(track.probabilities)
            yield "confidence", _array(track.confidence)
        yield "ambiguity", _array(self._layout.ambiguity(prediction))
        for track in tracks[1:]:
            yield "state_probabilities", _array(track.probabilities)


def _context(prediction: Prediction) -> Members:
    yield "description", json.dumps(prediction.description)
    yield "start", str(prediction.start)
    if prediction.wanted:
        yield "agreement", f"{prediction.agreement:.4f}"
    if chain := prediction.chain:
        yield "chain", json.dumps(chain._asdict() | {"ss3": chain.ss3}, separators=(",", ":"))


def _under_its_name(style: Style, prediction: Prediction) -> Members:
    if style.is_numeric:
        yield from ((name, _array(values, places)) for name, values, places in style.series(prediction, "jsonl"))
    else:
        name = style.name_in("jsonl")
        yield name, json.dumps(style.text(prediction))
        yield f"{name}_letters", _constant(style.letters)
        yield f"{name}_probabilities", _array(prediction.tracks[style.name].probabilities)


def _array(values: NDArray[np.float32], places: int = PROBABILITY_PLACES) -> str:
    """Looking numbers up is faster than any JSON library, orjson included, at the length of a protein."""
    if values.ndim == 1:
        return f"[{listed(values, places)}]"
    return f"[{join(',[', decimals(values, places, before=',')[:, 1:], ']')[1:]}]"
