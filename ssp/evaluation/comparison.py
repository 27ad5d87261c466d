"""Whether one model or tool beats another on the same chains."""

from typing import NamedTuple

import numpy as np

from ssp.core.errors import InputError
from ssp.evaluation.bootstrap import Interval, bootstrap, central_interval
from ssp.evaluation.figures import FIGURES
from ssp.evaluation.scores import Scores


class Difference(NamedTuple):
    """First minus second, with its 95% interval and two-sided p-value; those are None for a single family."""

    difference: float
    interval: Interval | None
    p: float | None


def compare(first: Scores, second: Scores, *, seed: int = 0) -> dict[str, Difference]:
    """A paired bootstrap of every figure that means the same in both: each draw serves both sides.

    Parameters
    ----------
    first, second
        Scores of the same chains, against the same labels.

    Returns
    -------
    dict
        By figure, such as ``q3``. The figures of ``first``'s further targets are named like ``rsa.pearson``.

    Examples
    --------
    >>> scores = ssp.evaluate(ssp.load("classic"), ssp.read_dataset("data/labelled.tsv")[:5])
    >>> ssp.compare(scores, scores)["q3"]
    Difference(difference=0.0, interval=(0.0, 0.0), p=1.0)
    """
    differences: dict[str, Difference] = {}
    for prefix, ours in first.by_prefix().items():
        for theirs in second.by_prefix().values():
            if shared := ours._evidence.labels.keys() & theirs._evidence.labels.keys():
                _check_same_test(ours, theirs, shared)
                differences |= {prefix + name: gap for name, gap in _differences(ours, theirs, seed).items()}
    if not differences:
        raise InputError(
            f"a paired comparison needs scores against the same labels, not {first.alphabet} and {second.alphabet}"
        )
    return differences


def _check_same_test(first: Scores, second: Scores, tracks: set[str]) -> None:
    if first._evidence.chains != second._evidence.chains:
        raise InputError("a paired comparison needs scores of the same chains, in the same order and clusters")
    for name in sorted(tracks):
        if first._evidence.labels[name] != second._evidence.labels[name]:
            raise InputError(f"a paired comparison needs scores against the same labels, but those of {name} differ")


def _differences(first: Scores, second: Scores, seed: int) -> dict[str, Difference]:
    names = [name for name in first.figures if name in second.figures and FIGURES[name].merit]
    if first._evidence.targets != second._evidence.targets:  # KL in other states or bins is another measure
        names = [name for name in names if name != "kl"]
    ours, theirs = (
        bootstrap({name: evidence.tallies[name] for name in names}, evidence.family, seed)
        for evidence in (first._evidence, second._evidence)
    )
    differences = {}
    for name in names:
        gaps = ours[name] - theirs[name]
        gaps = gaps[~np.isnan(gaps)]
        smaller_tail = int(min(np.count_nonzero(gaps <= 0), np.count_nonzero(gaps >= 0)))
        p = min(1.0, 2 * (smaller_tail + 1) / (len(gaps) + 1)) if len(gaps) else None
        differences[name] = Difference(first.figures[name] - second.figures[name], central_interval(gaps), p)
    return differences
