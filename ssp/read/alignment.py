"""Reading an alignment whose first sequence is the query. docs/alignments.md gives the rules."""

import re
import warnings
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from string import ascii_letters
from typing import Any

import numpy as np

from ssp.core.alignment import GAP, Alignment, Row
from ssp.core.errors import InputError, InputWarning
from ssp.read.alignment_records import Record, split_records
from ssp.read.fasta import UNNAMED, check_id
from ssp.read.residues import SequenceError, check_sequence
from ssp.storage.files import PathLike, display_name, open_text

_ANNOTATION = re.compile(r"(ss|sa|aa)_(pred|conf|dssp|cons)(\s|$)")
_COLABFOLD_COMPLEX = re.compile(r"#\d+(,\d+)+\s")
_LEGAL = f"{ascii_letters}-.".encode()
_FINAL_STOP = re.compile(r"\*(?=[*.-]*$)")
_OTHER_GAPS = str.maketrans("~_", "..")
_LOWER_CASE_BIT = 0x20


def read_alignment(path: PathLike, *, skip_invalid: bool = False) -> Alignment:
    """An A3M, aligned FASTA or Stockholm file, plain or gzipped; ``-`` is standard input.

    ``skip_invalid`` goes on past a bad homologue, with an ``InputWarning`` for each.
    """
    name = display_name(path)
    with open_text(path) as stream:
        records, comments = split_records(stream, name)
    if any(map(_COLABFOLD_COMPLEX.match, comments)):
        raise InputError(f"{name}: this alignment joins several chains; give each an alignment of its own")
    return _Builder(name, skip_invalid).build(records, comments, named_a3m=".a3m" in Path(path).suffixes)


def check_alignments(paths: Iterable[PathLike], *, skip_invalid: bool = False) -> None:
    """Raise now, without warnings, what :func:`read_alignment` would raise later. Pipes are left alone."""
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        for path in paths:
            if path != "-" and (Path(path).is_file() or not Path(path).exists()):
                read_alignment(path, skip_invalid=skip_invalid)


def as_alignment(rows: Alignment | Iterable[Any]) -> Alignment:
    """Aligned strings or SeqRecords, such as a ``MultipleSeqAlignment``, under the rules of a file."""
    if isinstance(rows, Alignment):
        return rows
    if isinstance(rows, str | Path):
        raise InputError("an alignment is a list of rows; read a file with ssp.read_alignment")
    records = [
        Record(getattr(row, "id", UNNAMED), number, [str(getattr(row, "seq", row))])
        for number, row in enumerate(rows, start=1)
    ]
    return _Builder("the alignment", skip_invalid=False).build(records, [], named_a3m=False)


class _Builder:
    def __init__(self, name: str, skip_invalid: bool) -> None:
        self._name, self._skip_invalid = name, skip_invalid

    def build(self, records: list[Record], comments: list[str], named_a3m: bool) -> Alignment:
        notes = [_row(record) for record in records if _ANNOTATION.match(record.header)]
        records = [record for record in records if not _ANNOTATION.match(record.header)]
        if not records:
            raise InputError(f"{self._name}: the alignment has no sequences")
        self._query = records[0]
        rows = [(record, row) for record in records if (row := self._checked(record))]
        texts = [row.text for _, row in rows]
        is_a3m = _is_a3m(texts, named_a3m)
        width = _match_columns if is_a3m else len
        expected = width(texts[0])
        aligned = []
        for record, row in rows:
            if (found := width(row.text)) == expected:
                aligned.append(row)
            else:
                self._refuse(record, f"it has {found:,} columns and the query has {expected:,}; is it aligned?")
        notes = [note for note in notes if len(note.text) == expected]
        if is_a3m:
            aligned = [Row(header, text.replace(".", "")) for header, text in aligned]
        else:
            aligned, notes = _columns_to_a3m(aligned, notes)
        return Alignment(aligned, notes, comments)

    def _checked(self, record: Record) -> Row | None:
        row = _row(record)
        try:
            if _strays(row.text):
                row = Row(row.header, _FINAL_STOP.sub("-", "".join(row.text.split()).translate(_OTHER_GAPS)))
            if strays := _strays(row.text):
                raise SequenceError(f"{strays[0]!r} is neither an amino acid nor a gap")
            if record is self._query:
                check_id(row.id)
                check_sequence(row.protein.sequence.replace(".", ""))
        except SequenceError as error:
            self._refuse(record, str(error))
            return None
        return row

    def _refuse(self, record: Record, reason: str) -> None:
        message = f"{self._name}, line {record.line}, record {_row(record).id[:80]!r}: {reason}"
        if record is self._query or not self._skip_invalid:
            raise InputError(message) from None
        warnings.warn(f"skipped {message}", InputWarning, stacklevel=2)


def _row(record: Record) -> Row:
    return Row(record.header or UNNAMED, "".join(record.pieces))


def _strays(text: str) -> str:
    return text.encode().translate(None, _LEGAL).decode()


def _match_columns(text: str) -> int:
    return len(Row("", text).matches.replace(b".", b""))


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


def _columns_to_a3m(rows: list[Row], notes: list[Row]) -> tuple[list[Row], list[Row]]:
    """The query's residues become the match columns, as under HH-suite's ``-M first``."""

    def capitals(row: Row) -> np.ndarray:
        return np.frombuffer(row.text.upper().replace(".", "-").encode(), np.uint8)

    is_match = capitals(rows[0]) != GAP
    case = np.where(is_match, 0, _LOWER_CASE_BIT).astype(np.uint8)

    def convert(row: Row) -> Row:
        letters = capitals(row)
        return Row(row.header, (letters | case)[is_match | (letters != GAP)].tobytes().decode())

    kept_notes = [Row(header, "".join(compress(text, is_match))) for header, text in notes]
    return [convert(row) for row in rows], kept_notes
