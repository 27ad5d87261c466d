"""The probability that each of several methods gives the lowest error (appendix K)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ssp.core.errors import InputError
from ssp.meta.checks import Floats, choose, finite

_QUANTILES = (np.arange(2000) + 0.5) / 2000
_DISTRIBUTIONS: dict[str, Any] = {
    "gamma": lambda mean, spread: stats.gamma((mean / spread) ** 2, scale=spread**2 / mean),
    "normal": stats.norm,
}


def lowest_error_probability(means: ArrayLike, deviations: ArrayLike, distribution: str = "gamma") -> Floats:
    """Each method's chance of the lowest error in one run on a problem picked at random, to about 0.0005.

    ``means`` and ``deviations`` describe the errors over repeated runs, in shape (problems, methods) or
    (methods,). Errors are taken to be "gamma" or "normal" variables. A deviation of 0 is a certain error,
    and ties between those are shared.

    Examples
    --------
    >>> lowest_error_probability([1.0, 1.2], [0.1, 0.1], "normal").round(2)
    array([0.92, 0.08])
    """
    family = choose("distribution", distribution, _DISTRIBUTIONS)
    centres, spreads = np.atleast_2d(finite("means", means), finite("deviations", deviations))
    if centres.shape != spreads.shape or centres.ndim > 2:
        raise InputError(
            f"means and deviations need one shape of at most 2 axes; got {centres.shape} and {spreads.shape}"
        )
    if (spreads < 0).any():
        raise InputError("deviations must not be negative")
    if distribution == "gamma" and (centres[spreads > 0] <= 0).any():
        raise InputError("Gamma-distributed errors need positive means; use distribution='normal'")
    return np.mean([_chances(family, *problem) for problem in zip(centres, spreads, strict=True)], axis=0)


def _chances(family: Any, means: Floats, deviations: Floats) -> Floats:
    """The integral over each method's error is a mean over its quantiles."""
    quantiles = [
        family(mean, deviation).ppf(_QUANTILES) if deviation else np.full(len(_QUANTILES), mean)
        for mean, deviation in zip(means, deviations, strict=True)
    ]
    # not_below[k, i, q]: the chance that method k is no better than quantile q of method i.
    not_below = np.array([1 - rival.searchsorted(quantiles) / len(_QUANTILES) for rival in quantiles])
    not_below[np.diag_indices(len(means))] = 1
    certain = deviations == 0
    ties = np.where(certain, (means[:, None] == means[certain]).sum(axis=1), 1)
    chances = not_below.prod(axis=0).mean(axis=1) / ties
    return chances / chances.sum()
