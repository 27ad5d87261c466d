"""Knowing things by their content."""

import json
from typing import Any

import numpy as np
from xxhash import xxh3_64


def digest(*parts: Any) -> str:
    """Sixteen hex digits for any nest of arrays and JSON's values. It guards against accidents, not forgery."""
    return xxh3_64(json.dumps(parts, sort_keys=True, default=_array_digest).encode()).hexdigest()


def _array_digest(array: np.ndarray) -> list[Any]:
    return [array.dtype.str, array.shape, xxh3_64(np.ascontiguousarray(array).data).hexdigest()]
