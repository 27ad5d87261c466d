"""Each track as one character per residue, with a colour and a meaning for each: for terminals and 3D viewers."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ssp.core.alphabet import decode
from ssp.core.errors import InputError
from ssp.core.places import UNOBSERVED
from ssp.core.prediction import Prediction
from ssp.core.targets import SS3, Angles
from ssp.write.styles import Layout, Style

CONFIDENCE, OBSERVED, DIFFERENCE = "confidence", "observed", "difference"
LEVELS = "▁▂▃▄▅▆▇█"

_LOW_TO_HIGH = ("#0072b2", "#eeeeee", "#d55e00")
_ROUND_THE_CIRCLE = ("#3a3f47", "#0072b2", "#eeeeee", "#d55e00", "#3a3f47")
_DIGITS = "0123456789"


class Key(NamedTuple):
    meaning: str
    colour: str


class Strip(NamedTuple):
    """A character of ``text`` that is not among the ``keys`` says nothing. ``span`` is that of a track of numbers."""

    name: str
    text: str
    keys: Mapping[str, Key]
    span: tuple[float, float] | None = None


def check_strip(name: str, layout: Layout) -> None:
    """Refuse a name that :func:`strips` never gives."""
    names = [style.name for style in layout.styles] + [CONFIDENCE] * bool(layout.principal)
    names += [OBSERVED, DIFFERENCE] * layout.offers(SS3.name)
    if name not in names:
        raise InputError(f"this model has no track {name!r} to colour by; choose from {', '.join(names)}")


def strips(prediction: Prediction, layout: Layout) -> Iterator[Strip]:
    """The main track, what was observed of it, its confidence, and then the other tracks."""
    first, *others = (_strip(style, prediction) for style in layout.styles)
    yield first
    if first.name == SS3.name and prediction.chain and (observed := prediction.chain.ss3):
        yield Strip(OBSERVED, observed, first.keys)
        marks = (
            " " if seen == UNOBSERVED else ".x"[seen != ours] for seen, ours in zip(observed, first.text, strict=True)
        )
        yield Strip(DIFFERENCE, "".join(marks), {".": Key("as observed", "#d0d4da"), "x": Key("differs", "#cc79a7")})
    if layout.principal:
        keys = zip(_DIGITS, _ramp(_LOW_TO_HIGH[::-1], len(_DIGITS)), strict=True)
        yield Strip(CONFIDENCE, prediction.confidence_digits, {digit: Key(digit, colour) for digit, colour in keys})
    yield from others


def _strip(style: Style, prediction: Prediction) -> Strip:
    if not style.is_numeric:
        keys = {letter: Key(state.name, state.colour) for letter, state in style.states.items()}
        return Strip(style.name, style.text(prediction), keys)
    edges = np.linspace(*style.span, len(LEVELS) + 1)
    digits = decode(np.searchsorted(edges[1:-1], style.numbers(prediction), side="right"), _DIGITS)
    is_angle = isinstance(prediction.tracks[style.name].target, Angles)
    colours = _ramp(_ROUND_THE_CIRCLE if is_angle else _LOW_TO_HIGH, len(LEVELS))
    ranges = [f"{low:.4g} to {high:.4g}" for low, high in pairwise(edges)]
    keys = dict(zip(LEVELS, map(Key, ranges, colours, strict=True), strict=True))
    return Strip(style.name, digits.translate(dict(enumerate(LEVELS, ord("0")))), keys, style.span)


def _ramp(stops: tuple[str, ...], steps: int) -> list[str]:
    """The colour at the middle of each step."""
    places, middles = np.linspace(0, 1, len(stops)), (np.arange(steps) + 0.5) / steps
    channels = [np.interp(middles, places, channel) for channel in zip(*map(rgb, stops), strict=True)]
    return ["#" + bytes(map(round, colour)).hex() for colour in zip(*channels, strict=True)]


def rgb(colour: str) -> tuple[int, ...]:
    """Of ``#rrggbb``, from 0 to 255."""
    return tuple(bytes.fromhex(colour[1:]))
