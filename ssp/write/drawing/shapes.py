"""The cartoon of each state, as SVG paths that continue from a point on the left end of its axis."""

from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from ssp.write.styles import Shape

# The path in the state's full colour, and the path behind it in the tint.
Paths: TypeAlias = tuple[str, str]

_HALF_TURN = 17  # a little under 1.8 residues
_RIBBON = 9
_RADIUS = 10


@lru_cache(1024)
def shape(kind: Shape, width: int, ends_here: bool) -> Paths:
    """``ends_here`` is false if the segment runs on in the next row."""
    match kind:
        case "helix":
            return _helix(width)
        case "arrow":
            return (_arrow(width) if ends_here else _bar(width, 10)), ""
        case "line":
            return _bar(width, 2), ""
    return _bar(width, 14), ""


def _bar(width: int, thickness: int) -> str:
    return f"m0 {-thickness // 2}h{width}v{thickness}h{-width}z"


def _arrow(width: int) -> str:
    head = min(13, width - 3)
    shaft = width - head
    return f"m0 -5h{shaft}v-5l{head} 10l{-head} 10v-5h{-shaft}z"


def _helix(width: int) -> Paths:
    """A ribbon along a wave that starts and ends on the axis. It rises in front and falls behind."""
    ribbon = min(_RIBBON, width // 2)
    half_turns = max(1, round((width - ribbon) / _HALF_TURN))
    step = (width - ribbon) / half_turns
    crests = [((turn + 0.5) * step, _RADIUS if turn % 2 else -_RADIUS) for turn in range(half_turns)]
    paths = ["", ""]
    pens = [(0.0, 0.0)] * 2
    for turn, ((x0, y0), (x1, y1)) in enumerate(pairwise([(0, 0), *crests, (width - ribbon, 0)])):
        # The curve is level at a crest, and steep where it meets the axis.
        run, rise = x1 - x0, y1 - y0
        a = (run / 2, 0) if y0 else (run / 4, rise / 2)
        b = (run / 2, rise) if y1 else (3 * run / 4, rise / 2)
        forth = _numbers(*a, *b, run, rise)
        back = _numbers(b[0] - run, b[1] - rise, a[0] - run, a[1] - rise, -run, -rise)
        side = turn % 2
        paths[side] += f"m{_numbers(x0 - pens[side][0], y0 - pens[side][1])}c{forth}h{ribbon}c{back}z"
        pens[side] = x0, y0
    return paths[0], paths[1]


def _numbers(*values: float) -> str:
    return " ".join(f"{round(value, 1):g}" for value in values)
