"""The parts of the drawing that span residues: the ruler, cartoons and regions. Rows are windows on them."""

from functools import lru_cache
from itertools import groupby

from ssp.core.prediction import Prediction
from ssp.write.drawing.columns import Letters
from ssp.write.drawing.shapes import bar, cartoon
from ssp.write.drawing.style import BLOCK, CELL, COLUMNS, INK, faded, strength, text
from ssp.write.styles import Style

# Runs that follow one another along the chain: the number of residues, and SVG with its origin at the first.
type Ribbon = list[tuple[int, str]]

BAND_HEIGHT = 44
_BAND_STRENGTH = 0.45
_NAME_CELLS = 6
_TICK = f'<path d="M{CELL / 2 - 0.5} 2h1v3h-1z"/>'


def ruler(prediction: Prediction) -> Ribbon:
    """Each round number runs from its tick toward the middle of its block, so no end of a row cuts it."""
    ribbon, last, label = [], 0, ""
    for index, number in enumerate(prediction.numbers):
        if number.endswith("0") and (not label or index - last >= _NAME_CELLS):
            ribbon.append((index - last, label))
            last, label = index, _ruler_label(number, index % BLOCK >= BLOCK // 2)
    return [*ribbon, (len(prediction) - last, label)]


@lru_cache(1024)
def _ruler_label(number: str, leftward: bool) -> str:
    return _TICK + (text(number, CELL - 1, 0, 'text-anchor="end"') if leftward else text(number, 1, 0))


def predicted(style: Style, prediction: Prediction) -> Ribbon:
    return [
        (end - start, cartoon(style.states[letter], (end - start) * CELL, strength(confidence)))
        for letter, start, end, confidence in prediction.tracks[style.name].segments
    ]


def given(style: Style, column: Letters, prediction: Prediction) -> Ribbon:
    """The cartoon of observed or wanted states, with a gap where there is none."""
    runs = [(letter, len(list(run))) for letter, run in groupby(column.read(prediction))]
    return [(n, cartoon(style.states[letter], n * CELL) if letter in style.states else "") for letter, n in runs]


def bands(style: Style, prediction: Prediction) -> Ribbon:
    """Washes of colour, to go behind the cartoon and the sequence."""
    ribbon = []
    for letter, start, end, confidence in prediction.tracks[style.name].segments:
        state, band = style.states[letter], ""
        if state.has_band:
            band = bar((end - start) * CELL, BAND_HEIGHT, faded(state.region, _BAND_STRENGTH * strength(confidence)))
        ribbon.append((end - start, band))
    return ribbon


def named_regions(style: Style, prediction: Prediction) -> Ribbon:
    """Boxes and lines, with their names on them wherever a block has room."""
    ribbon = []
    for letter, start, end, confidence in prediction.tracks[style.name].segments:
        state, width = style.states[letter], (end - start) * CELL
        if state.has_band:
            shape, ground = bar(width, 12, faded(state.region, strength(confidence))), ""
        else:
            shape, ground = bar(width, 2, faded(state.colour, strength(confidence))), bar(46, 4, "#fff")
        first = start if start % BLOCK <= BLOCK - _NAME_CELLS else start - start % BLOCK + BLOCK
        name = ground + text(state.name, 23, 3, f'text-anchor="middle" font-size="9" fill="{INK}"')
        for index in range(first, end - _NAME_CELLS + 1, COLUMNS // 2):
            shape += f'<g transform="translate({(index - start) * CELL + 7})">{name}</g>'
        ribbon.append((end - start, shape))
    return ribbon
