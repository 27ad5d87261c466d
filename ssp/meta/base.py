"""What all estimators share: scikit-learn's conventions, and the two kinds of target."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import (
    Tags,
    _safe_indexing,
    check_consistent_length,
    check_random_state,
    check_scalar,
    gen_batches,
    get_tags,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ssp.core.errors import InputError
from ssp.meta.checks import Floats, row_weights
from ssp.meta.deviances import Deviance, as_deviance

Seed = int | np.random.RandomState | None
# Finite numbers of shape (rows, features); or, for members that judge their own inputs, any array or data frame.
type Inputs = Any

MAX_CLASSES = 1000  # memory grows as members × rows × classes
_ROWS_PER_PASS = 2048  # bounds the memory that members × rows × units take


def draw_seed(rng: np.random.RandomState) -> int:
    return rng.randint(np.iinfo(np.int32).max)


def take_rows(inputs: Inputs, rows: np.ndarray | slice) -> Inputs:
    return inputs[rows] if isinstance(inputs, np.ndarray) else _safe_indexing(inputs, rows)


def in_passes(predict: Callable[[Inputs], Floats], inputs: Inputs, axis: int = 0) -> Floats:
    """``axis`` is that of the rows in the result."""
    return np.concatenate([predict(take_rows(inputs, rows)) for rows in gen_batches(len(inputs), _ROWS_PER_PASS)], axis)


@dataclass_transform(kw_only_default=True, eq_default=False)
class Parameters(BaseEstimator):
    """A subclass's annotated attributes are its parameters: the constructor is written from them."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclass(cls, kw_only=True, eq=False, repr=False)


@dataclass(frozen=True)
class Problem:
    """Checked training data. Classification is regression on one-hot targets, under another error."""

    inputs: Inputs
    targets: Floats  # (rows, outputs or classes)
    deviance: Deviance
    y: np.ndarray  # the targets as the user gave them
    weights: Floats  # each row's, above 0
    labels: NDArray[np.intp] | None = None  # class numbers, if this is classification

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def sample_weight(self) -> Floats | None:
        """The weights to hand to another estimator, which need not take any if all are 1."""
        return None if (self.weights == 1).all() else self.weights

    @property
    def margin(self) -> float:
        """A distance from the edge of the domain that is negligible beside the targets."""
        return 1e-6 * (float(np.abs(self.targets).mean()) or 1.0)

    @property
    def best_constant(self) -> Floats:
        return self.deviance.move_inside(self.deviance.average_target(self.targets), self.margin)

    def subset(self, rows: np.ndarray) -> Problem:
        labels = None if self.labels is None else self.labels[rows]
        return Problem(
            take_rows(self.inputs, rows), self.targets[rows], self.deviance, self.y[rows], self.weights[rows], labels
        )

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

    def fit(self, X: ArrayLike, y: ArrayLike, *, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from inputs of shape (rows, features), which need no scaling. A row of weight 0 is left out."""
        self._fit(self._problem(X, y, sample_weight), check_random_state(self.random_state))
        return self

    @abstractmethod
    def _problem(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Problem: ...

    @abstractmethod
    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None: ...

    @abstractmethod
    def _predict(self, inputs: Inputs) -> Floats:
        """Shape (rows, outputs or classes)."""

    def _inputs(self, X: ArrayLike) -> Inputs:
        check_is_fitted(self)
        return self._checked_inputs(X)

    def _judge_of_inputs(self) -> BaseEstimator | None:
        """The member that decides for itself about NaN and text, if it is not one of ours."""
        return None

    def _checked_inputs(self, X: ArrayLike, reset: bool = False) -> Inputs:
        checks: dict[str, Any] = {"dtype": np.float64}
        if self._judge_of_inputs() is not None:
            # A data frame stays one, since members pick its columns by name and type.
            dtype = np.float64 if hasattr(X, "columns") or np.asarray(X).dtype.kind in "biufc" else object
            checks = {"skip_check_array": hasattr(X, "columns"), "dtype": dtype, "ensure_all_finite": False}
        return validate_data(self, X, reset=reset, ensure_min_samples=2 if reset else 1, **checks)

    def _weighted_rows(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, multi_output: bool
    ) -> tuple[Inputs, np.ndarray, Floats]:
        """The checked inputs, targets and weights of the rows that count."""
        targets = validate_data(self, y=y, multi_output=multi_output)
        inputs = self._checked_inputs(X, reset=True)
        check_consistent_length(inputs, targets)
        weights = row_weights(sample_weight, len(targets))
        if weights.all():
            return inputs, targets, weights
        rows = np.flatnonzero(weights)
        return take_rows(inputs, rows), targets[rows], weights[rows]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if (judge := self._judge_of_inputs()) is not None:
            tags.input_tags.allow_nan = get_tags(judge).input_tags.allow_nan
        return tags


class Regressor(RegressorMixin, Estimator):
    def predict(self, X: ArrayLike) -> Floats:
        """Shape (rows,) or (rows, outputs), as the targets had."""
        return in_passes(self._predict, self._inputs(X)).reshape(-1, *self._target_shape)

    def _problem(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Problem:
        inputs, values, weights = self._weighted_rows(X, y, sample_weight, multi_output=True)
        # A method that is tied to squared error has no such parameter.
        deviance = as_deviance(getattr(self, "error", "normal"))
        values = deviance.check_targets(values)
        self._target_shape = values.shape[1:]
        return Problem(inputs, values.reshape(len(values), -1), deviance, values, weights)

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

    def _problem(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Problem:
        inputs, names, weights = self._weighted_rows(X, y, sample_weight, multi_output=False)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"y has only one class, {self.classes_[0]}; at least two are needed")
        if len(self.classes_) > MAX_CLASSES:
            raise InputError(
                f"y has {len(self.classes_):,} classes, past the limit of {MAX_CLASSES:,}; "
                "if its values are quantities, use a regressor"
            )
        deviance = as_deviance(self.error)
        one_hot = deviance.check_targets(labels[:, None] == np.arange(len(self.classes_)))
        return Problem(inputs, one_hot, deviance, names, weights, labels)
