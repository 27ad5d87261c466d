"""A protein in rows: a ruler, the cartoon, lines of letters, and charts of numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.prediction import Prediction
from ssp.core.tracks import Segment
from ssp.write.drawing.shapes import shape
from ssp.write.drawing.style import AMBIGUITY, INK, MONO, MUTED, NUMBERS, RULE
from ssp.write.formats.writer import printable
from ssp.write.styles import Layout, StateStyle

COLUMNS = 80
CELL = 10
LEFT = 84
WIDTH = LEFT + COLUMNS * CELL + 36

_RULER_Y, _CARTOON_Y, _SEQUENCE_Y = 14, 32, 59
_LINE_HEIGHT, _CONFIDENCE_HEIGHT, _CHART_HEIGHT = 14, 26, 16
_CHART_GAP, _ROW_GAP = 7, 16
_LONGEST_CAPTION = 11

_STEPS = [f"V{-height}h{CELL}" for height in range(_CONFIDENCE_HEIGHT + 1)]
_AMBIGUITY_SCALES = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)


class _Piece(NamedTuple):
    """The part of a segment that lies in one row."""

    style: StateStyle
    start: int
    end: int
    ends_here: bool


class _Chart:
    """Bars that rise or fall from zero. Without a colour, each has the tint of its residue's state."""

    def __init__(
        self, caption: str, values: NDArray[np.float32], span: tuple[float, float], height: int, colour: str = ""
    ) -> None:
        self.caption, self.height, self._colour = caption, height, colour
        low, high = span
        self._top = re.sub(r"e\+?(-?)0*", r"e\1", f"{high:.3g}")  # 8.31e+04 would not fit the margin
        shares = (np.append(values, np.float32(0)) - low) / (high - low or 1)
        *bars, self._zero = np.rint(shares.clip(0, 1) * height).astype(int).tolist()
        self._steps = [_STEPS[bar] for bar in bars]

    def draw(self, first: int, last: int, pieces: list[_Piece], baseline: int) -> str:
        runs = [(self._colour, first, last)] if self._colour else [(p.style.tint, p.start, p.end) for p in pieces]
        outlines: defaultdict[str, str] = defaultdict(str)
        for colour, start, end in runs:
            steps = "".join(self._steps[start:end])
            outlines[colour] += f"M{(start - first) * CELL} {-self._zero}{steps}V{-self._zero}z"
        width, height = (last - first) * CELL, self.height
        return (
            f'<g transform="translate(0 {baseline})">'
            f'<path d="M0 {-height}h{width}v{height}H0z" fill="#f6f7f9"/>{_paths(outlines)}'
            f'<path d="M0 0h{width}v1H0z" fill="{RULE}"/>{_caption(self.caption, 4 - height // 2)}'
            f'<text x="{width + 4}" y="{6 - height}" font-size="8">{self._top}</text></g>'
        )


class Rows:
    """One prediction's rows. Iterating gives the elements of each, in an area of ``WIDTH`` by ``height``."""

    def __init__(self, prediction: Prediction, layout: Layout) -> None:
        self._sequence = prediction.sequence
        self._states = layout.states
        self._segments = segments(prediction, layout)
        captioned = [style for style in layout.styles if style.caption]
        self._lines = [(style.caption, style.text(prediction)) for style in captioned if not style.is_numeric]
        self._charts = _certainty_charts(prediction, layout) + [
            _Chart(style.caption, style.numbers(prediction), style.span, _CHART_HEIGHT, NUMBERS)
            for style in captioned
            if style.is_numeric
        ]
        self._charts_y = _SEQUENCE_Y + len(self._lines) * _LINE_HEIGHT
        self.height = self._charts_y + sum(_CHART_GAP + chart.height for chart in self._charts) + _ROW_GAP

    def __iter__(self) -> Iterator[str]:
        pieces = self._pieces_by_row()
        for start in range(0, len(self._sequence), COLUMNS):
            row = self._row(start, min(start + COLUMNS, len(self._sequence)), pieces[start // COLUMNS])
            yield f'<g transform="translate({LEFT})" font-size="10" fill="{MUTED}">{row}</g>'

    def _pieces_by_row(self) -> dict[int, list[_Piece]]:
        pieces = defaultdict(list)
        for state, start, end, _ in self._segments:
            while start < end:
                stop = min(end, start - start % COLUMNS + COLUMNS)
                pieces[start // COLUMNS].append(_Piece(self._states[state], start, stop, stop == end))
                start = stop
        return pieces

    def _row(self, start: int, end: int, pieces: list[_Piece]) -> str:
        parts = [_ruler(start, end), _cartoon(pieces), _caption(str(start + 1), _SEQUENCE_Y)]
        parts.append(_line(self._sequence[start:end], _SEQUENCE_Y, 13, INK))
        y = _SEQUENCE_Y
        for caption, letters in self._lines:
            y += _LINE_HEIGHT
            parts += [_caption(caption, y), _line(letters[start:end], y, 10, MUTED)]
        for chart in self._charts:
            y += _CHART_GAP + chart.height
            parts.append(chart.draw(start, end, pieces, baseline=y))
        return "".join(parts)


def segments(prediction: Prediction, layout: Layout) -> list[Segment]:
    """Those that the cartoon shows."""
    return prediction.tracks[layout.principal.name].segments if layout.principal else []


def _certainty_charts(prediction: Prediction, layout: Layout) -> list[_Chart]:
    ambiguity = layout.ambiguity(prediction)
    peak = ambiguity.max()
    scale = next((top for top in _AMBIGUITY_SCALES if top >= peak), _AMBIGUITY_SCALES[-1])
    charts = [_Chart("ambiguity", ambiguity, (0, scale), _CHART_HEIGHT, AMBIGUITY)]
    if layout.principal:
        confidence = prediction.tracks[layout.principal.name].confidence
        charts.insert(0, _Chart("confidence", confidence, (0, 1), _CONFIDENCE_HEIGHT))
    return charts


def _ruler(start: int, end: int) -> str:
    numbers = "".join(
        f'<text x="{(position - start) * CELL - CELL // 2}" y="{_RULER_Y}">{position}</text>'
        for position in range(start + 10, end + 1, 10)
    )
    return f'<g text-anchor="middle">{numbers}</g>'


def _cartoon(pieces: list[_Piece]) -> str:
    behind: defaultdict[str, str] = defaultdict(str)
    in_front: defaultdict[str, str] = defaultdict(str)
    for style, start, end, ends_here in pieces:
        front, back = shape(style.shape, (end - start) * CELL, ends_here)
        origin = f"M{start % COLUMNS * CELL} {_CARTOON_Y}"
        in_front[style.colour] += origin + front
        if back:
            behind[style.tint] += origin + back
    return _paths(behind) + _paths(in_front)


def _paths(outlines: dict[str, str]) -> str:
    return "".join(f'<path d="{outline}" fill="{colour}"/>' for colour, outline in outlines.items())


def _caption(text: str, y: int) -> str:
    return f'<text x="-10" y="{y}" text-anchor="end">{escape(shortened(text, _LONGEST_CAPTION))}</text>'


def shortened(text: str, longest: int) -> str:
    return printable(text if len(text) <= longest else text[: longest - 1] + "…")


def _line(letters: str, y: int, size: int, colour: str) -> str:
    return (
        f'<text x="{_cell_centres(len(letters))}" y="{y}" text-anchor="middle" font-family="{MONO}" '
        f'font-size="{size}" fill="{colour}">{escape(letters)}</text>'
    )


@cache
def _cell_centres(count: int) -> str:
    """Placing each letter keeps it under its shape, whichever font the viewer has."""
    return " ".join(str(column * CELL + CELL // 2) for column in range(count))
