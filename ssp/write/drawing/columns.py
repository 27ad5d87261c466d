"""What is known of each residue, as the charts, the tooltip and the page's table have it."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.places import UNOBSERVED
from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.styles import Layout, Style

# In nats. It is the same for every protein and model, so that any two drawings can be compared.
AMBIGUITY_TOP = 0.1


class Letters(NamedTuple):
    """A letter for each residue. ``read`` gives an empty string for a protein that has none."""

    caption: str
    names: Mapping[str, str]
    read: Callable[[Prediction], str]


class Numbers(NamedTuple):
    """A number for each residue, kept as a count of steps from the low end of ``span``.

    A step is the power of ten that divides the span into 100 to 999. ``colour`` is that of its bars.
    """

    caption: str
    span: tuple[float, float]
    colour: str
    read: Callable[[Prediction], NDArray[np.float32]]

    @property
    def places(self) -> int:
        """The decimals of a step, which are negative for tens and more."""
        return 2 - math.floor(math.log10(self.span[1] - self.span[0] or 1))

    @property
    def limits(self) -> tuple[int, int]:
        """The span, in steps from zero."""
        low, high = (round(end * 10.0**self.places) for end in self.span)
        return low, high

    def steps(self, prediction: Prediction) -> NDArray[np.uint16]:
        steps = np.rint(self.read(prediction) * np.float64(10.0**self.places)) - self.limits[0]
        return steps.clip(0, 0xFFFF).astype(np.uint16)


class Columns:
    """The columns of a model's predictions. ``letters`` and ``numbers`` list them all, in the order shown."""

    def __init__(self, layout: Layout) -> None:
        self.sequence = Letters("residue", {}, lambda prediction: prediction.sequence)
        self.of_track = {style.name: _column(style) for style in layout.styles}
        self.ambiguity = Numbers("ambiguity", (0, AMBIGUITY_TOP), "#d3a6c2", layout.ambiguity)
        self.confidence: Numbers | None = None
        # States to hold against the predicted ones.
        self.comparisons: list[Letters] = []
        self.numbers: list[Numbers] = []
        if principal := layout.principal:
            self.confidence = Numbers("confidence", (0, 1), "#c0c8d3", lambda p: p.tracks[principal.name].confidence)
            self.numbers += [
                Numbers(f"P({state.name})", (0, 1), state.colour, partial(_probability, principal, letter))
                for letter, state in principal.states.items()
            ]
            self.numbers.append(self.confidence)
            names = _names(principal)
            if principal.name == SS3.name:
                self.comparisons.append(Letters("observed", names | {UNOBSERVED: "unresolved"}, _observed))
            self.comparisons.append(Letters("wanted", names, lambda p: p.wanted))
        tracks = self.of_track.values()
        self.numbers += [self.ambiguity, *(column for column in tracks if isinstance(column, Numbers))]
        self.letters = [self.sequence, *(column for column in tracks if isinstance(column, Letters)), *self.comparisons]


def _column(style: Style) -> Letters | Numbers:
    if style.is_numeric:
        return Numbers(style.caption, style.span, style.colour, style.numbers)
    return Letters(style.caption, _names(style), style.text)


def _names(style: Style) -> dict[str, str]:
    return {letter: state.name for letter, state in style.states.items()}


def _probability(style: Style, letter: str, prediction: Prediction) -> NDArray[np.float32]:
    """Several classes may share a letter."""
    return prediction.tracks[style.name].probabilities @ np.array([each == letter for each in style.letters], "f4")


def _observed(prediction: Prediction) -> str:
    return prediction.chain.ss3 if prediction.chain else ""
