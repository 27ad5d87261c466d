"""Colours and type. The hues are Okabe and Ito's, which stay apart under every common colour blindness."""

from itertools import cycle
from typing import NamedTuple

from ssp.core.targets import States

INK = "#1c2430"
MUTED = "#667080"
RULE = "#d9dde3"
AMBIGUITY = "#bf86aa"

SANS = "Helvetica,Arial,Liberation Sans,DejaVu Sans,sans-serif"
MONO = "Menlo,DejaVu Sans Mono,Consolas,monospace"


class StateStyle(NamedTuple):
    name: str
    colour: str
    tint: str


_STRUCTURE = {
    "H": StateStyle("helix", "#d55e00", "#eeb78c"),
    "E": StateStyle("strand", "#0072b2", "#8cc0dc"),
    "C": StateStyle("coil", "#8a929e", "#d0d4da"),
}
_LABEL_COLOURS = [
    ("#0072b2", "#8cc0dc"),
    ("#e69f00", "#f4d48c"),
    ("#009e73", "#8cd3c0"),
    ("#cc79a7", "#e8c3d7"),
    ("#56b4e9", "#b3ddf5"),
    ("#d55e00", "#eeb78c"),
    ("#d6c81e", "#f3eda0"),
    ("#3a3f47", "#a6a9ac"),
]


def state_styles(alphabet: States) -> dict[str, StateStyle]:
    """One for each letter of a prediction's ``labels``."""
    if alphabet.is_structure:
        return _STRUCTURE
    pairs = zip(alphabet.letters, cycle(_LABEL_COLOURS), strict=False)
    return {letter: StateStyle(letter, *colours) for letter, colours in pairs}
