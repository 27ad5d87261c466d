"""Whole SVG images: the figure of a prediction, and its parts as the page uses them."""

from html import escape
from typing import NamedTuple

from ssp.core.prediction import Prediction
from ssp.core.targets import States
from ssp.write.drawing.shapes import shape
from ssp.write.drawing.style import INK, MUTED, SANS, state_styles
from ssp.write.drawing.tracks import CELL, COLUMNS, LEFT, WIDTH, Tracks
from ssp.write.formats.writer import printable

_LONGEST_TITLE = 70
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
    shortened = title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"
    tracks = Tracks(prediction)
    rows = [
        f'<g transform="translate(0 {_HEADING_HEIGHT + number * tracks.row_height})">{row}</g>\n'
        for number, row in enumerate(tracks.rows())
    ]
    bottom = _HEADING_HEIGHT + len(rows) * tracks.row_height
    key = legend(prediction.alphabet, top=bottom)
    height = bottom + key.height + 10
    return Image(
        f'<title>{escape(title)}</title><rect width="{WIDTH}" height="{height}" fill="#fff"/>\n'
        f'<text x="{LEFT}" y="30" font-size="17" font-weight="bold" fill="{INK}">{escape(shortened)}</text>\n'
        f'<text x="{LEFT}" y="48" font-size="11" fill="{MUTED}">'
        f"{escape(summary(prediction))} · {escape(printable(str(prediction.origin)))}</text>\n"
        f"{''.join(rows)}{key.elements}",
        height,
    )


def separate_rows(prediction: Prediction) -> str:
    """HTML with an image for each row, so that a browser lays out only the rows in sight."""
    tracks = Tracks(prediction)
    height = tracks.row_height
    return "".join(
        f'<div style="aspect-ratio:{WIDTH}/{height}">{Image(row, height).svg}</div>' for row in tracks.rows()
    )


def summary(prediction: Prediction) -> str:
    facts = [f"{len(prediction):,} residue{'s' * (len(prediction) != 1)}"]
    if prediction.alphabet.is_structure:
        styles = state_styles(prediction.alphabet)
        facts += [f"{prediction.ss3.count(state) / len(prediction):.0%} {styles[state].name}" for state in "HE"]
    facts.append(f"mean confidence {prediction.confidence.mean():.2f}")
    if prediction.alignment:
        facts.append(f"alignment of {len(prediction.alignment.rows):,}")
    return " · ".join(facts)


def legend(alphabet: States, top: int = 0) -> Image:
    styles = state_styles(alphabet)
    keys = []
    for number, (state, style) in enumerate(styles.items()):
        line, place = divmod(number, _KEYS_PER_LINE)
        x, y = LEFT + place * _KEY_WIDTH, top + line * _KEY_HEIGHT + _KEY_HEIGHT // 2
        front, back = shape(state if alphabet.is_structure else None, _SWATCH_WIDTH, True)
        keys.append(
            f'<path d="M{x} {y}{back}" fill="{style.tint}"/><path d="M{x} {y}{front}" fill="{style.colour}"/>'
            f'<text x="{x + _SWATCH_WIDTH + 7}" y="{y + 4}">{escape(style.name)}</text>'
        )
    lines = -(-len(styles) // _KEYS_PER_LINE)
    return Image(f'<g font-size="11" fill="{INK}">{"".join(keys)}</g>', lines * _KEY_HEIGHT)


def overview(prediction: Prediction) -> str:
    """The whole protein as one strip, a unit to a residue, to be stretched to any size."""
    styles = state_styles(prediction.alphabet)
    runs: dict[str, list[str]] = {state: [] for state in styles}
    for state, start, end, _ in prediction.segments:
        runs[state].append(f"M{start} 0H{end}")
    paths = "".join(
        f'<path d="{"".join(runs[state])}" stroke="{style.colour}" stroke-width="{1 if style.name == "coil" else 8}"/>'
        for state, style in styles.items()
    )
    return f'<svg viewBox="0 -4 {len(prediction)} 8" preserveAspectRatio="none">{paths}</svg>'
