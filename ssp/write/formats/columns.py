"""Lays out a line of text per residue without a Python loop.

A field is a byte array of shape (residues, width). NUL bytes pad it, and vanish when fields are joined.
"""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Field: TypeAlias = NDArray[np.uint8]


def _table(texts: Sequence[str]) -> Field:
    return np.array(texts, dtype="S").view(np.uint8).reshape(len(texts), -1)


def letters(text: str) -> Field:
    return np.frombuffer(text.encode("ascii"), np.uint8)[:, None]


def choices(codes: NDArray[np.integer], texts: Sequence[str]) -> Field:
    """The text that each code stands for."""
    return _table(texts)[codes]


@cache
def _counting(count: int, width: int) -> Field:
    return _table([f"{position:{width}}" for position in range(1, count + 1)])


def positions(count: int, width: int = 1) -> Field:
    """1 to ``count``, right-aligned in at least ``width`` columns."""
    return _counting(1 << count.bit_length(), width)[:count]


def decimals(values: NDArray[np.floating], places: int, before: str = "") -> Field:
    """Numbers from 0 to under 10, one or several per residue, each preceded by ``before``."""
    scaled = np.rint(values.astype(np.float64) * 10**places).astype(np.intp)
    return _every_decimal(places, before).take(scaled, axis=0, mode="clip").reshape(len(values), -1)


@cache
def _every_decimal(places: int, before: str) -> Field:
    digits = np.indices([10] * (1 + places), np.uint8).reshape(1 + places, -1).T + ord("0")
    return _side_by_side(before, digits[:, :1], ".", digits[:, 1:])


def join(*fields: Field | str) -> str:
    """The fields side by side, residue after residue. A string is the same for every residue."""
    return _side_by_side(*fields).tobytes().replace(b"\0", b"").decode()


def _side_by_side(*fields: Field | str) -> Field:
    count = next(len(field) for field in fields if not isinstance(field, str))
    arrays = [letters(field).T.repeat(count, 0) if isinstance(field, str) else field for field in fields]
    return np.ascontiguousarray(np.concatenate(arrays, axis=1))
