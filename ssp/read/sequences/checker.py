"""The one judge of records, whatever their format."""

import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

from ssp.core.errors import InputError, InputWarning
from ssp.core.records import Protein
from ssp.core.wanted import other_length
from ssp.read.residues import GAPS_REMOVED, UNNAMED, SequenceError, check_header, check_id, clean_sequence, quoted

_REMEMBERED_IDS = 100_000
_REPEATS_LISTED = 10

# Assigns states to the placed chains of a structure, given with its file's name.
type Observer = Callable[[list[Any], str], None]


def warn(message: str) -> None:
    # warnings.warn would remember every message, and a huge file can have millions.
    warnings.warn_explicit(message, InputWarning, __file__, 0, __name__)


class Checker:
    """What one pass over some files has to remember from record to record.

    Attributes
    ----------
    name, aligned
        The file that is being read, and whether it is an alignment.
    warnings
        How many there have been, which a ``quiet`` checker only counts.
    length, observe
        The length that every protein must have, if any, and what is done with a structure's chains.
    """

    def __init__(
        self, skip_invalid: bool, quiet: bool = False, length: int = 0, observe: Observer | None = None
    ) -> None:
        self.length, self.observe = length, observe
        self.warnings = 0
        self._quiet = quiet
        self.name = ""
        self.aligned = False
        self._skip_invalid = skip_invalid
        self._noticed: Counter[str] = Counter()
        self._seen_ids: set[int] = set()
        self._last_fault = "there is no input"

    def accept(self, line: int, identifier: str, description: str, text: str, first_line: int) -> Protein | None:
        """The protein of the record on ``line``, or None if it is skipped. ``text`` begins on ``first_line``."""
        identifier = identifier or UNNAMED
        try:
            check_id(identifier)
            check_header(f"{identifier} {description}" if description else identifier, text)
            sequence, had_gaps = clean_sequence(text, self.aligned)
        except SequenceError as error:
            self.refuse(first_line + error.line - 1 if error.line else line, identifier, str(error))
            return None
        if self.length and len(sequence) != self.length:
            self.refuse(line, identifier, other_length(len(sequence), self.length))
            return None
        if had_gaps:
            self.notice("gaps", line, identifier, f"here and in any later record, {GAPS_REMOVED}")
        if (key := hash(identifier)) in self._seen_ids:
            self.notice("repeated id", line, identifier, "the id was used before; both are kept", _REPEATS_LISTED)
        elif len(self._seen_ids) < _REMEMBERED_IDS:
            self._seen_ids.add(key)
        if not description.isprintable():  # it will stand in tables and on terminals
            description = " ".join("".join(each if each.isprintable() else " " for each in description).split())
        return Protein(identifier, sequence, description)

    def refuse(self, line: int, identifier: str, reason: str) -> None:
        """Stop at a bad record, or list it if such are skipped."""
        message = f"{self._place(line, identifier)}: {reason}"
        if not self._skip_invalid:
            raise InputError(message) from None
        self._last_fault = message
        self.warn(f"skipped {message}")

    def notice(self, kind: str, line: int, identifier: str, message: str, times: int = 1) -> None:
        """Warn of the first ``times`` records of a kind."""
        self._noticed[kind] += 1
        if self._noticed[kind] <= times:
            self.warn(f"{self._place(line, identifier)}: {message}")

    def warn(self, message: str) -> None:
        self.warnings += 1
        if not self._quiet:
            warn(message)

    def finish(self) -> None:
        if not self._seen_ids:
            raise InputError(f"no record is valid; {self._last_fault}")
        if (unlisted := self._noticed["repeated id"] - _REPEATS_LISTED) > 0:
            self.warn(f"{unlisted:,} more records repeat an earlier id")

    def _place(self, line: int, identifier: str) -> str:
        if line:
            return f"{self.name}, line {line}, record {quoted(identifier or UNNAMED)}"
        return self.name if identifier in ("", UNNAMED) else f"{self.name}, record {quoted(identifier)}"
