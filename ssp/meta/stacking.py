"""Stacking: a learned combiner on top of an ensemble's members (§7.1.1)."""

from abc import abstractmethod
from dataclasses import field, replace

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ssp.core.errors import InputError
from ssp.meta.base import Classifier, Estimator, Inputs, Problem, Regressor, draw_seed
from ssp.meta.checks import Floats
from ssp.meta.deviances import Deviance
from ssp.meta.ensembles import CrossValidationClassifier, CrossValidationRegressor, Ensemble
from ssp.meta.members import fit_members


class _Stacking(Estimator):
    ensemble: Ensemble | None = field(default=None, kw_only=False)
    combiner: BaseEstimator | None = None
    validation_fraction: float = 0.25
    passthrough: bool = False

    @abstractmethod
    def _defaults(self, deviance: Deviance) -> tuple[Ensemble, BaseEstimator]:
        """The ensemble and the combiner."""

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        ensemble, combiner = self._defaults(problem.deviance)
        held_out = problem.hold_out(self.validation_fraction, rng)
        if held_out.sum() < 2:
            raise InputError(f"the combiner needs 2 rows or more; validation_fraction gives it {held_out.sum()}")

        self.ensemble_ = clone(ensemble if self.ensemble is None else self.ensemble)
        seen, unseen = problem.subset(~held_out), problem.subset(held_out)
        self.ensemble_.set_params(random_state=draw_seed(rng)).fit(seen.inputs, seen.y, sample_weight=seen.weights)
        self.combiner_ = fit_members(
            make_pipeline(StandardScaler(), combiner) if self.combiner is None else self.combiner,
            replace(unseen, inputs=self._features(unseen.inputs)),
            np.ones((1, len(unseen)), dtype=int),
            None,
            rng,
        )

    def _judge_of_inputs(self) -> BaseEstimator | None:
        return None if self.ensemble is None else self.ensemble._judge_of_inputs()

    def _features(self, inputs: Inputs) -> Floats:
        return np.hstack([*self.ensemble_.predict_members(inputs), *[inputs] * self.passthrough])

    def _predict(self, inputs: Inputs) -> Floats:
        return self.combiner_.predict(self._features(inputs))[0]


class StackingRegressor(Regressor, _Stacking):
    """Fits an ensemble, and then a combiner of its members' predictions on rows that none of them saw.

    Parameters
    ----------
    ensemble : any ensemble of this package; by default `CrossValidationRegressor` with this ``error``.
    combiner : any scikit-learn regressor; by default ridge regression.
    validation_fraction : the share of rows kept for the combiner.
    passthrough : whether the combiner also sees the inputs.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> ensemble = ssp.meta.BaggingRegressor(ssp.meta.Network(max_steps=30))
    >>> model = ssp.meta.StackingRegressor(ensemble, random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    error: str | Deviance = "normal"

    def _defaults(self, deviance: Deviance) -> tuple[Ensemble, BaseEstimator]:
        return CrossValidationRegressor(error=deviance), RidgeCV(alphas=np.logspace(-3, 3, 13))


class StackingClassifier(Classifier, _Stacking):
    """As `StackingRegressor`. The default combiner is logistic regression.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> ensemble = ssp.meta.BaggingClassifier(ssp.meta.Network(max_steps=30))
    >>> model = ssp.meta.StackingClassifier(ensemble, random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """

    def _defaults(self, deviance: Deviance) -> tuple[Ensemble, BaseEstimator]:
        return CrossValidationClassifier(error=deviance), LogisticRegression(max_iter=1000)
