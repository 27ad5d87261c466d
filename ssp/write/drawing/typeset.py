"""Fills the slots of templates, and stacks the results. ``typeset.js`` gives the page the very same SVG."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from html import escape
from itertools import accumulate
from typing import NamedTuple

from ssp.write.drawing.ribbons import Ribbon
from ssp.write.drawing.style import CELL, MUTED, SANS, WIDTH
from ssp.write.printable import printable

# Users' text cannot pass for a slot, because its "<" is escaped.
_SLOT = re.compile(r"<:([^>]*)>")

IMAGE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="<:width>" height="<:height>" viewBox="0 0 <:width> <:height>" '
    f'font-family="{SANS}" font-size="10" fill="{MUTED}" style="user-select:none">\n'
    '<title><:title></title><rect width="<:width>" height="<:height>" fill="#fff"/>\n<:elements></svg>\n'
)


class Block(NamedTuple):
    """SVG elements that no page break may part."""

    elements: str
    height: int


class Typesetter:
    """Cuts one protein's columns and ribbons into rows."""

    def __init__(
        self, numbers: Sequence[str], letters: list[str], steps: list[list[int]], ribbons: list[Ribbon]
    ) -> None:
        self._numbers, self._letters, self._steps, self._ribbons = numbers, letters, steps, ribbons
        self._bounds = [[0, *accumulate(length for length, _ in ribbon)] for ribbon in ribbons]

    def row(self, template: str, start: int, end: int) -> str:
        return _fill(
            template,
            width=lambda: (end - start) * CELL,
            first=lambda: escape(self._numbers[start]),
            centres=lambda: " ".join(map(str, range(CELL // 2, (end - start) * CELL, CELL))),
            letters=lambda column: escape(self._letters[column][start:end], quote=False),
            steps=lambda column, top: "".join(f"V{min(step, top)}h1" for step in self._steps[column][start:end]),
            runs=lambda ribbon: self._runs(ribbon, start, end),
        )

    def _runs(self, ribbon: int, start: int, end: int) -> str:
        bounds, runs = self._bounds[ribbon], self._ribbons[ribbon]
        return "".join(
            f'<g transform="translate({(bounds[run] - start) * CELL})">{runs[run][1]}</g>'
            for run in range(bisect_right(bounds, start) - 1, bisect_left(bounds, end))
            if runs[run][1]
        )


def stretched(block: Block, width: int) -> Block:
    elements = _fill(block.elements, width=lambda: width, along=lambda thousandths: width * thousandths // 1000)
    return Block(elements, block.height)


def image(blocks: Sequence[Block], title: str) -> str:
    """A whole SVG of blocks, one below another."""
    tops = [0, *accumulate(block.height for block in blocks)]
    placed = (f'<g transform="translate(0 {y})">{block.elements}</g>\n' for y, block in zip(tops, blocks, strict=False))
    return _fill(
        IMAGE,
        title=lambda: escape(printable(title), quote=False),
        width=lambda: WIDTH,
        height=lambda: tops[-1],
        elements=lambda: "".join(placed),
    )


def _fill(template: str, **slots: Callable[..., object]) -> str:
    def filled(slot: re.Match[str]) -> str:
        name, *arguments = slot[1].split()
        return str(slots[name](*map(int, arguments)))

    return _SLOT.sub(filled, template)
