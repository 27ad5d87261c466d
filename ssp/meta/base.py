"""What all estimators share: scikit-learn's conventions, and the two kinds of target."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state, check_scalar, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ssp.core.errors import InputError
from ssp.meta.checks import Floats
from ssp.meta.deviances import Deviance, as_deviance

Seed = int | np.random.RandomState | None
_ROWS_PER_PASS = 2048  # bounds the memory that members × rows × units take


def draw_seed(rng: np.random.RandomState) -> int:
    return rng.randint(np.iinfo(np.int32).max)


def in_passes(predict: Callable[[Floats], Floats], inputs: Floats, axis: int = 0) -> Floats:
    """``axis`` is that of the rows in the result."""
    return np.concatenate([predict(inputs[rows]) for rows in gen_batches(len(inputs), _ROWS_PER_PASS)], axis)


@dataclass_transform(kw_only_default=True, eq_default=False)
class Parameters(BaseEstimator):
    """A subclass's annotated attributes are its parameters: the constructor is written from them."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclass(cls, kw_only=True, eq=False, repr=False)


@dataclass(frozen=True)
class Problem:
    """Checked training data. Classification is regression on one-hot targets, under another error."""

    inputs: Floats  # (rows, features)
    targets: Floats  # (rows, outputs or classes)
    deviance: Deviance
    y: np.ndarray  # the targets as the user gave them
    labels: NDArray[np.intp] | None = None  # class numbers, if this is classification

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def margin(self) -> float:
        """A distance from the edge of the domain that is negligible beside the targets."""
        return 1e-6 * (float(np.abs(self.targets).mean()) or 1.0)

    @property
    def best_constant(self) -> Floats:
        return self.deviance.move_inside(self.deviance.average_target(self.targets), self.margin)

    def subset(self, rows: np.ndarray) -> "Problem":
        labels = None if self.labels is None else self.labels[rows]
        return Problem(self.inputs[rows], self.targets[rows], self.deviance, self.y[rows], labels)

    def shuffled_by_class(self, rng: np.random.RandomState) -> NDArray[np.intp]:
        """Row numbers in random order, class after class, so that every n-th row is a stratified sample."""
        rows = rng.permutation(len(self))
        return rows if self.labels is None else rows[np.argsort(self.labels[rows], kind="stable")]

    def hold_out(self, fraction: float, rng: np.random.RandomState) -> NDArray[np.bool_]:
        """Mark a stratified fraction of the rows, rounded up. Every class keeps a row for training."""
        check_scalar(fraction, "validation_fraction", Real, min_val=0, max_val=1, include_boundaries="left")
        rows = self.shuffled_by_class(rng)
        is_spare = np.diff(np.zeros(len(self)) if self.labels is None else self.labels[rows], prepend=-1) == 0
        spare = rows[is_spare]
        count = min(int(np.ceil(fraction * len(self))), len(spare))
        held_out = np.zeros(len(self), dtype=bool)
        held_out[spare[((np.arange(count) + 0.5) * len(spare) / max(count, 1)).astype(int)]] = True
        return held_out


class Estimator(Parameters, ABC):
    """A method implements ``_fit`` and ``_predict``; `Regressor` or `Classifier` supplies the rest."""

    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from inputs of shape (rows, features), which need no scaling."""
        self._fit(self._problem(X, y), check_random_state(self.random_state))
        return self

    @abstractmethod
    def _problem(self, X: ArrayLike, y: ArrayLike) -> Problem: ...

    @abstractmethod
    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None: ...

    @abstractmethod
    def _predict(self, inputs: Floats) -> Floats:
        """Shape (rows, outputs or classes)."""

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._checked_inputs(X)

    def _checked_inputs(self, X: ArrayLike) -> Floats:
        return validate_data(self, X, dtype=np.float64, reset=False)


class Regressor(RegressorMixin, Estimator):
    def predict(self, X: ArrayLike) -> Floats:
        """Shape (rows,) or (rows, outputs), as the targets had."""
        return in_passes(self._predict, self._inputs(X)).reshape(-1, *self._target_shape)

    def _problem(self, X: ArrayLike, y: ArrayLike) -> Problem:
        inputs, values = validate_data(self, X, y, dtype=np.float64, multi_output=True, ensure_min_samples=2)
        # A method that is tied to squared error has no such parameter.
        deviance = as_deviance(getattr(self, "error", "normal"))
        values = deviance.check_targets(values)
        self._target_shape = values.shape[1:]
        return Problem(inputs, values.reshape(len(values), -1), deviance, values)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    error: str | Deviance = "kl"

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Shape (rows, classes), in the order of ``classes_``."""
        # Only Kullback-Leibler keeps outputs on the simplex by itself.
        scores = in_passes(self._predict, self._inputs(X)).clip(min=np.finfo(float).tiny)
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _problem(self, X: ArrayLike, y: ArrayLike) -> Problem:
        inputs, names = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"y has only one class, {self.classes_[0]}; at least two are needed")
        deviance = as_deviance(self.error)
        one_hot = deviance.check_targets(labels[:, None] == np.arange(len(self.classes_)))
        return Problem(inputs, one_hot, deviance, names, labels)
