"""The error functions that decompose into bias and variance (chapter 5).

Every formula takes NumPy arrays or torch tensors. The target is the first argument, and members or
draws lie along the first axis. Weights sum to 1, and are uniform if omitted.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ssp.core.errors import InputError
from ssp.meta.arrays import Array, namespace, softmax
from ssp.meta.checks import Floats, choose, distributions, finite
from ssp.meta.opinion_pool import log_opinion_pool, member_mean


def log(x: Array) -> Array:
    return namespace(x).log(x)


def exp(x: Array) -> Array:
    return namespace(x).exp(x)


def log_ratio_term(p: Array, q: Array) -> Array:
    """``p log(p / q)``, which is 0 at ``p = 0``."""
    is_zero = p == 0
    return p * log((p + is_zero) / (q + is_zero))


class Link(NamedTuple):
    """A monotonic map and its inverse."""

    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]

    def mean(self, values: Array, weights: Array | None) -> Array:
        return self.inverse(member_mean(self.forward(values), weights))


# The inverses are clipped, so that in double precision no prediction reaches the edge of its domain.
IDENTITY = Link(lambda f: f, lambda a: a)
LOG = Link(log, lambda a: exp(a.clip(-200, 200)))
LOGIT = Link(lambda f: log(f / (1 - f)), lambda a: 1 / (1 + exp(-a.clip(-200, 36))))
LOG_SIMPLEX = Link(log, lambda a: softmax(a.clip(-300, 300)))


class Deviance(ABC):
    """An error ``E(t, f)`` of the exponential family (5.9). A subclass gives the formula and these four.

    Attributes
    ----------
    link : the canonical link ``c``, in which predictions are averaged.
    output : its inverse is the post-processing, which takes a network's raw output into the domain.
    domain : the open interval in which predictions lie.
    closed : whether targets may also lie on its ends.
    """

    link = IDENTITY
    output = IDENTITY
    domain = (-inf, inf)
    closed = False

    @abstractmethod
    def __call__(self, t: Array, f: Array) -> Array:
        """The error of each prediction. Nothing is checked."""

    def per_row(self, t: Array, f: Array) -> Array:
        """The error averaged over the outputs, which lie along the last axis (definition 8)."""
        return self(t, f).mean(-1)

    def post_process(self, raw: Array) -> Array:
        return self.output.inverse(raw)

    def pool(self, predictions: Array, weights: Array | None = None) -> Array:
        """The average predictor ``c⁻¹<c(f)>``."""
        return self.link.mean(predictions, weights)

    def average_target(self, targets: Array, weights: Array | None = None) -> Array:
        """The best constant prediction (§5.8)."""
        return member_mean(targets, weights)

    def ambiguity(self, predictions: Array, weights: Array | None = None) -> Array:
        """``<E(F, f)>``, by which the pool ``F`` beats its mean member whatever the target (3.5)."""
        return member_mean(self(self.pool(predictions, weights), predictions), weights)

    def of_classes(self, classes: Array, log_probabilities: Array) -> Array:
        """``per_row`` for a classifier: the targets are (rows,) indices, and the predictions (..., rows, classes)."""
        xp = namespace(classes)
        one_hot = xp.eye(log_probabilities.shape[-1], dtype=log_probabilities.dtype, device=classes.device)[classes]
        return self.per_row(one_hot, exp(log_probabilities))

    def ambiguity_of_logs(self, log_probabilities: Array) -> Array:
        """The ambiguity that goes with ``of_classes``, of (members, rows, classes) predictions."""
        probabilities = exp(log_probabilities)
        return member_mean(self.per_row(self.pool(probabilities), probabilities))

    def transposed(self) -> Deviance:
        return Transposed(self)

    def check_targets(self, targets: ArrayLike) -> Floats:
        return self._check("targets", targets, self.closed)

    def check_predictions(self, predictions: ArrayLike) -> Floats:
        return self._check("predictions", predictions, closed=False)

    def move_inside(self, values: Floats, margin: float) -> Floats:
        """Replace values on or past an end of the domain, such as a tree's zeros, by ones just inside it."""
        low, high = self.domain
        return np.where(values <= low, low + margin, np.where(values >= high, high - margin, values))

    def _check(self, name: str, values: ArrayLike, closed: bool) -> Floats:
        array = finite(name, values)
        low, high = self.domain
        outside = (array < low) | (array > high) if closed else (array <= low) | (array >= high)
        if outside.any():
            where = np.argwhere(outside)[0].tolist()
            interval = f"{'[' if closed else '('}{low:g}, {high:g}{']' if closed and high < inf else ')'}"
            raise InputError(f"{name} of {self!r} must lie in {interval}; found {array[*where]:g} at index {where}")
        return array

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Normal(Deviance):
    """Half the squared error."""

    def __call__(self, t: Array, f: Array) -> Array:
        return 0.5 * (t - f) ** 2


class Poisson(Deviance):
    """For counts. The pool is the geometric mean."""

    link, output, domain, closed = LOG, LOG, (0, inf), True

    def __call__(self, t: Array, f: Array) -> Array:
        return f - t + log_ratio_term(t, f)


class Binomial(Deviance):
    """For proportions. The pool averages log odds."""

    link, output, domain, closed = LOGIT, LOGIT, (0, 1), True

    def __call__(self, t: Array, f: Array) -> Array:
        return log_ratio_term(t, f) + log_ratio_term(1 - t, 1 - f)


class Gamma(Deviance):
    """For noise in proportion to the target. The pool is the harmonic mean."""

    link, output, domain = Link(lambda f: -1 / f, lambda c: -1 / c), LOG, (0, inf)

    def __call__(self, t: Array, f: Array) -> Array:
        return t / f - 1 - log(t / f)


class InverseGauss(Deviance):
    """For noise whose variance grows as the cube of the target."""

    link, output, domain = Link(lambda f: -0.5 / f**2, lambda c: (-2 * c) ** -0.5), LOG, (0, inf)

    def __call__(self, t: Array, f: Array) -> Array:
        return (1 - t / f) ** 2 / (2 * t)


class KullbackLeibler(Deviance):
    """For class probabilities along the last axis, which the error sums away (definition 9)."""

    link, output, domain, closed = LOG_SIMPLEX, LOG_SIMPLEX, (0, inf), True

    def __call__(self, t: Array, f: Array) -> Array:
        return log_ratio_term(t, f).sum(-1)

    def per_row(self, t: Array, f: Array) -> Array:
        return self(t, f)

    def pool(self, predictions: Array, weights: Array | None = None) -> Array:
        return exp(log_opinion_pool(log(predictions), weights).log_probabilities)

    def ambiguity(self, predictions: Array, weights: Array | None = None) -> Array:
        return log_opinion_pool(log(predictions), weights).ambiguity

    def of_classes(self, classes: Array, log_probabilities: Array) -> Array:
        # Only the true class has a term. Networks keep rows last in memory, and a gradient is quickest in that order.
        xp, by_class = namespace(classes), log_probabilities.mT
        take = np.take_along_axis if xp is np else xp.take_along_dim
        return -take(by_class, classes.reshape(*[1] * (by_class.ndim - 1), -1), -2)[..., 0, :]

    def ambiguity_of_logs(self, log_probabilities: Array) -> Array:
        return log_opinion_pool(log_probabilities).ambiguity

    def move_inside(self, values: Floats, margin: float) -> Floats:
        positive = super().move_inside(values, margin)
        return positive / positive.sum(axis=-1, keepdims=True)

    def _check(self, name: str, values: ArrayLike, closed: bool) -> Floats:
        return super()._check(name, distributions(name, values), closed)


class Transposed(Deviance):
    """``E(f, t)`` (5.18). The average predictor and the average target trade places."""

    def __init__(self, original: Deviance) -> None:
        self.original = original
        self.domain = original.domain

    @property
    def output(self) -> Link:  # type: ignore[override]
        return self.original.output

    def __call__(self, t: Array, f: Array) -> Array:
        return self.original(f, t)

    def per_row(self, t: Array, f: Array) -> Array:
        return self.original.per_row(f, t)

    def average_target(self, targets: Array, weights: Array | None = None) -> Array:
        return self.original.pool(targets, weights)

    def transposed(self) -> Deviance:
        return self.original

    def move_inside(self, values: Floats, margin: float) -> Floats:
        return self.original.move_inside(values, margin)

    def _check(self, name: str, values: ArrayLike, closed: bool) -> Floats:
        return self.original._check(name, super()._check(name, values, closed), closed)

    def __repr__(self) -> str:
        return f"{self.original!r}.transposed()"


_PLAIN = {
    "normal": Normal(),
    "poisson": Poisson(),
    "binomial": Binomial(),
    "gamma": Gamma(),
    "inverse_gauss": InverseGauss(),
    "kl": KullbackLeibler(),
}
ERRORS = _PLAIN | {f"{name}_transposed": error.transposed() for name, error in _PLAIN.items()}


def as_deviance(error: str | Deviance) -> Deviance:
    return error if isinstance(error, Deviance) else choose("error", error, ERRORS)
