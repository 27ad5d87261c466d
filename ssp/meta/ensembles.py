"""Ensembles whose members train side by side (§7.1, §11.1).

An ensemble is the rows that each member sees, an error function and a combination rule.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import field
from functools import partial
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_random_state, check_scalar, column_or_1d

from ssp.core.errors import InputError
from ssp.meta.base import Classifier, Estimator, Inputs, Problem, Regressor, draw_seed
from ssp.meta.checks import Floats, choose, row_weights
from ssp.meta.combination import deviance_pool, linear_pool, logarithmic_pool, vote_shares, weighted_median
from ssp.meta.deviances import Deviance
from ssp.meta.folds import assign_folds
from ssp.meta.held_out import HeldOut, OutOfBag, OwnFold, Rule
from ssp.meta.members import Members, fit_members
from ssp.meta.networks import Network
from ssp.meta.opinion_pool import estimated_error
from ssp.meta.weighting import balancing_weights, bumping_weights, maximal_ambiguity_weights

_MOST_AMBIGUITY_PER_ERROR = 4


def combination_rule(name: str, problem: Problem) -> Rule:
    rules: dict[str, Rule] = {"pool": partial(deviance_pool, error=problem.deviance), "linear": linear_pool}
    rules |= {"median": weighted_median} if problem.labels is None else {"vote": vote_shares}
    return choose("combination", name, rules)


def resample(n_rows: int, rng: np.random.RandomState, probabilities: Floats | None = None) -> np.ndarray:
    """How often each row comes up in ``n_rows`` draws with replacement."""
    return np.bincount(rng.choice(n_rows, n_rows, p=probabilities), minlength=n_rows).astype(np.int32)


class Ensemble(Estimator):
    """Members, their weights, and the rule that combines them.

    Parameters
    ----------
    estimator : a `Network` (the default), or any scikit-learn estimator.
    """

    estimator: BaseEstimator | None = field(default=None, kw_only=False)

    def predict_members(self, X: ArrayLike) -> Floats:
        """Shape (members, rows, outputs or classes)."""
        inputs = self._inputs(X)
        return self.members_.predict(inputs)

    def predict_ambiguity(self, X: ArrayLike) -> Floats:
        """How much the members disagree about each row, in the units of the error."""
        predictions = self.predict_members(X)
        ambiguity = self._deviance.ambiguity(predictions, self.weights_)
        return ambiguity.reshape(len(ambiguity), -1).mean(axis=1)

    def _judge_of_inputs(self) -> BaseEstimator | None:
        return None if isinstance(self.estimator, Network) else self.estimator

    def _assemble(self, problem: Problem, members: Members, weights: ArrayLike, rule: Rule) -> None:
        self.members_ = members
        self.weights_ = np.divide(weights, np.asarray(weights).sum())
        self._rule = rule
        self._deviance = problem.deviance

    def _predict(self, inputs: Inputs) -> Floats:
        return self._rule(self.members_.predict(inputs), self.weights_)


_WEIGHTINGS: dict[str, Callable[[Floats, Floats, Deviance], Floats]] = {
    "uniform": lambda errors, predictions, deviance: np.ones(len(errors)),
    "bumping": lambda errors, predictions, deviance: bumping_weights(errors),
    "ambiguity": lambda errors, predictions, deviance: maximal_ambiguity_weights(predictions, deviance),
    "balancing": balancing_weights,
}


class _SideBySide(Ensemble):
    """Networks train in step, and keep the step at which the whole ensemble is best, not each its own."""

    n_estimators: int = 7
    weighting: str = "uniform"

    def _fit_members(
        self, problem: Problem, counts: np.ndarray, held_out: HeldOut, rng: np.random.RandomState
    ) -> float:
        """Train and weigh the members, and return the ensemble's estimated error."""
        weigh = choose("weighting", self.weighting, _WEIGHTINGS)
        if self.weighting != "uniform" and not held_out.missed.any(axis=1).all():
            raise InputError(f"weighting={self.weighting!r} needs held-out rows for every member")
        members = fit_members(self.estimator, problem, counts, held_out.criterion(), rng)
        if not len(held_out.targets):
            self.member_errors_, self.ambiguity_ = np.full(len(counts), np.nan), np.nan
            self._assemble(problem, members, np.ones(len(counts)), held_out.rule)
            return np.nan
        predictions = held_out.predictions(members)
        self.member_errors_ = held_out.member_errors(predictions)
        weights = weigh(self.member_errors_, predictions[:, held_out.for_ambiguity], problem.deviance)
        self._assemble(problem, members, weights, held_out.rule)
        self.ambiguity_ = held_out.ambiguity(predictions, self.weights_)
        return held_out.ensemble_error(predictions, self.weights_)


class _Simple(_SideBySide):
    validation_fraction: float = 0.2

    @abstractmethod
    def _combination_rule(self, problem: Problem) -> Rule: ...

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        counts = np.tile(~problem.hold_out(self.validation_fraction, rng), (self.n_estimators, 1))
        held_out = OutOfBag(problem, counts, self._combination_rule(problem), rng)
        self.validation_error_ = self._fit_members(problem, counts, held_out, rng)


class SimpleRegressor(Regressor, _Simple):
    """Members that differ only in their random start (§7.1.3).

    Parameters
    ----------
    estimator : a `Network` (the default), or any scikit-learn estimator.
    n_estimators : the number of members.
    error : a name in `ERRORS`, or a `Deviance`.
    combination : "pool" (the error's own), "linear" or "median".
    weighting : "uniform", "bumping", "ambiguity" (maximal) or "balancing".
    validation_fraction : the share of rows held out for stopping and weighting. With 0, networks take all
        their steps.

    Attributes
    ----------
    weights_, member_errors_, ambiguity_, validation_error_

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.SimpleRegressor(ssp.meta.Network(max_steps=30), random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    error: str | Deviance = "normal"
    combination: str = "pool"

    def _combination_rule(self, problem: Problem) -> Rule:
        return combination_rule(self.combination, problem)


class SimpleClassifier(Classifier, _Simple):
    """As `SimpleRegressor`. The combination is "linear", "pool" or "vote".

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.SimpleClassifier(ssp.meta.Network(max_steps=30), random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """

    combination: str = "linear"

    def _combination_rule(self, problem: Problem) -> Rule:
        return combination_rule(self.combination, problem)


class LOPClassifier(Classifier, _Simple):
    """A Simple ensemble under the logarithmic opinion pool (§7.1.4).

    An ``inverse_temperature`` above 1 sharpens the probabilities, and one below flattens them (appendix J).

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.LOPClassifier(ssp.meta.Network(max_steps=30), random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """

    inverse_temperature: float = 1.0

    def _combination_rule(self, problem: Problem) -> Rule:
        return partial(_tempered_pool, inverse_temperature=self.inverse_temperature)


def _tempered_pool(probabilities: Floats, weights: Floats, inverse_temperature: float) -> Floats:
    return logarithmic_pool(probabilities, weights, inverse_temperature=inverse_temperature).probabilities


class _Bagging(_SideBySide):
    combination: str = "linear"

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        counts = np.stack([resample(len(problem), rng) for _ in range(self.n_estimators)])
        held_out = OutOfBag(problem, counts, combination_rule(self.combination, problem), rng)
        self.oob_error_ = self._fit_members(problem, counts, held_out, rng)


class BaggingRegressor(Regressor, _Bagging):
    """Each member trains on its own resample of the rows (§7.1.2). Parameters are as in `SimpleRegressor`.

    Networks stop by ``oob_error_``, in which each row is predicted by the members that missed it.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.BaggingRegressor(ssp.meta.Network(max_steps=30), random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    error: str | Deviance = "normal"


class BaggingClassifier(Classifier, _Bagging):
    """As `BaggingRegressor`. The combination is "linear", "pool" or "vote".

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.BaggingClassifier(ssp.meta.Network(max_steps=30), random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """


class _CrossValidation(_SideBySide):
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        X_unlabelled: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from ``X`` and ``y``. Rows with equal ``groups`` are held out together.

        ``X_unlabelled`` are further inputs from the same source, on which the ambiguity is measured. Without
        them it is measured on ``X``, where members agree more, so the estimate errs on the high side. A
        pipeline transforms them only if they are named in its ``transform_input``.
        """
        problem = self._problem(X, y, sample_weight)
        counted = row_weights(sample_weight, len(np.asarray(y))) > 0
        if groups is not None:
            check_consistent_length(counted, groups)
            groups = column_or_1d(groups)[counted]
        unlabelled = None if X_unlabelled is None else self._checked_inputs(X_unlabelled)
        self._fit(problem, check_random_state(self.random_state), unlabelled, groups)
        self.folds_: np.ndarray = np.where(counted, self.folds_[counted.cumsum() - 1], -1)
        return self

    def _fit(
        self,
        problem: Problem,
        rng: np.random.RandomState,
        unlabelled: Inputs | None = None,
        groups: ArrayLike | None = None,
    ) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=2)
        if groups is None:
            self.folds_ = problem.shuffled_by_class(rng).argsort() % self.n_estimators
        else:
            generator = np.random.default_rng(draw_seed(rng))
            self.folds_ = assign_folds(groups, self.n_estimators, generator)
        if (filled := len(np.unique(self.folds_))) < self.n_estimators:
            kind = "rows" if groups is None else "groups"
            raise InputError(f"n_estimators={self.n_estimators} needs at least as many {kind}; got {filled}")

        counts = self.folds_ != np.arange(self.n_estimators)[:, None]
        held_out = OwnFold(problem, counts, combination_rule("pool", problem), rng, unlabelled)
        self.estimated_error_ = self._fit_members(problem, counts, held_out, rng)
        if unlabelled is not None and self.estimated_error_ < 0:
            self._refuse_unlike_inputs(problem)
            labelled = OwnFold(problem, counts, held_out.rule, rng)
            self.ambiguity_ = labelled.ambiguity(labelled.predictions(self.members_), self.weights_)
        self.estimated_error_ = max(0.0, estimated_error(self.member_errors_, self.ambiguity_, self.weights_))

    def _refuse_unlike_inputs(self, problem: Problem) -> None:
        """On few rows the ambiguity can pass the members' error by chance, and in an exact fit by rounding."""
        rounding = 1e-9 * problem.deviance.per_row(problem.targets, problem.best_constant).mean()
        if self.ambiguity_ > _MOST_AMBIGUITY_PER_ERROR * self.weights_ @ self.member_errors_ + rounding:
            raise InputError(
                f"the estimated error is {self.estimated_error_:.3g}, which is impossible: X_unlabelled must be like X "
                "and transformed as X is. In a Pipeline, set transform_input=['X_unlabelled']; else leave them out"
            )


class CrossValidationRegressor(Regressor, _CrossValidation):
    """Member ``i`` trains on every fold but ``i``: all rows are used, yet the error is estimated (§11.1).

    Members are combined by the error's own pool. Parameters are as in `SimpleRegressor`.

    Attributes
    ----------
    estimated_error_ : the weighted mean of ``member_errors_``, less ``ambiguity_``. Networks stop by it.
    folds_ : each row's fold; -1 for a row of weight 0.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.CrossValidationRegressor(ssp.meta.Network(max_steps=30), random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    error: str | Deviance = "normal"


class CrossValidationClassifier(Classifier, _CrossValidation):
    """As `CrossValidationRegressor`, with stratified folds. By default, the cross-validation LOP ensemble.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.CrossValidationClassifier(ssp.meta.Network(max_steps=30), random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """
