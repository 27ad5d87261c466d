"""Refusals of bad settings and arrays, worded once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssp.core.errors import InputError

Floats = NDArray[np.float64]


def choose[Option](setting: str, name: Any, options: Mapping[str, Option]) -> Option:
    if not isinstance(name, str) or name not in options:
        raise InputError(f"{setting} must be one of {', '.join(map(repr, options))}; got {name!r}")
    return options[name]


def finite(name: str, values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=float)
    if array.size == 0:
        raise InputError(f"{name} are empty")
    if not np.isfinite(array).all():
        raise InputError(f"{name} contain NaN or infinity")
    return array


def distributions(name: str, values: ArrayLike) -> Floats:
    array = finite(name, values)
    if (array < 0).any() or not np.allclose(array.sum(axis=-1), 1, atol=1e-3):
        raise InputError(f"{name} must be probabilities that sum to 1 over the last axis (one-hot for labels)")
    return array


def member_weights(weights: ArrayLike | None, predictions: np.ndarray) -> Floats:
    """Weights that sum to 1 over the members: one per member, or one per member and row."""
    array = np.ones(len(predictions)) if weights is None else finite("weights", weights)
    if array.ndim == 0 or array.shape != predictions.shape[: array.ndim]:
        raise InputError(f"weights of shape {array.shape} do not fit predictions of shape {predictions.shape}")
    if (array < 0).any() or (array.sum(axis=0) == 0).any():
        raise InputError("weights must not be negative, nor all zero")
    return array / array.sum(axis=0)


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    weights = np.ones(n_rows) if sample_weight is None else finite("sample_weight's values", sample_weight)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight needs one number for each of the {n_rows} rows; got shape {weights.shape}")
    if (weights < 0).any() or not weights.any():
        raise InputError("sample_weight must not be negative, nor all zero")
    return weights


def target_draws(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """The targets with a leading axis of draws, which is added if there is one target per input."""
    if targets.shape == predictions.shape[1:]:
        return targets[None]
    if targets.shape[1:] != predictions.shape[1:]:
        raise InputError(
            f"targets of shape {targets.shape} do not fit predictions of shape {predictions.shape}, "
            "whose first axis runs over the predictors"
        )
    return targets
