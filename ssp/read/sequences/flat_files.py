"""GenPept, UniProt and EMBL records."""

import io
import re
import warnings
from collections.abc import Iterator

from Bio import BiopythonWarning, SeqIO
from Bio.SeqRecord import SeqRecord

from ssp.core.errors import InputError
from ssp.core.records import Protein
from ssp.read.preview import Previewed
from ssp.read.residues import INVISIBLE, MAX_RECORD_CHARACTERS, TOO_LONG, SequenceError, quoted
from ssp.read.sequences.checker import Checker
from ssp.storage.files import bounded_lines

BIOPYTHON_NAMES = {"GenPept": "genbank", "UniProt": "swiss", "EMBL": "embl"}

_FIRST_LINE = ("LOCUS ", "ID   ")
_SEQUENCE_FOLLOWS = ("ORIGIN", "SQ ")
# Features and references are left out: they are most of a record, and Biopython stops at any flaw in them.
_WANTED = (*_FIRST_LINE, *_SEQUENCE_FOLLOWS, "DEFINITION ", "ACCESSION ", "VERSION ", "AC   ", "DE   ", "SV   ")
_STATED_LENGTH = re.compile(r" (\d{1,12}) (aa|bp)\b", re.IGNORECASE)
_UNIPROT_NAME = re.compile(r"(?:Rec|Sub)Name: Full=([^;{]+)")


def read(stream: Previewed, checker: Checker, format: str) -> Iterator[Protein | None]:
    """Each record's protein, or None for one that is skipped."""
    for line, first_line, lines in _records(stream, checker):
        try:
            record = _parsed(lines, format)
        except SequenceError as error:
            checker.refuse(line, (*lines[0].split(), "")[1].rstrip(";"), str(error))
            continue
        named = _UNIPROT_NAME.match(record.description)
        description = named[1].strip() if named else record.description
        # Biopython has checked no letter, and only the lines can say where a wrong one is.
        text = "".join(lines[_sequence_start(lines) : -1])
        yield checker.accept(line, record.id or "", description, text, first_line)


def _records(stream: Previewed, checker: Checker) -> Iterator[tuple[int, int, list[str]]]:
    """The lines on which each record and its sequence begin, and those of its lines that are wanted."""
    start = first_line = size = 0
    lines: list[str] = []
    wanted = has_ended = False
    for number, line in enumerate(bounded_lines(stream, checker.name, MAX_RECORD_CHARACTERS), start=1):
        line = line.lstrip(INVISIBLE).replace("\xa0", " ")
        if line.startswith(_FIRST_LINE):
            if lines:
                yield start, first_line, lines
            start, first_line, size, lines, wanted = number, 0, 0, [line], True
        elif not lines:
            if has_ended and line.strip():
                raise InputError(f"{checker.name}, line {number}: {quoted(line.strip())} is in no record")
        elif line.startswith("//"):
            yield start, first_line, [*lines, "//\n"]
            lines, has_ended = [], True
        elif line.strip() and (first_line or (wanted := line.startswith(_WANTED) or (wanted and line[0] == " "))):
            if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
                raise InputError(f"{checker.name}, line {start}: {TOO_LONG}")
            lines.append(line)
            if line.startswith(_SEQUENCE_FOLLOWS):
                first_line = number + 1
    if lines:
        yield start, first_line, lines


def _sequence_start(lines: list[str]) -> int:
    return next((index + 1 for index, line in enumerate(lines) if line.startswith(_SEQUENCE_FOLLOWS)), 0)


def _parsed(lines: list[str], format: str) -> SeqRecord:
    stated = _STATED_LENGTH.search(lines[0])
    if stated and stated[2].lower() == "bp":
        kind = "GenBank" if format == "GenPept" else format
        raise SequenceError(f"this {kind} record is of nucleotides (DNA or RNA); give the proteins that it codes for")
    if lines[-1] != "//\n":
        raise SequenceError("no // ends it, so it may be cut short")
    if not 0 < _sequence_start(lines) < len(lines) - 1:
        raise SequenceError("it has no sequence")
    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonWarning):
            record = SeqIO.read(io.StringIO("".join(lines)), BIOPYTHON_NAMES[format])
    except (ValueError, AssertionError, LookupError) as error:
        raise SequenceError(f"it is not laid out as {format} is: {quoted(str(error))}") from None
    if stated and int(stated[1]) != len(record):
        raise SequenceError(f"it has {len(record):,} residues, but its first line says {int(stated[1]):,}")
    return record
