"""Reading alignments whose first sequence is the query. docs/alignments.md gives the rules."""

import re
import warnings
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from string import ascii_letters, ascii_lowercase
from typing import Any

import numpy as np

from ssp.core.alignment import GAP, Alignment, Row
from ssp.core.errors import InputError, InputWarning
from ssp.read.alignment_records import COLABFOLD_QUERY, Records, split_alignments
from ssp.read.preview import Previewed, is_read_once
from ssp.read.proteins import members, parts_of
from ssp.read.residues import SequenceError, check_id, check_sequence, quoted
from ssp.read.sequences.checker import warn
from ssp.storage.files import PathLike, display_name, open_text, plain_suffix

_ANNOTATION = re.compile(r"(ss|sa|aa)_(pred|conf|dssp|cons)(\s|$)")
_CONSENSUS = re.compile(r"(\S*[_-])?consensus(/\d+-\d+)?(\s|$)", re.IGNORECASE)
_COLABFOLD_COMPLEX = re.compile(r"#\d+(,\d+)+\s|101\t102\b")
_LEGAL = f"{ascii_letters}-.".encode()
_NO_MATCH_COLUMN = f"{ascii_lowercase}.".encode()
_FINAL_STOP = re.compile(r"\*(?=[*.-]*$)")
_OTHER_GAPS = str.maketrans("~_", "..")
_LOWER_CASE_BIT = 0x20


def read_alignments(path: PathLike, *, skip_invalid: bool = False, all_columns: bool = False) -> list[Alignment]:
    r"""Every alignment in a file, for :func:`ssp.predict_alignments`.

    Parameters
    ----------
    path
        A3M, aligned FASTA, Stockholm or Clustal, compressed or not. ``-`` is standard input.
    skip_invalid
        Go on past a bad homologue, with an ``InputWarning`` for each.
    all_columns
        Keep the columns in which the query has a gap, as :func:`ssp.predict_rows` wants. Otherwise they are insertions.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("two.a3m").write_text(">first\nMKELAE\n>hit\nMRELAD\n\0>second\nGSKIKV\n")
    >>> [alignment.query.id for alignment in read_alignments("two.a3m")]
    ['first', 'second']
    """
    name = display_name(path)
    with open_text(path) as stream:
        found = split_alignments(Previewed(stream, name), name)
    tops = [*(line for each in found for line in each.comments), *(each.rows[0].header for each in found if each.rows)]
    if any(map(_COLABFOLD_COMPLEX.match, tops)):
        raise InputError(f"{name}: this alignment joins several chains; give each an alignment of its own")
    if not is_read_once(path):
        _name_after_file(found, name)
    return [_Builder(name, skip_invalid, each).build(plain_suffix(path) == ".a3m", all_columns) for each in found]


def read_alignment(path: PathLike, *, skip_invalid: bool = False) -> Alignment:
    r"""The one alignment in a file. The parameters are those of :func:`ssp.read_alignments`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("query.a3m").write_text(">101\nMKELAE\n>hit\nMRvvEL-D\n")
    >>> ssp.read_alignment("query.a3m").query
    Protein(id='query', sequence='MKELAE')
    """
    first, *others = read_alignments(path, skip_invalid=skip_invalid)
    if others:
        raise InputError(f"{display_name(path)}: it holds {1 + len(others):,} alignments; use ssp.read_alignments")
    return first


def check_alignments(paths: Iterable[PathLike], *, skip_invalid: bool = False) -> None:
    """Raise now, without warnings, what :func:`read_alignments` would raise later. Pipes are left alone."""
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        for path in paths:
            if not is_read_once(path):
                read_alignments(path, skip_invalid=skip_invalid)


def as_alignment(rows: Alignment | Iterable[Any], all_columns: bool = False) -> Alignment:
    """Aligned strings or SeqRecords, or a mapping of ids to them, under the rules of a file."""
    if isinstance(rows, Alignment):
        return rows
    records = Records()
    for number, row in enumerate(members(rows, reader="ssp.read_alignment"), start=1):
        identifier, text, description = parts_of(row)
        records.add(number, f"{identifier} {description}".rstrip(), text)
    return _Builder("the alignment", False, records).build(named_a3m=False, all_columns=all_columns)


def _name_after_file(alignments: list[Records], name: str) -> None:
    """ColabFold calls every query 101, and any others in the same job 102 and so on."""
    suffix = plain_suffix(name)
    file = Path(name).name
    stem = "_".join((file[: file.lower().rindex(suffix)] if suffix else file).split())
    for records in alignments:
        if records.rows and COLABFOLD_QUERY.fullmatch((query := records.rows[0]).header):
            records.rows[0] = Row(stem if len(alignments) == 1 else f"{stem}_{query.header}", query.text)


class _Builder:
    """Checks the rows of one alignment. It changes them in place, so that a deep one is not held twice."""

    def __init__(self, name: str, skip_invalid: bool, records: Records) -> None:
        self._name, self._skip_invalid, self._records = name, skip_invalid, records

    def build(self, named_a3m: bool, all_columns: bool) -> Alignment:
        rows = self._records.rows
        notes, numbers = self._notes_and_sequences()
        self._query = numbers[0]
        numbers = [number for number in numbers if self._has_legal_letters(number)]
        is_a3m = self._records.may_be_a3m and _is_a3m([rows[number].text for number in numbers], named_a3m)
        width = _match_columns if is_a3m else len
        expected = width(rows[self._query].text)
        numbers = [number for number in numbers if self._has_width(number, width(rows[number].text), expected)]
        notes = [note for note in notes if len(note.text) == expected]
        if is_a3m:
            for number in numbers:
                rows[number] = Row(rows[number].header, rows[number].text.replace(".", ""))
        else:
            # The query's residues become the match columns, as under HH-suite's ``-M first``.
            is_match = (_capitals(rows[self._query]) != GAP) | all_columns
            notes = [Row(header, "".join(compress(text, is_match))) for header, text in notes]
            for number in numbers:
                rows[number] = _as_a3m(rows[number], is_match)
        return Alignment([rows[number] for number in numbers], notes, self._records.comments)

    def _notes_and_sequences(self) -> tuple[list[Row], list[int]]:
        """The rows that are no protein's, and the numbers of the others."""
        rows = self._records.rows
        numbers = [number for number, row in enumerate(rows) if not _ANNOTATION.match(row.header)]
        if not numbers:
            raise InputError(f"{self._name}: the alignment has no sequences")
        # A consensus with no row beside it is all that the user can have meant.
        numbers = [number for number in numbers if not _CONSENSUS.match(rows[number].header)] or numbers
        query, named = rows[numbers[0]].id, self._records.named
        if named and named != query and named != query.rpartition("/")[0]:
            warn(
                f"{self._name}: the alignment is named {quoted(named)}, but its first row is {quoted(query)}, "
                "which is predicted; if a search left your query out, put it first"
            )
        kept = set(numbers)
        return [row for number, row in enumerate(rows) if number not in kept], numbers

    def _has_legal_letters(self, number: int) -> bool:
        row = self._records.rows[number]
        try:
            if _strays(row.text):
                row = Row(row.header, _FINAL_STOP.sub("-", "".join(row.text.split()).translate(_OTHER_GAPS)))
                self._records.rows[number] = row
                if strays := _strays(row.text):
                    raise SequenceError(f"{strays[0]!r} is neither an amino acid nor a gap")
            if number == self._query:
                check_id(row.id)
                check_sequence(row.protein.sequence.replace(".", ""))
        except SequenceError as error:
            self._refuse(number, str(error))
            return False
        return True

    def _has_width(self, number: int, found: int, expected: int) -> bool:
        if found != expected:
            self._refuse(number, f"it has {found:,} columns and the query has {expected:,}; is it aligned?")
        return found == expected

    def _refuse(self, number: int, reason: str) -> None:
        line, row = self._records.lines[number], self._records.rows[number]
        message = f"{self._name}, line {line}, record {quoted(row.id)}: {reason}"
        if number == self._query or not self._skip_invalid:
            raise InputError(message) from None
        warn(f"skipped {message}")


def _strays(text: str) -> str:
    return text.encode().translate(None, _LEGAL).decode()


def _match_columns(text: str) -> int:
    return len(text.encode().translate(None, _NO_MATCH_COLUMN))


def _is_a3m(texts: list[str], named_a3m: bool) -> bool:
    """Whether lower case marks insertions. Otherwise every character is a column, and case means nothing."""
    query = texts[0]
    if query.islower():
        return False
    matches = _match_columns(query)
    fit_a3m = sum(_match_columns(text) == matches for text in texts)
    fit_columns = sum(len(text) == len(query) for text in texts)
    if fit_a3m != fit_columns:
        return fit_a3m > fit_columns
    return named_a3m


def _capitals(row: Row) -> np.ndarray:
    return np.frombuffer(row.text.upper().replace(".", "-").encode(), np.uint8)


def _as_a3m(row: Row, is_match: np.ndarray) -> Row:
    letters = _capitals(row)
    cased = np.where(is_match, letters, letters | _LOWER_CASE_BIT)
    return Row(row.header, cased[is_match | (letters != GAP)].tobytes().decode())
