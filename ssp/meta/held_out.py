"""Estimates of an ensemble's error from the rows that its members did not see."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ssp.meta.base import Problem
from ssp.meta.checks import Floats
from ssp.meta.members import Criterion
from ssp.meta.opinion_pool import estimated_error

Rule = Callable[[Floats, Floats], Floats]  # from predictions and weights to the combined prediction
_MOST_ROWS = 10_000  # enough to judge an error within a few per cent, and cheap to predict again and again


def sample_rows(rows: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    return rows if len(rows) <= _MOST_ROWS else rng.permutation(rows)[:_MOST_ROWS]


class HeldOut(ABC):
    """The rows that some member missed, followed by any unlabelled inputs.

    Each method takes the members' predictions on ``inputs``. With no unlabelled inputs, the ambiguity is
    measured on the labelled ones.
    """

    def __init__(
        self,
        problem: Problem,
        counts: np.ndarray,
        rule: Rule,
        rng: np.random.RandomState,
        unlabelled: Floats | None = None,
    ) -> None:
        rows = sample_rows(np.flatnonzero(~counts.all(axis=0)), rng)
        self.deviance = problem.deviance
        self.margin = problem.margin
        self.rule = rule
        self.targets = problem.targets[rows]
        self.missed = counts[:, rows] == 0
        self.inputs = problem.inputs[rows]
        self.labelled = self.for_ambiguity = slice(len(rows))
        if unlabelled is not None:
            self.inputs = np.concatenate([self.inputs, sample_rows(unlabelled, rng)])
            self.for_ambiguity = slice(len(rows), None)

    @abstractmethod
    def ensemble_error(self, predictions: Floats, weights: Floats | None = None) -> float: ...

    def criterion(self) -> Criterion | None:
        return Criterion(self.inputs, self.ensemble_error) if len(self.targets) else None

    def member_errors(self, predictions: Floats) -> Floats:
        """Each member's mean error on the rows that it missed; NaN if there are none."""
        totals = (self.deviance.per_row(self.targets, predictions[:, self.labelled]) * self.missed).sum(axis=1)
        return totals / np.where(self.missed.any(axis=1), self.missed.sum(axis=1), np.nan)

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
        return float(self.deviance.per_row(self.targets[rows], combined).mean())
