"""Intervals, from resampling whole families of chains."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ssp.core.records import Chain
from ssp.evaluation.tallies import Floats, Tally
from ssp.homology.union_find import root

RESAMPLES = 2000

_RESAMPLES_AT_ONCE = 50

type Interval = tuple[float, float]


def families(chains: Sequence[Chain]) -> NDArray[np.intp]:
    """A number for each chain, shared by those that a cluster or a sequence links, in order of appearance."""
    parents = list(range(len(chains)))
    first_with: dict[tuple[str, str], int] = {}
    for index, chain in enumerate(chains):
        for kind, value in (("sequence", chain.sequence), ("cluster", chain.cluster)):
            if value is not None:
                first = first_with.setdefault((kind, value), index)
                earlier, later = sorted((root(parents, first), root(parents, index)))
                parents[later] = earlier
    return np.unique([root(parents, index) for index in range(len(chains))], return_inverse=True)[1]


def bootstrap(tallies: dict[str, Tally], family: NDArray[np.intp], seed: int) -> dict[str, Floats]:
    """Each figure on those of ``RESAMPLES`` draws of the families where it is defined, and NaN on the others."""
    count = family.max() + 1
    if count == 1:
        return {name: np.full(RESAMPLES, np.nan) for name in tallies}
    random = np.random.default_rng(seed)
    samples: dict[str, list[Floats]] = {name: [] for name in tallies}
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        draws = random.integers(count, size=(_RESAMPLES_AT_ONCE, count))
        weights = np.array([np.bincount(draw, minlength=count)[family] for draw in draws], float)
        for name, tally in tallies.items():
            samples[name].append(tally.reweighted(weights))
    return {name: np.concatenate(parts) for name, parts in samples.items()}


def central_interval(samples: Floats) -> Interval | None:
    """The middle 95% of the defined samples."""
    if np.isnan(samples).all():
        return None
    low, high = np.nanpercentile(samples, [2.5, 97.5])
    return float(low), float(high)
