"""A protein in rows: a ruler, the cartoon, the letters, and charts of confidence and ambiguity."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.drawing.shapes import shape
from ssp.write.drawing.style import AMBIGUITY, INK, MONO, MUTED, RULE, state_styles

COLUMNS = 80
CELL = 10
LEFT = 84
WIDTH = LEFT + COLUMNS * CELL + 36

_RULER_Y, _CARTOON_Y, _SEQUENCE_Y = 14, 32, 59
_STATES_HEIGHT, _CONFIDENCE_HEIGHT, _AMBIGUITY_HEIGHT = 14, 26, 16
_CHART_GAP, _ROW_GAP = 7, 16

_STEPS = [f"V{-height}h{CELL}" for height in range(_CONFIDENCE_HEIGHT + 1)]
_AMBIGUITY_SCALES = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)


class _Piece(NamedTuple):
    """The part of a segment that lies in one row."""

    state: str
    start: int
    end: int
    ends_here: bool


class Tracks:
    """Draws one prediction."""

    def __init__(self, prediction: Prediction) -> None:
        self._prediction = prediction
        self._styles = state_styles(prediction.alphabet)
        self._shows_states = prediction.alphabet != SS3
        peak = prediction.ambiguity.max()
        self._ambiguity_scale = next((top for top in _AMBIGUITY_SCALES if top >= peak), _AMBIGUITY_SCALES[-1])
        self._confidence_steps = _steps(prediction.confidence, _CONFIDENCE_HEIGHT)
        self._ambiguity_steps = _steps(prediction.ambiguity / self._ambiguity_scale, _AMBIGUITY_HEIGHT)
        self._confidence_y = _SEQUENCE_Y + self._shows_states * _STATES_HEIGHT + _CHART_GAP + _CONFIDENCE_HEIGHT
        self._ambiguity_y = self._confidence_y + _CHART_GAP + _AMBIGUITY_HEIGHT
        self.row_height = self._ambiguity_y + _ROW_GAP

    def rows(self) -> Iterator[str]:
        """Each row's elements, in an area of ``WIDTH`` by ``row_height``."""
        for pieces in self._pieces_by_row():
            yield f'<g transform="translate({LEFT})" font-size="10" fill="{MUTED}">{self._row(pieces)}</g>'

    def _pieces_by_row(self) -> Iterator[list[_Piece]]:
        pieces: list[_Piece] = []
        for state, start, end, _ in self._prediction.segments:
            while start < end:
                stop = min(end, start - start % COLUMNS + COLUMNS)
                pieces.append(_Piece(state, start, stop, stop == end))
                start = stop
                if stop % COLUMNS == 0:
                    yield pieces
                    pieces = []
        if pieces:
            yield pieces

    def _row(self, pieces: list[_Piece]) -> str:
        start, end = pieces[0].start, pieces[-1].end
        return self._ruler(start, end) + self._cartoon(pieces) + self._letters(start, end) + self._charts(pieces)

    def _ruler(self, start: int, end: int) -> str:
        numbers = "".join(
            f'<text x="{(position - start) * CELL - CELL // 2}" y="{_RULER_Y}">{position}</text>'
            for position in range(start + 10, end + 1, 10)
        )
        return f'<g text-anchor="middle">{numbers}</g>'

    def _cartoon(self, pieces: list[_Piece]) -> str:
        is_structure = self._prediction.alphabet.is_structure
        behind: defaultdict[str, str] = defaultdict(str)
        in_front: defaultdict[str, str] = defaultdict(str)
        for state, start, end, ends_here in pieces:
            front, back = shape(state if is_structure else None, (end - start) * CELL, ends_here)
            origin = f"M{start % COLUMNS * CELL} {_CARTOON_Y}"
            in_front[self._styles[state].colour] += origin + front
            if back:
                behind[self._styles[state].tint] += origin + back
        return _paths(behind) + _paths(in_front)

    def _letters(self, start: int, end: int) -> str:
        prediction = self._prediction
        lines = _name(str(start + 1), _SEQUENCE_Y) + _line(prediction.sequence[start:end], _SEQUENCE_Y, 13, INK)
        if self._shows_states:
            y = _SEQUENCE_Y + _STATES_HEIGHT
            name = "8 states" if prediction.ss8 else "label"
            lines += _name(name, y) + _line(prediction.states[start:end], y, 10, MUTED)
        return lines

    def _charts(self, pieces: list[_Piece]) -> str:
        first, last = pieces[0].start, pieces[-1].end
        confidence: defaultdict[str, str] = defaultdict(str)
        for state, start, end, _ in pieces:
            steps = "".join(self._confidence_steps[start:end])
            confidence[self._styles[state].tint] += f"M{(start - first) * CELL} 0{steps}V0z"
        ambiguity = {AMBIGUITY: f"M0 0{''.join(self._ambiguity_steps[first:last])}V0z"}
        width = (last - first) * CELL
        return _chart("confidence", confidence, self._confidence_y, width, _CONFIDENCE_HEIGHT, 1) + _chart(
            "ambiguity", ambiguity, self._ambiguity_y, width, _AMBIGUITY_HEIGHT, self._ambiguity_scale
        )


def _steps(shares: NDArray[np.float32], height: int) -> list[str]:
    """Each residue's step in the outline of a bar chart."""
    return [_STEPS[bar] for bar in np.rint(shares.clip(0, 1) * height).astype(int).tolist()]


def _chart(name: str, outlines: dict[str, str], baseline: int, width: int, height: int, top: float) -> str:
    return (
        f'<g transform="translate(0 {baseline})">'
        f'<path d="M0 {-height}h{width}v{height}H0z" fill="#f6f7f9"/>{_paths(outlines)}'
        f'<path d="M0 0h{width}v1H0z" fill="{RULE}"/>{_name(name, 4 - height // 2)}'
        f'<text x="{width + 4}" y="{6 - height}" font-size="8">{top:g}</text></g>'
    )


def _paths(outlines: dict[str, str]) -> str:
    return "".join(f'<path d="{outline}" fill="{colour}"/>' for colour, outline in outlines.items())


def _name(text: str, y: int) -> str:
    return f'<text x="-10" y="{y}" text-anchor="end">{text}</text>'


def _line(letters: str, y: int, size: int, colour: str) -> str:
    return (
        f'<text x="{_cell_centres(len(letters))}" y="{y}" text-anchor="middle" font-family="{MONO}" '
        f'font-size="{size}" fill="{colour}">{escape(letters)}</text>'
    )


@cache
def _cell_centres(count: int) -> str:
    """Placing each letter keeps it under its shape, whichever font the viewer has."""
    return " ".join(str(column * CELL + CELL // 2) for column in range(count))
