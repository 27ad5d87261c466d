"""Figures as ratios of per-chain sums, so that a bootstrap sample is only a reweighting of the chains."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000

_RESAMPLES_AT_ONCE = 50

Interval: TypeAlias = tuple[float, float]


class Tally(NamedTuple):
    """A figure is ``Σ_bins |Σ_chains sums| / Σ_chains counts``. Only calibration error has several bins.

    Attributes
    ----------
    sums : (chains, bins)
    counts : (chains,)
    """

    sums: NDArray
    counts: NDArray

    def value(self) -> float:
        return float(self.reweighted(np.ones(len(self.counts))))

    def reweighted(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """The figure with each chain counted ``weights[..., chain]`` times."""
        return np.abs(weights @ self.sums).sum(axis=-1) / (weights @ self.counts)


def join(parts: Sequence[Tally]) -> Tally:
    return Tally(*(np.concatenate(arrays, dtype=float) for arrays in zip(*parts, strict=True)))


def bootstrap(tallies: dict[str, Tally], seed: int) -> dict[str, NDArray[np.float64]]:
    """Each figure on ``RESAMPLES`` draws of the chains. The draws depend only on seed and size."""
    chains = len(next(iter(tallies.values())).counts)
    random = np.random.default_rng(seed)
    samples: dict[str, list[NDArray[np.float64]]] = {name: [] for name in tallies}
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        draws = random.integers(chains, size=(_RESAMPLES_AT_ONCE, chains))
        weights = np.array([np.bincount(draw, minlength=chains) for draw in draws], float)
        for name, tally in tallies.items():
            samples[name].append(tally.reweighted(weights))
    return {name: np.concatenate(parts) for name, parts in samples.items()}


def central_interval(samples: NDArray[np.float64]) -> Interval:
    """The middle 95%."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)
