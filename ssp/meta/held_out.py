"""Estimates of an ensemble's error from the rows that its members did not see."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ssp.meta.base import Inputs, Problem, take_rows
from ssp.meta.checks import Floats
from ssp.meta.members import Criterion, Members
from ssp.meta.opinion_pool import estimated_error

Rule = Callable[[Floats, Floats], Floats]  # from predictions and weights to the combined prediction
_MOST_ROWS = 10_000  # enough to judge an error within a few per cent, and cheap to predict again and again


def sample_rows(rows: Inputs, rng: np.random.RandomState) -> Inputs:
    return rows if len(rows) <= _MOST_ROWS else take_rows(rows, rng.permutation(len(rows))[:_MOST_ROWS])


def _in_proportion(weights: Floats) -> np.ndarray:
    """As many row numbers as there are weights, each about as often as its weight says."""
    return np.searchsorted(weights.cumsum(), (np.arange(len(weights)) + 0.5) * weights.sum() / max(len(weights), 1))


class HeldOut(ABC):
    """The rows that some member missed, followed by any unlabelled inputs.

    Each method takes the members' predictions on ``inputs``, end to end. With no unlabelled inputs, the ambiguity is
    measured on the labelled ones.
    """

    def __init__(
        self,
        problem: Problem,
        counts: np.ndarray,
        rule: Rule,
        rng: np.random.RandomState,
        unlabelled: Inputs | None = None,
    ) -> None:
        rows = sample_rows(np.flatnonzero(~counts.all(axis=0)), rng)
        self.deviance = problem.deviance
        self.margin = problem.margin
        self.rule = rule
        self.targets = problem.targets[rows]
        self.missed = counts[:, rows] == 0
        self.row_weights = problem.weights[rows]
        self.inputs = [take_rows(problem.inputs, rows)]
        self.labelled = slice(len(rows))
        self.for_ambiguity: np.ndarray | slice = _in_proportion(self.row_weights)
        if unlabelled is not None:
            self.inputs.append(sample_rows(unlabelled, rng))
            self.for_ambiguity = slice(len(rows), None)

    @abstractmethod
    def ensemble_error(self, predictions: Floats, weights: Floats | None = None) -> float: ...

    def predictions(self, members: Members) -> Floats:
        return np.concatenate([members.predict(part) for part in self.inputs], axis=1)

    def criterion(self) -> Criterion | None:
        return Criterion(self.inputs, self.ensemble_error) if len(self.targets) else None

    def member_errors(self, predictions: Floats) -> Floats:
        """Each member's mean error on the rows that it missed; NaN if there are none."""
        shares = self.missed * self.row_weights
        totals = (self.deviance.per_row(self.targets, predictions[:, self.labelled]) * shares).sum(axis=1)
        return totals / np.where(self.missed.any(axis=1), shares.sum(axis=1), np.nan)

    def ambiguity(self, predictions: Floats, weights: Floats | None = None) -> float:
        return float(self.deviance.ambiguity(predictions[:, self.for_ambiguity], weights).mean())


class OwnFold(HeldOut):
    """The members' errors on their own folds, less their ambiguity (§11.1)."""

    def ensemble_error(self, predictions: Floats, weights: Floats | None = None) -> float:
        return estimated_error(self.member_errors(predictions), self.ambiguity(predictions, weights), weights)


class OutOfBag(HeldOut):
    """Each row is predicted by the members that missed it (appendix H): by all, in a validation set."""

    def ensemble_error(self, predictions: Floats, weights: Floats | None = None) -> float:
        shares = self.missed * (1.0 if weights is None else weights[:, None])
        rows = np.flatnonzero(shares.any(axis=0))
        combined = self.rule(predictions.take(rows, axis=1), shares.take(rows, axis=1))
        # A vote can give the true class no share at all.
        combined = self.deviance.move_inside(combined, self.margin)
        return float(np.average(self.deviance.per_row(self.targets[rows], combined), weights=self.row_weights[rows]))
