"""A row of a scan, and the positions that a user asks for."""

import re
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.core.records import MAX_LENGTH

_RANGE = re.compile(r"(-?[0-9]{1,9})(?:[-–](-?[0-9]{1,9}))?")


class Substitution(NamedTuple):
    """How the probability of each state at a position changes when its residue is replaced: mutant minus wild type."""

    id: str
    position: int | str  # text only with an insertion code, as in 60A
    wild_type: str
    mutant: str
    helix: float
    strand: float
    coil: float


def parse_positions(text: str) -> set[int]:
    """Numbers, and ranges with both ends included.

    Examples
    --------
    >>> sorted(parse_positions("-2--1, 7,23-25"))
    [-2, -1, 7, 23, 24, 25]
    """
    positions: set[int] = set()
    for part in re.sub(r"(?<=[0-9])\s*[-–]\s+", "-", text).replace(",", " ").split() or [text]:
        if not (found := _RANGE.fullmatch(part)):
            raise InputError(f"{part!r} is no position; give numbers and ranges, as in 7,23-34")
        first, last = int(found[1]), int(found[2] or found[1])
        if not 0 <= last - first < MAX_LENGTH:
            raise InputError(f"the range {part} {'runs backwards' if last < first else 'is longer than any protein'}")
        positions.update(range(first, last + 1))
    return positions
