"""The drawing's measures, type and fading."""

from bisect import bisect
from functools import cache
from html import escape

from ssp.write.printable import printable

# A row has a margin for captions, and then a cell for each residue. It breaks only after a multiple of BLOCK cells.
LEFT, CELL, RIGHT = 76, 10, 14
BLOCK = 10
COLUMNS = 80
WIDTH = LEFT + COLUMNS * CELL + RIGHT

INK = "#1c2430"
MUTED = "#5f6977"
RULE = "#d9dde3"

SANS = "Arial,Helvetica,Liberation Sans,DejaVu Sans,sans-serif"
MONO = "Menlo,DejaVu Sans Mono,Consolas,monospace"

# A segment's colour has one of three strengths, by its mean confidence.
UNSURE, SURE = 0.25, 0.5
STRENGTHS = (0.3, 0.6, 1)

_LONGEST_CAPTION = 11


def strength(confidence: float) -> float:
    return STRENGTHS[bisect((UNSURE, SURE), confidence)]


@cache
def faded(colour: str, strength: float) -> str:
    """Mixed with white. Transparency would let the back of a helix show through its front."""
    return "#" + bytes(round(255 - strength * (255 - channel)) for channel in bytes.fromhex(colour[1:])).hex()


def text(words: str, x: float | str, y: float, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}"{attributes and " "}{attributes}>{escape(printable(words))}</text>'


def caption(words: str, y: float) -> str:
    """In the margin. The legend has the whole of one that is cut short."""
    short = words if len(words) <= _LONGEST_CAPTION else words[: _LONGEST_CAPTION - 1] + "…"
    return text(short, LEFT - 8, y, 'text-anchor="end"')
