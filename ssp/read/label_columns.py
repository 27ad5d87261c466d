"""One column of a labelled table: which target it holds, and its labels under the table's masks."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssp.core.alphabet import encode
from ssp.core.cell_text import IMPORT_AS_TEXT, UNKNOWN, lists_numbers, own_mask, parse_letters
from ssp.core.errors import InputError, InputWarning
from ssp.core.known_targets import ANGLE_MARK, DISORDER, MEMBRANE, known_target
from ssp.core.records import Labels
from ssp.core.targets import Angles, Numbers, States, Target
from ssp.read.table import Row
from ssp.write.cells import without_mark

_SPREADSHEET_DIGITS = 15


@dataclass
class LabelColumn:
    """The cells under ``column`` in ``rows``, whose sequences have these ``lengths``."""

    rows: Sequence[Row]
    lengths: Sequence[int]
    column: str

    def read(self, target: Target) -> list[Labels]:
        """The labels of each row, in this target's letters or bins."""
        labels = []
        for row, cell, mask in self._cells(masked=target.uses_mask):
            with row.located():
                labels.append(Labels(target, *target.read_cell(cell, mask)))
        if not isinstance(labels[0].values, str):
            try:
                target.check_column(np.concatenate([each.known for each in labels]))
            except InputError as error:
                raise InputError(f"{self._file}: {error}") from None
        return labels

    def read_by_name(self, name: str) -> list[Labels]:
        """As the target that is known by this name, or else with letters or bins that come from the column itself."""
        known = known_target(self.column if self.column.endswith(ANGLE_MARK) else name)
        if known is not None and self._holds(known, name):
            return self.read(known)
        if not self._has_numbers:
            return self.read(self._own_states(name))
        labels = self.read(Numbers(name, edges=(), centres=()))
        try:
            target = Numbers.fitted(name, np.concatenate([each.known for each in labels]))
        except InputError as error:
            raise InputError(f"{self._file}: {error}") from None
        return [Labels(target, each.values, each.mask) for each in labels]

    def _holds(self, known: Target, name: str) -> bool:
        """Users have columns of their own with common names: ``membrane`` in other letters, ``rsa`` in letters."""
        if isinstance(known, States) and known in (DISORDER, MEMBRANE):
            try:
                return self._letters <= {*known.letters, UNKNOWN}
            except InputError:
                return False
        if type(known) in (Numbers, Angles) and ANGLE_MARK not in (name + self.column).lower():
            return self._has_numbers or all(length == 1 or not cell.strip() for length, cell in self._texts())
        return True

    def _own_states(self, name: str) -> States:
        letters = self._letters
        if UNKNOWN in letters and len(letters) > 2 and not self._mask_column:
            letters = letters - {UNKNOWN}
            message = f"{self._file}: '-' in {name} is read as unknown; to make it a label, add a mask column of 1s"
            warnings.warn(message, InputWarning, stacklevel=2)
        if not letters:
            raise InputError(f"{self._file}: every residue is masked in {name}")
        return States(name, "".join(sorted(letters)))

    @property
    def _file(self) -> str:
        return self.rows[0].file

    @cached_property
    def _has_numbers(self) -> bool:
        return any(lists_numbers(cell, length) for length, cell in self._texts())

    @cached_property
    def _letters(self) -> set[str]:
        """The visible characters at the residues that count."""
        seen = np.zeros(128, bool)
        for row, cell, mask in self._cells(masked=True):
            if cell.strip():
                with row.located():
                    text = parse_letters(cell, len(mask), self.column)
                seen[np.frombuffer(text.encode(), np.uint8)[encode(mask, "01") == 1]] = True
        return {chr(code) for code in range(ord("!"), ord("~") + 1) if seen[code]}

    def _texts(self) -> Iterator[tuple[int, str]]:
        for row, length in zip(self.rows, self.lengths, strict=True):
            cell = row.cells[self.column]
            yield length, cell if len(cell) == length else without_mark(cell)

    def _cells(self, masked: bool) -> Iterator[tuple[Row, str, str]]:
        masks = self._masks if masked and self._mask_column else ("1" * length for length in self.lengths)
        return zip(self.rows, (cell for _, cell in self._texts()), masks, strict=True)

    @cached_property
    def _mask_column(self) -> str:
        filled = (name for name in (own_mask(self.column), "mask") if any(row.text(name) for row in self.rows))
        return next(filled, "")

    @cached_property
    def _masks(self) -> list[str]:
        masks = [self._read_mask(row, length) for row, length in zip(self.rows, self.lengths, strict=True)]
        # A spreadsheet that takes a mask for a number keeps 15 digits, and can write zeros for the rest.
        long_masks = [mask for mask in masks if len(mask) > 2 * _SPREADSHEET_DIGITS]
        if len(long_masks) > 1 and max(mask.rfind("1") for mask in long_masks) == _SPREADSHEET_DIGITS - 1:
            raise InputError(
                f"{self._file}: every mask is 0 after its first {_SPREADSHEET_DIGITS} digits, "
                f"as when a spreadsheet rounds it; {IMPORT_AS_TEXT}"
            )
        return masks

    def _read_mask(self, row: Row, length: int) -> str:
        if not row.text(self._mask_column):
            if row.text(self.column):
                raise row.error("its mask is empty, but other rows have one")
            return "0" * length
        with row.located():
            mask = parse_letters(row.cells[self._mask_column], length, self._mask_column)
        if stray := mask.lstrip("01"):
            raise row.error(f"the mask holds {stray[0]!r}; it takes 1 for a scored residue and 0 for another")
        return mask
