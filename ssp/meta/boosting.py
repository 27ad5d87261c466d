"""Ensembles in which each member concentrates on the mistakes of those before it (§7.1.5, §7.1.6)."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np
from sklearn.utils import Tags, check_scalar

from ssp.core.errors import InputError
from ssp.meta.base import Classifier, Inputs, Problem, Regressor
from ssp.meta.checks import Floats, choose
from ssp.meta.combination import linear_pool, vote_shares, weighted_median
from ssp.meta.deviances import Deviance
from ssp.meta.ensembles import Ensemble, combination_rule, resample
from ssp.meta.held_out import OutOfBag
from ssp.meta.members import Members, fit_members
from ssp.meta.networks import Network

Loss = Callable[[Floats], Floats]
_LOSSES: dict[str, Loss] = {
    "square": np.square,
    "linear": lambda r: r,
    "exponential": lambda r: 1 - np.exp(-r),
}


@dataclass(frozen=True)
class MembersInTurn:
    rounds: list[Members]

    def predict(self, inputs: Inputs) -> Floats:
        return np.concatenate([member.predict(inputs) for member in self.rounds])


class _Boosting(Ensemble):
    def _fit_round(self, problem: Problem, counts: np.ndarray, rng: np.random.RandomState) -> Members:
        """One member. A network stops by the rows that it was not given."""
        criterion = OutOfBag(problem, counts[None], linear_pool, rng).criterion()
        return fit_members(self.estimator, problem, counts[None], criterion, rng)


def _row_losses(problem: Problem, member: Members, loss: Loss) -> Floats:
    """Between 0 and 1. With several outputs, the residual is the norm."""
    residuals = np.linalg.norm(problem.targets - member.predict(problem.inputs)[0], axis=1)
    return loss(residuals / (residuals.max() or 1))


class BoostingStep(NamedTuple):
    mean_loss: float
    confidence: float
    probabilities: Floats


def adaboost_step(probabilities: Floats, losses: Floats) -> BoostingStep:
    """``L``, ``β = (1 − L) / L`` and the next probabilities of algorithm 2. Needs ``0 < L < 1``."""
    mean_loss = float(probabilities @ losses)
    confidence = (1 - mean_loss) / mean_loss
    raised = probabilities * confidence**losses
    return BoostingStep(mean_loss, confidence, raised / raised.sum())


class AdaBoostRegressor(Regressor, _Boosting):
    """Drucker's AdaBoost.R2: resampling by past losses, and a weighted median (algorithm 2).

    The run ends at a member whose mean loss reaches one half, which is dropped unless it is the first, or at
    a perfect member, which then decides alone.

    Parameters
    ----------
    estimator : a `Network` (the default), or any scikit-learn estimator.
    n_estimators : the most members.
    loss : "square", "linear" or "exponential", applied to residuals as a share of the largest.
    error : what networks minimise: a name in `ERRORS`, or a `Deviance`.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> network = ssp.meta.Network(max_steps=60)
    >>> model = ssp.meta.AdaBoostRegressor(network, n_estimators=2, random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    n_estimators: int = 7
    loss: str = "square"
    error: str | Deviance = "normal"

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        loss = choose("loss", self.loss, _LOSSES)
        probabilities = problem.weights / problem.weights.sum()
        members: list[Members] = []
        weights: list[float] = []
        for _ in range(self.n_estimators):
            emphasis = probabilities / problem.weights  # the member applies the rows' own weights
            member = self._fit_round(problem, resample(len(problem), rng, emphasis / emphasis.sum()), rng)
            losses = _row_losses(problem, member, loss)
            mean_loss = probabilities @ losses
            if not 0 < mean_loss < 0.5:
                if mean_loss == 0 or not members:
                    members, weights = [member], [1.0]
                break
            _, confidence, probabilities = adaboost_step(probabilities, losses)
            members.append(member)
            weights.append(np.log(confidence))
        self._assemble(problem, MembersInTurn(members), weights, weighted_median)


class _Arcing(_Boosting):
    n_estimators: int = 7
    combination: str = "linear"

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        rule = combination_rule(self.combination, problem)
        mistakes = np.zeros(len(problem))
        members = []
        for _ in range(self.n_estimators):
            emphasis = 1 + mistakes**4
            counts = resample(len(problem), rng, emphasis / emphasis.sum())
            member = self._fit_round(problem, counts, rng)
            members.append(member)
            if problem.labels is None:
                mistakes += _row_losses(problem, member, np.square)
            else:
                mistakes += member.predict(problem.inputs)[0].argmax(axis=1) != problem.labels
        self._assemble(problem, MembersInTurn(members), np.ones(len(members)), rule)


class ArcingClassifier(Classifier, _Arcing):
    """Breiman's Arcing-x4: a row misclassified by ``m`` members so far is drawn in proportion to ``1 + m⁴``.

    The combination is "vote", "linear" or "pool".

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> network = ssp.meta.Network(max_steps=60)
    >>> model = ssp.meta.ArcingClassifier(network, n_estimators=3, random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """

    combination: str = "vote"


class ArcingRegressor(Regressor, _Arcing):
    """As `ArcingClassifier`, with ``m`` the sum of AdaBoost's square losses so far.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> network = ssp.meta.Network(max_steps=60)
    >>> model = ssp.meta.ArcingRegressor(network, n_estimators=2, random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    error: str | Deviance = "normal"


class ThreeWayBoostingClassifier(Classifier, _Boosting):
    """Schapire's boosting: the majority of three members, for two classes (§7.1).

    The first trains on every row, the second on its mistakes and as many of its successes, and the third
    where those two disagree. With no mistakes or no disagreements, the first decides alone. Networks stop
    by a ``validation_fraction`` of their own rows.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.ThreeWayBoostingClassifier(ssp.meta.Network(max_steps=30), random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """

    validation_fraction: float = 0.2

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        if len(self.classes_) > 2:
            raise InputError(f"Only binary classification is supported; y has {len(self.classes_)} classes")

        first, first_says = self._fit_rows(problem, np.arange(len(problem)), rng)
        members = [first]
        wrong, right = (
            np.flatnonzero(first_says != problem.labels),
            np.flatnonzero(first_says == problem.labels),
        )
        if len(wrong):
            rows = np.concatenate([wrong, rng.permutation(right)[: len(wrong)]])
            second, second_says = self._fit_rows(problem, rows, rng)
            if len(disputed := np.flatnonzero(first_says != second_says)):
                members += [second, self._fit_rows(problem, disputed, rng)[0]]
        self._assemble(problem, MembersInTurn(members), np.ones(len(members)), vote_shares)

    def _fit_rows(self, problem: Problem, rows: np.ndarray, rng: np.random.RandomState) -> tuple[Members, np.ndarray]:
        """One member, and the class that it gives to every row of the problem."""
        part = problem.subset(rows)
        stops_early = self.estimator is None or isinstance(self.estimator, Network)
        member = self._fit_round(part, ~part.hold_out(self.validation_fraction if stops_early else 0, rng), rng)
        return member, member.predict(problem.inputs)[0].argmax(axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
