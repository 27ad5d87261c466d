"""Decompositions of error, as pure functions of predictions (chapters 3 to 5).

Predictors (retrainings, or an ensemble's members) lie along the first axis, and classes along the last.
Targets have the shape of one predictor's predictions, or a leading axis of several draws per input; with
one draw, noise counts as bias. Results hold one value per input: take their means for totals.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ssp.core.errors import InputError
from ssp.meta.checks import Floats, distributions, finite, member_weights, target_draws
from ssp.meta.deviances import Deviance, as_deviance, log_ratio_term
from ssp.meta.opinion_pool import member_mean

Loss = Callable[[np.ndarray, np.ndarray], Floats]
Average = Callable[[np.ndarray], np.ndarray]


class Decomposition(NamedTuple):
    """Three terms that sum to the expected error."""

    noise: Floats
    bias: Floats
    variance: Floats

    @property
    def error(self) -> Floats:
        return self.noise + self.bias + self.variance


class Ambiguity(NamedTuple):
    """``error = member_error − ambiguity``."""

    error: Floats
    member_error: Floats
    ambiguity: Floats


class Effects(NamedTuple):
    """The first three terms sum to the expected error. The variance effect may be negative."""

    noise: Floats
    bias_effect: Floats
    variance_effect: Floats
    bias: Floats
    variance: Floats


def _mean_loss(loss: Loss, draws: np.ndarray, prediction: np.ndarray) -> Floats:
    return loss(draws, prediction).mean(axis=0)


def _expected_loss(loss: Loss, draws: np.ndarray, predictions: np.ndarray) -> Floats:
    """The mean over every pair of a draw and a predictor."""
    return np.mean([_mean_loss(loss, draws, prediction) for prediction in predictions], axis=0)


def _checked(deviance: Deviance, predictions: ArrayLike, targets: ArrayLike) -> tuple[Floats, Floats]:
    values = deviance.check_predictions(predictions)
    return values, target_draws(deviance.check_targets(targets), values)


def bias_variance(predictions: ArrayLike, targets: ArrayLike, error: str | Deviance = "normal") -> Decomposition:
    """Noise, bias and variance of any deviance (5.11). For "normal", the lecture's terms, halved.

    Examples
    --------
    >>> terms = bias_variance([[1], [3]], [0])
    >>> terms.bias, terms.variance
    (array([2.]), array([0.5]))
    """
    deviance = as_deviance(error)
    values, draws = _checked(deviance, predictions, targets)
    average = deviance.average_target(draws)
    return Decomposition(
        _mean_loss(deviance, draws, average),
        deviance(average, deviance.pool(values)),
        deviance.ambiguity(values),
    )


def ambiguity_decomposition(
    predictions: ArrayLike,
    targets: ArrayLike,
    error: str | Deviance = "normal",
    weights: ArrayLike | None = None,
) -> Ambiguity:
    """The error of the deviance's own pool, as its members' mean error less their ambiguity (3.5), (7.3).

    Examples
    --------
    >>> terms = ambiguity_decomposition([[1], [3]], [0])
    >>> terms.error, terms.member_error, terms.ambiguity
    (array([2.]), array([2.5]), array([0.5]))
    """
    deviance = as_deviance(error)
    values, draws = _checked(deviance, predictions, targets)
    shares = member_weights(weights, values)
    return Ambiguity(
        _mean_loss(deviance, draws, deviance.pool(values, shares)),
        member_mean(np.array([_mean_loss(deviance, draws, member) for member in values]), shares),
        deviance.ambiguity(values, shares),
    )


def heskes(probabilities: ArrayLike, targets: ArrayLike) -> Decomposition:
    """Heskes's decomposition of the Kullback-Leibler error, about the logarithmic opinion pool (4.6).

    Examples
    --------
    >>> heskes([[[0.9, 0.1]], [[0.5, 0.5]]], [[1, 0]]).bias.round(3)
    array([0.288])
    """
    return bias_variance(probabilities, targets, "kl")


def trivial(predictions: ArrayLike, targets: ArrayLike, loss: Loss, average: Average) -> Decomposition:
    """For any loss and average: variance is the loss about the average, and bias is all the rest (§4.1).

    Examples
    --------
    >>> trivial([[1], [2], [6]], [0], lambda t, f: abs(t - f), lambda f: np.median(f, axis=0)).variance.round(2)
    array([1.67])
    """
    values = finite("predictions", predictions)
    variance = loss(average(values), values).mean(axis=0)
    error = _expected_loss(loss, target_draws(finite("targets", targets), values), values)
    return Decomposition(np.zeros_like(error), error - variance, variance)


def james_hastie(predictions: ArrayLike, targets: ArrayLike, loss: str | Deviance | ArrayLike = "normal") -> Effects:
    """James and Hastie's effects of bias and variance, about the systematic means (§4.2, C.4).

    ``loss`` is a deviance, "absolute", "zero_one" for labels, or a risk matrix for class numbers, with true
    classes in its rows.

    Examples
    --------
    >>> james_hastie([[1], [2], [6]], [0], "absolute").variance_effect
    array([1.])
    """
    if isinstance(loss, str) and loss == "absolute":
        values = finite("predictions", predictions)
        draws = target_draws(finite("targets", targets), values)
        return _effects(lambda t, f: np.abs(t - f), values, draws, np.median(values, 0), np.median(draws, 0))
    if isinstance(loss, str) and loss == "zero_one":
        classes = np.union1d(predictions, targets)
        predicted, true = (classes.searchsorted(np.asarray(labels)) for labels in (predictions, targets))
        return _risk_effects(np.asarray(predicted), np.asarray(true), 1 - np.eye(len(classes)))
    if isinstance(loss, str | Deviance):
        deviance = as_deviance(loss)
        values, draws = _checked(deviance, predictions, targets)
        return _effects(deviance, values, draws, deviance.pool(values), deviance.average_target(draws))
    return _risk_effects(np.asarray(predictions), np.asarray(targets), risks=finite("risks", loss))


def _risk_effects(predictions: np.ndarray, targets: np.ndarray, risks: Floats) -> Effects:
    classes = np.arange(len(risks))
    if risks.shape != (len(risks),) * 2 or not np.isin(np.union1d(predictions, targets), classes).all():
        raise InputError(f"a risk matrix must be square, with a row for each class number; got {risks.shape}")
    values, draws = predictions.astype(int), target_draws(targets, predictions).astype(int)
    systematic_prediction = risks.T[values].sum(axis=0).argmin(axis=-1)
    systematic_target = risks[draws].sum(axis=0).argmin(axis=-1)
    return _effects(lambda t, f: risks[t, f], values, draws, systematic_prediction, systematic_target)


def _effects(
    loss: Loss,
    values: np.ndarray,
    draws: np.ndarray,
    systematic_prediction: np.ndarray,
    systematic_target: np.ndarray,
) -> Effects:
    noise = _mean_loss(loss, draws, systematic_target)
    systematic_error = _mean_loss(loss, draws, systematic_prediction)
    return Effects(
        noise,
        bias_effect=systematic_error - noise,
        variance_effect=_expected_loss(loss, draws, values) - systematic_error,
        bias=loss(systematic_target, systematic_prediction),
        variance=loss(systematic_prediction, values).mean(axis=0),
    )


def friedman(probabilities: ArrayLike, targets: ArrayLike) -> Decomposition:
    """Squared error, not halved, summed over the class probabilities (4.13).

    Examples
    --------
    >>> friedman([[[0.9, 0.1]], [[0.5, 0.5]]], [[1, 0]]).bias
    array([0.18])
    """
    halves = bias_variance(distributions("probabilities", probabilities), distributions("targets", targets))
    return Decomposition(*(2 * term.sum(axis=-1) for term in halves))


def _class_distributions(shares: ArrayLike, truth: ArrayLike) -> tuple[Floats, Floats]:
    q, p = distributions("shares", shares), distributions("truth", truth)
    if q.shape != p.shape:
        raise InputError(f"shares of shape {q.shape} do not fit truth of shape {p.shape}")
    return q, p


def kohavi_wolpert(shares: ArrayLike, truth: ArrayLike) -> Decomposition:
    """The 0-1 error (4.14), from the `vote_shares` and the true class distribution at each input.

    Examples
    --------
    >>> kohavi_wolpert([[0.8, 0.2]], [[1, 0]]).variance
    array([0.16])
    """
    q, p = _class_distributions(shares, truth)
    return Decomposition((1 - (p**2).sum(-1)) / 2, ((p - q) ** 2).sum(-1) / 2, (1 - (q**2).sum(-1)) / 2)


def breiman(shares: ArrayLike, truth: ArrayLike) -> Decomposition:
    """The 0-1 error (§4.6). The excess over the Bayes error is variance if the vote is right, else bias.

    Examples
    --------
    >>> breiman([[0.8, 0.2]], [[1, 0]]).variance
    array([0.2])
    """
    q, p = _class_distributions(shares, truth)
    excess = p.max(axis=-1) - (p * q).sum(axis=-1)
    unbiased = np.take_along_axis(p, q.argmax(axis=-1, keepdims=True), axis=-1)[..., 0] == p.max(axis=-1)
    return Decomposition(1 - p.max(axis=-1), excess * ~unbiased, excess * unbiased)


def zhu_divergence(p: Floats, q: Floats, gamma: float) -> Floats:
    """``D_γ(p, q)`` between positive vectors, which need not sum to 1 (4.1).

    Examples
    --------
    >>> zhu_divergence(np.array([[1.0, 0.0]]), np.array([[0.25, 0.75]]), 0.5)
    array([2.])
    """
    if gamma == 0:
        return zhu_divergence(q, p, 1)
    if gamma == 1:
        return (q - p + log_ratio_term(p, q)).sum(axis=-1)
    return (gamma * p + (1 - gamma) * q - p**gamma * q ** (1 - gamma)).sum(axis=-1) / (gamma * (1 - gamma))


def zhu(predictions: ArrayLike, targets: ArrayLike, gamma: float = 0.5) -> Decomposition:
    """Zhu's decomposition of ``D_γ(prediction, target)`` about the γ-mean, which is not normalised (4.2).

    Targets may hold zeros if γ is below 1. Noise is the targets' spread about their own (1 − γ)-mean.

    Examples
    --------
    >>> zhu([[[0.9, 0.1]], [[0.5, 0.5]]], [[1, 0]]).variance.round(3)
    array([0.106])
    """
    if not -1 <= gamma <= 2:
        raise InputError(f"gamma must lie in [-1, 2]; got {gamma}")
    values = finite("predictions", predictions)
    draws = target_draws(finite("targets", targets), values)
    if values.min() <= 0 or draws.min() < 0 or (gamma >= 1 and draws.min() == 0):
        raise InputError("Zhu's divergence needs positive values; targets may be 0 only if gamma is below 1")
    mean, target = _power_mean(values, gamma), _power_mean(draws, 1 - gamma)
    bias = zhu_divergence(mean, target, gamma)
    # Taken as a difference, which stays finite where every draw is zero.
    noise = zhu_divergence(mean, draws, gamma).mean(axis=0) - bias
    return Decomposition(noise, bias, zhu_divergence(values, mean, gamma).mean(axis=0))


def _power_mean(values: Floats, power: float) -> Floats:
    return np.exp(np.log(values).mean(axis=0)) if power == 0 else (values**power).mean(axis=0) ** (1 / power)
