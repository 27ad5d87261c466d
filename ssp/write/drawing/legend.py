"""What each lane means. The figure sets these entries as SVG, and the page as text that wraps."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from ssp.write.drawing.shapes import bar, cartoon
from ssp.write.drawing.style import CELL, COLUMNS, INK, LEFT, STRENGTHS, caption, text
from ssp.write.drawing.typeset import Block
from ssp.write.styles import Style

SWATCH_WIDTH = 43
_KEY_WIDTH, _KEYS_HEIGHT, _LINE_HEIGHT = 128, 24, 14
_KEYS_PER_LINE = COLUMNS * CELL // _KEY_WIDTH
_LINE_LENGTH = 148


class Key(NamedTuple):
    """A sample of a shape, with its origin at the left end of its axis."""

    swatch: str
    name: str


class Entry(NamedTuple):
    caption: str
    meaning: str
    keys: Sequence[Key] = ()


def cartoon_keys(style: Style) -> list[Key]:
    states = list(style.states.values())
    keys = [Key(cartoon(state, SWATCH_WIDTH), state.name) for state in states]
    return [*keys, Key(cartoon(states[0], SWATCH_WIDTH, STRENGTHS[0]), "unsure")]


def region_keys(style: Style) -> list[Key]:
    return [
        Key(bar(SWATCH_WIDTH, 12, state.region) if state.region else cartoon(state, SWATCH_WIDTH), state.name)
        for state in style.states.values()
    ]


def legend_block(entries: Sequence[Entry], footnote: str) -> Block:
    parts, y = [], 4
    for name, meaning, keys in entries:
        parts.append(caption(name, y + (_KEYS_HEIGHT // 2 + 3 if keys else 10)))
        for number, key in enumerate(keys):
            place = number % _KEYS_PER_LINE
            y += _KEYS_HEIGHT * (place == 0)
            origin = f"{LEFT + place * _KEY_WIDTH} {y - _KEYS_HEIGHT // 2}"
            label = text(key.name, SWATCH_WIDTH + 6, 3, f'fill="{INK}"')
            parts.append(f'<g transform="translate({origin})">{key.swatch}{label}</g>')
        for line in textwrap.wrap(meaning, _LINE_LENGTH):
            parts.append(text(line, LEFT, y + 10, f'fill="{INK}"'))
            y += _LINE_HEIGHT
        y += 3
    for line in textwrap.wrap(footnote, _LINE_LENGTH):
        y += _LINE_HEIGHT
        parts.append(text(line, LEFT, y))
    return Block("".join(parts), y + 14)
