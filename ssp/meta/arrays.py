"""Lets one formula serve NumPy arrays, torch tensors, and arrays that name a ``namespace`` of their own."""

import sys
from typing import Any

import numpy as np

# A NumPy array or a torch tensor. The two share no type that a checker can use.
type Array = Any

# A tuple, since torch.compile cannot trace a union of types.
_NOT_TENSORS = (np.ndarray, np.generic, float, int)


def namespace(array: Array) -> Any:
    """The module whose functions apply to ``array``. Never imports torch: a tensor proves it is loaded."""
    if isinstance(array, _NOT_TENSORS):
        return np
    return array.namespace if hasattr(array, "namespace") else sys.modules["torch"]


def logsumexp(values: Array, axis: int = -1) -> Array:
    """``log Σ exp`` over an axis, which is kept with length 1."""
    xp = namespace(values)
    peak = xp.amax(values, axis=axis, keepdims=True)
    return peak + xp.log(xp.sum(xp.exp(values - peak), axis=axis, keepdims=True))


def log_softmax(logits: Array, axis: int = -1) -> Array:
    """Log-probabilities over an axis (2.1)."""
    return logits - logsumexp(logits, axis)


def softmax(logits: Array) -> Array:
    """Probabilities over the last axis (2.1)."""
    if namespace(logits) is not np:
        return logits.softmax(-1)
    weights = logits - logits.max(axis=-1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def rectified(values: Array) -> Array:
    """``max(values, 0)``. In torch, ``relu`` has a far quicker gradient than ``clip``."""
    return np.maximum(values, 0) if namespace(values) is np else values.relu()
