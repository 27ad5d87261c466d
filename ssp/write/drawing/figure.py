"""Whole SVG images: the figure of a prediction, and its parts as the page uses them."""

from html import escape
from typing import NamedTuple

from ssp.core.prediction import Prediction
from ssp.write.drawing.rows import CELL, COLUMNS, LEFT, WIDTH, Rows, segments, shortened
from ssp.write.drawing.shapes import shape
from ssp.write.drawing.style import INK, MUTED, SANS
from ssp.write.formats.writer import printable
from ssp.write.styles import Layout

_LONGEST_TITLE = 70
_FACTS_SIZE, _FACTS_THAT_FIT = 11, 135
_HEADING_HEIGHT = 60
_KEY_WIDTH, _KEY_HEIGHT, _SWATCH_WIDTH = 114, 28, 44
_KEYS_PER_LINE = COLUMNS * CELL // _KEY_WIDTH


class Image(NamedTuple):
    """SVG elements in an area ``WIDTH`` wide."""

    elements: str
    height: int

    @property
    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{self.height}" '
            f'viewBox="0 0 {WIDTH} {self.height}" font-family="{SANS}">\n{self.elements}\n</svg>\n'
        )


def figure(prediction: Prediction) -> Image:
    """A heading, the tracks and a legend."""
    title = printable(prediction.id)
    layout = Layout.of(prediction)
    facts = f"{summary(prediction, layout)} · {printable(str(prediction.origin))}"
    facts_size = _FACTS_SIZE * min(1, _FACTS_THAT_FIT / len(facts))
    rows = Rows(prediction, layout)
    placed = [
        f'<g transform="translate(0 {_HEADING_HEIGHT + number * rows.height})">{row}</g>\n'
        for number, row in enumerate(rows)
    ]
    bottom = _HEADING_HEIGHT + len(placed) * rows.height
    key = legend(layout, top=bottom)
    height = bottom + key.height + 10
    return Image(
        f'<title>{escape(title)}</title><rect width="{WIDTH}" height="{height}" fill="#fff"/>\n'
        f'<text x="{LEFT}" y="30" font-size="17" font-weight="bold" fill="{INK}">'
        f"{escape(shortened(title, _LONGEST_TITLE))}</text>\n"
        f'<text x="{LEFT}" y="48" font-size="{facts_size:.3g}" fill="{MUTED}">{escape(facts)}</text>\n'
        f"{''.join(placed)}{key.elements}",
        height,
    )


def separate_rows(prediction: Prediction, layout: Layout) -> str:
    """HTML with an image for each row, so that a browser lays out only the rows in sight."""
    rows = Rows(prediction, layout)
    height = rows.height
    return "".join(f'<div style="aspect-ratio:{WIDTH}/{height}">{Image(row, height).svg}</div>' for row in rows)


def summary(prediction: Prediction, layout: Layout) -> str:
    facts = [f"{len(prediction):,} residue{'s' * (len(prediction) != 1)}"]
    if principal := layout.principal:
        letters = principal.text(prediction)
        facts += [
            f"{letters.count(letter) / len(prediction):.0%} {state.name}"
            for letter, state in principal.states.items()
            if state.shape in ("helix", "arrow")
        ]
        facts.append(f"mean confidence {prediction.tracks[principal.name].confidence.mean():.2f}")
    if prediction.alignment:
        facts.append(f"alignment of {len(prediction.alignment.rows):,}")
    return " · ".join(facts)


def legend(layout: Layout, top: int = 0) -> Image:
    keys = []
    for number, style in enumerate(layout.states.values()):
        line, place = divmod(number, _KEYS_PER_LINE)
        x, y = LEFT + place * _KEY_WIDTH, top + line * _KEY_HEIGHT + _KEY_HEIGHT // 2
        front, back = shape(style.shape, _SWATCH_WIDTH, True)
        keys.append(
            f'<path d="M{x} {y}{back}" fill="{style.tint}"/><path d="M{x} {y}{front}" fill="{style.colour}"/>'
            f'<text x="{x + _SWATCH_WIDTH + 7}" y="{y + 4}">{escape(style.name)}</text>'
        )
    lines = -(-len(keys) // _KEYS_PER_LINE)
    return Image(f'<g font-size="11" fill="{INK}">{"".join(keys)}</g>', lines * _KEY_HEIGHT)


def overview(prediction: Prediction, layout: Layout) -> str:
    """The whole protein as one strip, a unit to a residue, to be stretched to any size."""
    runs: dict[str, list[str]] = {state: [] for state in layout.states}
    for state, start, end, _ in segments(prediction, layout):
        runs[state].append(f"M{start} 0H{end}")
    paths = "".join(
        f'<path d="{"".join(runs[state])}" stroke="{style.colour}" stroke-width="{1 if style.shape == "line" else 8}"/>'
        for state, style in layout.states.items()
    )
    return f'<svg viewBox="0 -4 {len(prediction)} 8" preserveAspectRatio="none">{paths}</svg>'
