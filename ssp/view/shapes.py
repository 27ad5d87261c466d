"""The cartoon of each state, as SVG paths that continue from a point on the left end of its axis."""

from functools import lru_cache
from typing import TypeAlias

# The path in the state's full colour, and the path behind it in the tint.
Shape: TypeAlias = tuple[str, str]

_HALF_TURN = 17  # a little under 1.8 residues
_RIBBON = 9
_RADIUS = 10


@lru_cache(1024)
def shape(state: str | None, width: int, ends_here: bool) -> Shape:
    """``ends_here`` is false if the segment runs on in the next row. A label of the user's own is None."""
    match state:
        case "H":
            return _helix(width)
        case "E":
            return (_arrow(width) if ends_here else _bar(width, 10)), ""
        case "C":
            return _bar(width, 2), ""
    return _bar(width, 14), ""


def _bar(width: int, thickness: int) -> str:
    return f"m0 {-thickness // 2}h{width}v{thickness}h{-width}z"


def _arrow(width: int) -> str:
    head = min(13, width - 3)
    shaft = width - head
    return f"m0 -5h{shaft}v-5l{head} 10l{-head} 10v-5h{-shaft}z"


def _helix(width: int) -> Shape:
    """A ribbon whose half-turns rise in front of the axis and fall behind it."""
    ribbon = min(_RIBBON, width // 2)
    half_turns = max(1, round((width - ribbon) / _HALF_TURN))
    step = round((width - ribbon) / half_turns, 2)

    def band(rise: int) -> str:
        forth = f"c{step / 2:g} 0 {step / 2:g} {rise} {step:g} {rise}"
        back = f"c{-step / 2:g} 0 {-step / 2:g} {-rise} {-step:g} {-rise}"
        return f"{forth}h{ribbon}{back}z"

    turn = f"m{2 * step:g} 0"
    front = f"m0 {_RADIUS}" + turn.join([band(-2 * _RADIUS)] * ((half_turns + 1) // 2))
    behind = f"m{step:g} {-_RADIUS}" + turn.join([band(2 * _RADIUS)] * (half_turns // 2))
    return front, behind if half_turns > 1 else ""
