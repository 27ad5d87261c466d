"""Fixed rules that combine the members' predictions (§7.1.1, appendix J).

Members lie along the first axis, and classes along the last. Weights are one per member, or one per member
and row; they are uniform if omitted, and need not sum to 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ssp.core.errors import InputError
from ssp.meta.arrays import log_softmax
from ssp.meta.checks import Floats, finite, member_weights
from ssp.meta.deviances import Deviance, KullbackLeibler, as_deviance
from ssp.meta.opinion_pool import member_mean


def deviance_pool(predictions: ArrayLike, weights: ArrayLike | None = None, *, error: str | Deviance) -> Floats:
    """The error's own average, the only one under which the ambiguity decomposition holds.

    Examples
    --------
    >>> deviance_pool([[1], [4]], error="poisson")
    array([2.])
    """
    deviance = as_deviance(error)
    values = deviance.check_predictions(predictions)
    return deviance.pool(values, member_weights(weights, values))


def linear_pool(predictions: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """The LAP: the weighted mean (definition 11).

    Examples
    --------
    >>> linear_pool([[1], [4]], weights=[2, 1])
    array([2.])
    """
    return deviance_pool(predictions, weights, error="normal")


class ThermalPool(NamedTuple):
    """The LOP as a thermal system. At an inverse temperature of 1, the free energy is the ambiguity."""

    probabilities: Floats
    energy: Floats
    entropy: Floats
    free_energy: Floats


def logarithmic_pool(
    probabilities: ArrayLike, weights: ArrayLike | None = None, *, inverse_temperature: float = 1.0
) -> ThermalPool:
    """The LOP (7.1), flattened by an inverse temperature below 1 or sharpened by one above (J.3).

    Examples
    --------
    >>> logarithmic_pool([[0.9, 0.1], [0.5, 0.5]]).probabilities
    array([0.75, 0.25])
    """
    if not 0 < inverse_temperature < np.inf:
        raise InputError(f"inverse_temperature must be positive and finite; got {inverse_temperature}")
    values = KullbackLeibler().check_predictions(probabilities)
    class_energies = -member_mean(np.log(values), member_weights(weights, values))
    log_pooled = log_softmax(-inverse_temperature * class_energies)
    pooled = np.exp(log_pooled)
    energy = (pooled * class_energies).sum(axis=-1)
    entropy = -(pooled * log_pooled).sum(axis=-1)
    return ThermalPool(pooled, energy, entropy, energy - entropy / inverse_temperature)


def vote_shares(probabilities: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """For each class, the weight of the members that rank it first.

    Examples
    --------
    >>> vote_shares([[0.9, 0.1], [0.4, 0.6]], weights=[3, 1])
    array([0.75, 0.25])
    """
    values = finite("probabilities", probabilities)
    return linear_pool(values.argmax(axis=-1)[..., None] == np.arange(values.shape[-1]), weights)


def vote(labels: ArrayLike, weights: ArrayLike | None = None) -> np.ndarray:
    """The most frequent label. A tie goes to the label that sorts first.

    Examples
    --------
    >>> vote([["H", "E"], ["H", "C"], ["C", "C"]]).tolist()
    ['H', 'C']
    """
    classes = np.unique(labels)
    return classes[linear_pool(np.asarray(labels)[..., None] == classes, weights).argmax(axis=-1)]


def weighted_median(predictions: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """The first prediction, in rising order, at which the running weight reaches one half (7.4).

    Examples
    --------
    >>> weighted_median([[1], [2], [9]], weights=[1, 1, 3])
    array([9.])
    """
    values = finite("predictions", predictions)
    shares = np.broadcast_to(member_weights(weights, values).T, values.T.shape).T
    order = values.argsort(axis=0)
    running = np.take_along_axis(shares, order, axis=0).cumsum(axis=0)
    middle = (running >= 0.5 - 1e-12).argmax(axis=0, keepdims=True)  # six twelfths sum to just under a half
    return np.take_along_axis(values, np.take_along_axis(order, middle, axis=0), axis=0)[0]
