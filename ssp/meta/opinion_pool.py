"""The logarithmic opinion pool, its ambiguity, and the cross-validation ensemble's error estimate.

Members lie along the first axis and classes along the last. Weights sum to 1, and are uniform if omitted.
"""

from typing import NamedTuple

from ssp.meta.arrays import Array, logsumexp, namespace


class Pooled(NamedTuple):
    log_probabilities: Array
    ambiguity: Array


def member_mean(values: Array, weights: Array | None = None) -> Array:
    """``<values>``. The weights' shape is that of the leading axes of ``values``, so they may vary by row."""
    xp = namespace(values)
    if weights is None:
        return xp.mean(values, axis=0)
    return xp.sum(weights.reshape(*weights.shape, *[1] * (values.ndim - weights.ndim)) * values, axis=0)


def log_opinion_pool(log_probabilities: Array, weights: Array | None = None, axis: int = -1) -> Pooled:
    """The normalised geometric mean of the members (7.1), and their ambiguity ``A = −log Z`` (4.6).

    ``axis`` is that of the classes, counted from the end.
    """
    mean = member_mean(log_probabilities, weights)
    log_normaliser = logsumexp(mean, axis)
    return Pooled(mean - log_normaliser, -log_normaliser.squeeze(axis))


def estimated_error(held_out_errors: Array, ambiguity: float, weights: Array | None = None) -> float:
    """The ensemble's error, from the members' errors on their own folds and their ambiguity (§11.1)."""
    return float(member_mean(held_out_errors, weights)) - ambiguity
