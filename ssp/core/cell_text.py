"""How a table's cell spells one letter, or one number, for each residue."""

import re

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import decode, encode
from ssp.core.errors import InputError

UNKNOWN = "-"
IMPORT_AS_TEXT = "import the column as text, from the original file"

_SPREADSHEET_DAMAGE = re.compile(r"[0-9][.,0-9]*[eE]\+[0-9]+|[01]+[.,]0+|#[A-Z]+[?!]|Err:[0-9]+|inf")
_LIST_SEPARATOR = re.compile(r"\s*,\s*|\s+")
_UNKNOWN_NUMBERS = {"", UNKNOWN, "na", "n/a", "null", "none"}
_LARGEST = float(np.finfo(np.float32).max)


def own_mask(column: str) -> str:
    """The column that takes the place of ``mask`` for one column of letters."""
    return f"{column}_mask"


def mask_of(mask: str, unknown: NDArray[np.bool_]) -> str:
    """``mask``, with a 0 wherever a label is unknown."""
    return decode(encode(mask, "01") & ~unknown, "01")


def parse_letters(cell: str, length: int, column: str) -> str:
    """One ASCII character for each residue. Any other becomes a space."""
    text = cell.strip()
    if len(text) != length or column.endswith("mask"):
        _refuse_spreadsheet_damage(text, column)
    # Spaces at the ends can be DSSP's coil, and an apostrophe is how a spreadsheet marks text.
    for reading in (text, cell, text.removeprefix("'")):
        if len(reading) == length:
            return reading if reading.isascii() else "".join(each if each.isascii() else " " for each in reading)
    if len(listed := _listed_letters(text)) == length:
        return listed
    reason = f"the sequence has {length:,} residues, but {column} has {len(listed or text):,} characters"
    if text.isdigit() and len(text) < length and text[0] != "0":
        reason += f"; if a spreadsheet dropped leading zeros, {IMPORT_AS_TEXT}"
    raise InputError(reason)


def _refuse_spreadsheet_damage(text: str, column: str) -> None:
    if _SPREADSHEET_DAMAGE.fullmatch(text):
        raise InputError(f"a spreadsheet has turned its {column} into {text[:20]!r}; {IMPORT_AS_TEXT}")


def _listed_letters(text: str) -> str:
    """The letters of ``C H H``, ``[0, 1, 1]`` or ``0.0 1.0 1.0``; nothing if the text is no such list."""
    items = [item.removesuffix(".0") or UNKNOWN for item in _LIST_SEPARATOR.split(text.strip("[] "))]
    letters = "".join(items)
    return letters if len(letters) == len(items) and letters.isascii() else ""


def lists_numbers(cell: str, length: int) -> bool:
    """Whether a cell is a list of numbers, even of the wrong count, rather than a letter for each residue."""
    text = cell.strip()
    if length in (len(text), len(text.removeprefix("'"))) or not re.search("[0-9]", text):
        return False
    return 2 * max(text.count(","), text.count(" ")) >= length - 1


def parse_numbers(cell: str, length: int, column: str) -> NDArray[np.float32]:
    """One number for each residue, parted by commas or by spaces. An unknown one is NaN."""
    text = cell.strip().removeprefix("'").strip("[]")
    if not text:
        return np.full(length, np.nan, np.float32)
    if "," not in text:
        text = ",".join(text.split())
    if (count := text.count(",") + 1) != length:
        _refuse_spreadsheet_damage(text, column)
        raise InputError(f"the sequence has {length:,} residues, but {column} has {count:,} numbers")
    try:
        numbers = _as_json(text).reshape(length)
    except ValueError, TypeError:
        numbers = np.array([_number(item, position, column) for position, item in enumerate(text.split(","), 1)])
    if (huge := numbers[np.abs(numbers) > _LARGEST]).size:
        raise InputError(f"{column} holds {huge[0]:g}, which is past the limit of {_LARGEST:.1e}")
    return numbers.astype(np.float32)


def _as_json(text: str) -> NDArray[np.float64]:
    """Three times as fast as ``float``, for numbers in the usual spelling."""
    import orjson

    # Twice, since neighbouring gaps share a comma.
    filled = f",{text},".replace(",,", ",null,").replace(",,", ",null,")
    return np.array(orjson.loads(f"[{filled[1:-1]}]"), float)


def _number(item: str, position: int, column: str) -> float:
    try:
        return np.nan if item.strip().lower() in _UNKNOWN_NUMBERS else float(item)
    except ValueError:
        raise InputError(f"{item[:20]!r} at position {position} of {column} is not a number") from None


def format_numbers(numbers: NDArray[np.float32], mask: str) -> str:
    """Each with the fewest digits that read back as the same float32."""
    if "1" not in mask:
        return ""
    texts = np.asarray(numbers, np.float32).astype(str).tolist()
    return ",".join(text if scored == "1" else "" for text, scored in zip(texts, mask, strict=True))
