"""Whether one model or tool beats another on the same chains."""

from typing import NamedTuple

import numpy as np

from ssp.core.errors import InputError
from ssp.evaluation.scores import Scores
from ssp.evaluation.tallies import RESAMPLES, Interval, bootstrap, central_interval


class Difference(NamedTuple):
    """First minus second, with its 95% interval and two-sided p-value; those are None for a single chain."""

    difference: float
    interval: Interval | None
    p: float | None


def compare(first: Scores, second: Scores, *, seed: int = 0) -> dict[str, Difference]:
    """A paired bootstrap of every figure that means the same in both: each draw serves both sides."""
    if first._fingerprint != second._fingerprint:
        raise InputError("a paired comparison needs scores of the same chains, in the same order")
    # Ambiguity describes an ensemble, not its merit; KL in eight states is not KL in three.
    unlike = {"ambiguity"} if first.alphabet == second.alphabet else {"ambiguity", "kl"}
    names = [name for name in first._tallies if name in second._tallies and name not in unlike]
    ours, theirs = bootstrap(first._tallies, seed), bootstrap(second._tallies, seed)
    differences = {}
    for name in names:
        gap, gaps = getattr(first, name) - getattr(second, name), ours[name] - theirs[name]
        smaller_tail = int(min(np.count_nonzero(gaps <= 0), np.count_nonzero(gaps >= 0)))
        p = min(1.0, 2 * (smaller_tail + 1) / (RESAMPLES + 1))
        differences[name] = (
            Difference(gap, central_interval(gaps), p) if first.chains > 1 else Difference(gap, None, None)
        )
    return differences
