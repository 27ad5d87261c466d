"""Membrane topology protein by protein and segment by segment, as TMbed scores it.

Bernhofer and Rost, BMC Bioinformatics 23:326 (2022).
"""

import re
from collections.abc import Iterable

import numpy as np

from ssp.core.records import Labels
from ssp.evaluation.tallies import Tally, per_cent

_END_TOLERANCE = 5


def membrane_tallies(pairs: Iterable[tuple[Labels, str]]) -> dict[str, Tally]:
    """A prediction counts whole, also where the labels are unknown: to cut its segments there would move their ends."""
    counts = [_counts(_known_letters(labels), predicted) for labels, predicted in pairs]
    return {name: Tally(per_cent, np.array([each[name] for each in counts], float)) for name in counts[0]}


def _known_letters(labels: Labels) -> str:
    codes = np.frombuffer(str(labels.values).encode(), np.uint8)
    return np.where(labels.scored, codes, np.uint8(ord("-"))).tobytes().decode()


def _counts(observed: str, predicted: str) -> dict[str, tuple[int, int]]:
    """Each figure's part and whole, in one protein."""
    soluble = "H" not in observed and "B" not in observed
    counts: dict[str, tuple[int, int]] = {
        "false_membrane_proteins": (soluble and ("H" in predicted or "B" in predicted), soluble),
        "false_signal_peptides": ("S" not in observed and "S" in predicted, "S" not in observed),
    }
    for letter, name in (("H", "helical_proteins"), ("B", "barrels"), ("S", "signal_peptides")):
        counts[name] = (letter in observed and letter in predicted, letter in observed)
    for letter, name in (("H", "helix"), ("B", "strand")):
        true, called = _segments(observed, letter), _segments(predicted, letter)
        right = sum(_is_found(start, end, called) for start, end in true.items())
        counts[f"{name}_recall"] = (right, len(true))
        counts[f"{name}_precision"] = (right, len(called) if true else 0)
    return counts


def _segments(letters: str, letter: str) -> dict[int, int]:
    """Each run's end, by its start."""
    return dict(run.span() for run in re.finditer(f"{letter}+", letters))


def _is_found(start: int, end: int, called: dict[int, int]) -> bool:
    """Both ends are near, and the two segments share at least half of their union."""
    return any(
        abs(called[other] - end) <= _END_TOLERANCE
        and 2 * (min(end, called[other]) - max(start, other)) >= max(end, called[other]) - min(start, other)
        for other in range(start - _END_TOLERANCE, start + _END_TOLERANCE + 1)
        if other in called
    )
