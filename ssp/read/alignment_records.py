"""Splits an A3M, aligned FASTA or Stockholm file into records, without judging their columns."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TextIO

from ssp.core.errors import InputError
from ssp.core.records import MAX_LENGTH
from ssp.read.residues import INVISIBLE
from ssp.storage.files import bounded_lines

MAX_LINE_CHARACTERS = 4 * MAX_LENGTH
MAX_FILE_CHARACTERS = 2_000_000_000

# MMseqs2 ends an alignment with a NUL.
_PADDING = f" \t\n\xa0\0{INVISIBLE}"

NumberedLines = Iterator[tuple[int, str]]


class Record(NamedTuple):
    """A header, the number of its line, and the lines of its text."""

    header: str
    line: int
    pieces: list[str]


def split_records(stream: TextIO, name: str) -> tuple[list[Record], list[str]]:
    """The records, and the ``#`` lines above those of an A3M file."""
    lines = _filled_lines(stream, name)
    above: list[str] = []
    for number, line in lines:
        if line.startswith("# STOCKHOLM"):
            return _stockholm_records(lines, name), []
        if line.startswith(">"):
            return _fasta_records(chain([(number, line)], lines)), above
        if line.startswith("#"):
            above.append(line)
    raise InputError(f"{name}: no alignment found; ssp reads A3M, aligned FASTA and Stockholm")


def _filled_lines(stream: TextIO, name: str) -> NumberedLines:
    characters = 0
    for number, line in enumerate(bounded_lines(stream, name, MAX_LINE_CHARACTERS), start=1):
        characters += len(line)
        if characters > MAX_FILE_CHARACTERS:
            raise InputError(f"{name}: an alignment has at most {MAX_FILE_CHARACTERS:,} characters; filter it")
        if filled := line.strip(_PADDING).strip():
            yield number, filled


def _fasta_records(lines: NumberedLines) -> list[Record]:
    records = []
    for number, line in lines:
        if line[0] == ">":
            records.append(Record(line[1:].lstrip(), number, []))
        elif line[0] not in "#;":
            records[-1].pieces.append(line)
    return records


def _stockholm_records(lines: NumberedLines, name: str) -> list[Record]:
    records: dict[str, Record] = {}
    for number, line in lines:
        if line == "//":
            if later := next(lines, None):
                raise InputError(f"{name}, line {later[0]}: give each alignment a file of its own")
            return list(records.values())
        if line[0] != "#":
            id, *text = line.split()
            records.setdefault(id, Record(id, number, [])).pieces.extend(text)
    raise InputError(f"{name}: no // ends the Stockholm alignment, so it may be cut short")
