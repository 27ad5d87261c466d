"""The dissertation's closing recommendation, as one estimator (chapter 12)."""

from collections.abc import Sequence
from dataclasses import field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ssp.core.errors import InputError
from ssp.meta.base import Classifier, Estimator, Problem, Regressor, draw_seed
from ssp.meta.checks import Floats, finite
from ssp.meta.deviances import Deviance
from ssp.meta.dynco import DynCoClassifier, DynCoRegressor
from ssp.meta.ensembles import CrossValidationClassifier, CrossValidationRegressor
from ssp.meta.networks import Network

_LARGEST_MIXTURE_GAMMA = 0.1  # "well under 1"


class _Recommended(Estimator):
    network: Network | None = field(default=None, kw_only=False)
    gammas: Sequence[float] = (0.001, 0.01, 0.1, 1.0, 10.0)
    n_estimators: int = 7

    _mixture: ClassVar[Any]
    _ensemble: ClassVar[Any]

    def fit(
        self, X: ArrayLike, y: ArrayLike, X_unlabelled: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from ``X`` and ``y``. ``X_unlabelled`` is for the cross-validation ensemble."""
        problem = self._problem(X, y, sample_weight)
        unlabelled = None if X_unlabelled is None else self._checked_inputs(X_unlabelled)
        self._fit(problem, check_random_state(self.random_state), unlabelled)
        return self

    def _fit(self, problem: Problem, rng: np.random.RandomState, unlabelled: Floats | None = None) -> None:
        gammas = finite("gammas", self.gammas).ravel()
        # One seed gives every gamma the same start and the same held-out rows.
        shared = {"error": problem.deviance, "random_state": draw_seed(rng)}
        mixtures = [
            self._mixture(self.network, n_experts=self.n_estimators, gamma=gamma, **shared).fit(
                problem.inputs, problem.y, sample_weight=problem.weights
            )
            for gamma in gammas.tolist()
        ]
        errors = np.array([mixture.validation_errors_ for mixture in mixtures])
        if errors.size == 0:
            raise InputError("no row can be held out to compare the gammas: every class has only one")
        self.scan_errors_ = errors.mean(axis=1)

        excess = errors - errors[self.scan_errors_.argmin()]
        as_good = excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(excess.shape[1])
        if gammas[as_good].max() <= _LARGEST_MIXTURE_GAMMA:
            self.best_estimator_ = mixtures[self.scan_errors_.argmin()]
        else:
            ensemble = self._ensemble(self.network, n_estimators=self.n_estimators, **shared)
            self.best_estimator_ = ensemble.fit(problem.inputs, problem.y, unlabelled, sample_weight=problem.weights)

    def _predict(self, inputs: Floats) -> Floats:
        return self.best_estimator_._predict(inputs)


class RecommendedRegressor(Regressor, _Recommended):
    """Scans DynCo's gamma, then keeps DynCo if the problem splits up, or fits the cross-validation ensemble.

    DynCo is kept if its best gamma is 0.1 or less, and beats every larger one by more than the standard
    error of their difference. That margin is an addition: without it, noise decides on small data.

    Parameters
    ----------
    network : the shape and training of experts and members.
    gammas : the values to scan, in the units of `DynCoRegressor`.
    n_estimators : the number of experts or members.
    error : the deviance that matches the noise: a name in `ERRORS`, or a `Deviance`.

    Attributes
    ----------
    best_estimator_ : the fitted `DynCoRegressor` or `CrossValidationRegressor`.
    scan_errors_ : the validation error for each of ``gammas``.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> network = ssp.meta.Network(max_steps=30)
    >>> model = ssp.meta.RecommendedRegressor(network, gammas=[0.01, 1], random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    error: str | Deviance = "normal"

    _mixture = DynCoRegressor
    _ensemble = CrossValidationRegressor


class RecommendedClassifier(Classifier, _Recommended):
    """As `RecommendedRegressor`.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> network = ssp.meta.Network(max_steps=30)
    >>> model = ssp.meta.RecommendedClassifier(network, gammas=[0.01, 1], random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """

    _mixture = DynCoClassifier
    _ensemble = CrossValidationClassifier
