"""The cartoon of a segment, as SVG whose origin is the left end of its axis."""

from functools import lru_cache
from itertools import pairwise

from ssp.write.drawing.style import STRENGTHS, faded
from ssp.write.styles import StateStyle

_HALF_TURN = 17  # a little under 1.8 residues
_RIBBON = 9
_RADIUS = 10


@lru_cache(4096)
def cartoon(state: StateStyle, width: int, strength: float = 1) -> str:
    colour = faded(state.colour, strength)
    match state.shape:
        case "helix":
            # Stretching a whole number of half-turns lets helices share outlines, which keeps the page small.
            half_turns = max(1, round((width - _RIBBON) / _HALF_TURN))
            front, back = _helix(half_turns)
            stretch = width / (half_turns * _HALF_TURN + _RIBBON)
            paths = _path(back, faded(state.tint, strength)) + _path(front, colour)
            return f'<g transform="scale({stretch:.4f} 1)">{paths}</g>'
        case "arrow":
            head = min(13, width - 3)
            return _path(f"m0 -5h{width - head}v-5l{head} 10l{-head} 10v-5H0z", colour)
        case "line":
            return bar(width, 2, faded(state.colour, max(strength, STRENGTHS[1])))  # the chain must not look broken
    return bar(width, 14, colour)


def bar(width: int, thickness: int, colour: str) -> str:
    return _path(f"m0 {-thickness // 2}h{width}v{thickness}H0z", colour)


def _path(outline: str, colour: str) -> str:
    return f'<path d="M0 0{outline}" fill="{colour}"/>'


def _helix(half_turns: int) -> tuple[str, str]:
    """A ribbon along a wave that starts and ends on the axis. It rises in front, and falls behind."""
    crests = [((turn + 0.5) * _HALF_TURN, _RADIUS if turn % 2 else -_RADIUS) for turn in range(half_turns)]
    paths = ["", ""]
    pens = [(0.0, 0.0)] * 2
    for turn, ((x0, y0), (x1, y1)) in enumerate(pairwise([(0, 0), *crests, (half_turns * _HALF_TURN, 0)])):
        # The curve is level at a crest, and steep where it meets the axis.
        run, rise = x1 - x0, y1 - y0
        a = (run / 2, 0) if y0 else (run / 4, rise / 2)
        b = (run / 2, rise) if y1 else (3 * run / 4, rise / 2)
        forth = _numbers(*a, *b, run, rise)
        back = _numbers(b[0] - run, b[1] - rise, a[0] - run, a[1] - rise, -run, -rise)
        side = turn % 2
        paths[side] += f"m{_numbers(x0 - pens[side][0], y0 - pens[side][1])}c{forth}h{_RIBBON}c{back}z"
        pens[side] = x0, y0
    return paths[0], paths[1]


def _numbers(*values: float) -> str:
    return " ".join(f"{round(value, 1):g}" for value in values)
