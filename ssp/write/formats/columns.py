"""Lays out a line of text per residue without a Python loop.

A field is a byte array of shape (residues, width). NUL bytes pad it, and vanish when fields are joined.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

type Field = NDArray[np.uint8]

# Numbers are looked up in a table, and only those of more digits are formatted one by one.
_TABLED_DIGITS = 5


def spelled(texts: Sequence[str]) -> Field:
    return np.array(texts, dtype="S").view(np.uint8).reshape(len(texts), -1)


def letters(text: str) -> Field:
    return np.frombuffer(text.encode("ascii"), np.uint8)[:, None]


class Spelling:
    """A text for each letter."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._table = spelled([texts.get(chr(code), "") for code in range(128)])

    def __call__(self, text: str) -> Field:
        return self._table.take(letters(text)[:, 0], axis=0)


@lru_cache(64)
def _counting(count: int, width: int, start: int) -> Field:
    return spelled([f"{position:{width}}" for position in range(start, start + count)])


def positions(count: int, width: int = 1, start: int = 1) -> Field:
    """So many numbers from ``start``, right-aligned in at least ``width`` columns."""
    return _counting(1 << count.bit_length(), width, start)[:count]


def decimals(values: NDArray[np.floating], places: int, before: str = "") -> Field:
    """Numbers, one or several per residue, each preceded by ``before``.

    Examples
    --------
    >>> join(decimals(np.float32([-63.5, 0.04, 12345.6]), places=1, before=" "))
    ' -63.5 0.0 12345.6'
    """
    scaled = np.rint(np.multiply(values, 10.0**places, dtype=np.float64))
    low, high = scaled.item(scaled.argmin()), scaled.item(scaled.argmax())  # on a peptide, far quicker than min and max
    if (peak := max(high, -low)) < 10**_TABLED_DIGITS:
        table = _every_decimal(len(str(int(peak))), places, before, signed=low < 0)
        texts = table.take(scaled.astype(np.intp), axis=0)
    else:
        texts = spelled([f"{before}{value:z.{places}f}" for value in values.ravel().tolist()])
    return texts.reshape(len(values), -1)


@cache
def _every_decimal(digits: int, places: int, before: str, signed: bool) -> Field:
    """Row n spells n / 10**places, for every n of so many digits. Negative rows count from the end, as indices do."""
    figures = np.indices([10] * digits, np.uint8).reshape(digits, -1).T
    figures = np.pad(figures, [(0, 0), (max(0, places + 1 - digits), 0)])
    units = figures.shape[1] - places - 1
    leading = np.where(figures[:, :units].cumsum(axis=1) > 0, figures[:, :units] + ord("0"), 0)
    text = figures[:, units:] + ord("0")
    unsigned = _side_by_side(leading, text[:, :1], ".", text[:, 1:])
    if not signed:
        return _side_by_side(before, unsigned)
    return np.vstack([_side_by_side(f"{before}\0", unsigned), _side_by_side(f"{before}-", unsigned[:0:-1])])


def listed(values: NDArray[np.floating], places: int, separator: str = ",") -> str:
    """A number per residue, on one line."""
    return _text(decimals(values, places, before=separator))[1:]


def join(*fields: Field | str) -> str:
    """The fields side by side, residue after residue. A string is the same for every residue."""
    return _text(_side_by_side(*fields))


def _text(field: Field) -> str:
    return field.tobytes().replace(b"\0", b"").decode()


@cache
def _constant(text: str) -> Field:
    return letters(text).T


def _side_by_side(*fields: Field | str) -> Field:
    count = next(len(field) for field in fields if not isinstance(field, str))
    arrays = [_constant(field).repeat(count, 0) if isinstance(field, str) else field for field in fields]
    return np.ascontiguousarray(np.concatenate(arrays, axis=1))
