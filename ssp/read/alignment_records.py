"""Splits a file into its alignments' rows, without judging their columns."""

import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from Bio.AlignIO.ClustalIO import ClustalIterator
from Bio.AlignIO.StockholmIO import StockholmIterator

from ssp.core.alignment import Row
from ssp.core.errors import InputError
from ssp.read.fasta_records import fasta_records
from ssp.read.preview import CLUSTAL_TITLE, Previewed
from ssp.read.residues import INVISIBLE, MAX_RECORD_CHARACTERS, TOO_LONG, UNNAMED, quoted
from ssp.storage.files import bounded_lines

# A file is held whole; docs/alignments.md has the memory that this takes.
MAX_FILE_CHARACTERS = 1_000_000_000
MAX_ROWS = 2_000_000

COLABFOLD_QUERY = re.compile(r"1\d\d")

_TAKEN = "ssp reads alignments in A3M, aligned FASTA, Stockholm and Clustal"
_COLABFOLD_COMMENT = re.compile(r"#\d+(,\d+)*\s+\d")
_CLUSTAL_TITLE = re.compile(CLUSTAL_TITLE)
_CONSERVATION = " \t*:."
_STOCKHOLM_NAME = re.compile(r"#=GF\s+ID\s+(\S+?)(?:-i\d+)?$")

NumberedLines = Iterator[tuple[int, str]]


@dataclass
class Records:
    """The rows of one alignment as they were written, and the line on which each begins.

    Attributes
    ----------
    comments
        The ``#`` lines above an A3M alignment.
    named
        What a Stockholm alignment is called, which after a search is the query's name.
    may_be_a3m
        False in a format whose every character is a column.
    """

    rows: list[Row] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    named: str = ""
    may_be_a3m: bool = True

    def add(self, line: int, header: str, text: str) -> None:
        self.rows.append(Row(header or UNNAMED, text))
        self.lines.append(line)


def split_alignments(stream: Previewed, name: str) -> list[Records]:
    lines = _lines(stream, name)
    match stream.signature():
        case "Stockholm":
            alignments = list(_stockholm(lines, name))
        case "Clustal":
            alignments = list(_clustal(lines, name))
        case None:
            alignments = _fasta(lines, name)
        case format:
            raise InputError(f"{name}: this is {format}; {_TAKEN}")
    if not alignments:
        raise InputError(f"{name}: no alignment found; {_TAKEN}")
    return alignments


def _lines(stream: Previewed, name: str) -> NumberedLines:
    """Each line, stripped. A NUL, with which MMseqs2 ends an alignment, is given a line of its own."""
    characters = 0
    for number, line in enumerate(bounded_lines(stream, name, MAX_RECORD_CHARACTERS), start=1):
        characters += len(line)
        if characters > MAX_FILE_CHARACTERS:
            raise InputError(f"{name}: an alignment has at most {MAX_FILE_CHARACTERS:,} characters; filter it")
        if "\0" in line:
            before, _, line = line.partition("\0")
            yield from ((number, before.strip()), (number, "\0"))
        yield number, line.strip().strip(f"\0{INVISIBLE}").strip()


def _check_depth(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name}: an alignment has at most {MAX_ROWS:,} rows; filter it")


def _fasta(lines: NumberedLines, name: str) -> list[Records]:
    """A NUL or ColabFold's ``#`` line parts alignments. One whose query came before goes on with that alignment."""
    # For each header that Biopython has yet to hand back: its line, and the comments if it begins an alignment.
    headers: deque[tuple[int, list[str] | None]] = deque()

    def only_records() -> Iterator[str]:
        above: list[str] | None = []
        for number, line in lines:
            if line.startswith(">"):
                headers.append((number, above))
                above = None
                yield line
            elif line == "\0" or _COLABFOLD_COMMENT.match(line):
                above = (above or []) + ([] if line == "\0" else [line])
            elif line.startswith("#"):
                if above is not None:
                    above.append(line)
            elif line and line[0] != ";" and headers:
                yield line

    by_query: dict[tuple[str, str], Records] = {}
    records = Records()
    for count, (_, header, text, body) in enumerate(fasta_records(only_records()), start=1):
        line, comments = headers.popleft()
        _check_depth(count, name)
        if body is None:
            raise InputError(f"{name}, line {line}: {TOO_LONG}")
        header = header.lstrip()
        if comments is not None or _is_next_query(header, records):
            # HH-suite's first rows, such as ss_pred, are alike in many alignments, and say nothing of the query.
            key = (str(line) if header.startswith(("ss_", "sa_", "aa_")) else header, text)
            records = by_query.setdefault(key, Records(comments=comments or []))
        records.add(line, header, text)
    return list(by_query.values())


def _is_next_query(header: str, records: Records) -> bool:
    """Where a program has dropped the NULs, ColabFold's numbered queries still stand out among the named hits."""
    return bool(
        COLABFOLD_QUERY.fullmatch(header)
        and COLABFOLD_QUERY.fullmatch(records.rows[0].header)
        and len(records.rows) > 1
        and not records.rows[-1].header.isdigit()
    )


class _Handle(io.TextIOBase):
    """Lines for a parser that calls ``readline``. ``number`` is that of the last one, in their file."""

    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        self._lines, self.number = iter(lines), 0

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        self.number, line = next(self._lines, (self.number, None))
        return "" if line is None else line + "\n"


def _ascii(parts: Iterable[str]) -> str:
    """Biopython fails on any other character. As a question mark, it is refused later with its row."""
    return "".join(parts).encode("ascii", "replace").decode()


def _stockholm(lines: NumberedLines, name: str) -> Iterator[Records]:
    """Biopython would take a file that is cut short, and would not say which row is of the wrong width."""
    for number, line in lines:
        if not line.startswith("# STOCKHOLM"):
            if line and line[0] not in "#\0":
                raise InputError(f"{name}, line {number}: {quoted(line)} is in no Stockholm alignment")
            continue
        records, pieces = Records(may_be_a3m=False), deque[tuple[int, str]]()
        first_lines, widths = dict[str, int](), Counter[str]()
        for number, line in lines:
            if line == "//" or line.startswith("# STOCKHOLM"):
                break
            if named := _STOCKHOLM_NAME.match(line):
                records.named = named[1]
            elif line and line[0] != "#":
                identifier, *parts = line.split()
                first_lines.setdefault(identifier, number)
                widths[identifier] += len(text := _ascii(parts))
                pieces.append((number, f"{identifier} {text}"))
                _check_depth(len(widths), name)
        if line != "//":
            raise InputError(f"{name}: no // ends the Stockholm alignment, so it may be cut short")
        texts = _stockholm_texts(pieces, widths)
        for identifier, number in first_lines.items():
            # A row of the wrong width is never used, and only its width is needed to say so.
            records.add(number, identifier, texts.pop(identifier, "") or "-" * widths[identifier])
        yield records


def _stockholm_texts(pieces: deque[tuple[int, str]], widths: Counter[str]) -> dict[str, str]:
    """The rows that are as wide as the first. ``pieces`` is emptied as they are joined, to spare memory."""
    width = next(iter(widths.values()), 0)
    drained = (pieces.popleft() for _ in range(len(pieces)))
    fitting = (each for each in drained if widths[each[1].partition(" ")[0]] == width and each[1][-1] != " ")
    parser = StockholmIterator(_Handle(chain([(0, "# STOCKHOLM 1.0")], fitting)))
    return {record.id: str(record.seq) for record in next(parser, [])}


def _clustal(lines: NumberedLines, name: str) -> Iterator[Records]:
    first_block: list[list[int]] = []  # for each alignment, the lines on which its rows begin

    def plain() -> NumberedLines:
        """Biopython fails on the running counts and conservation marks of some programs, which nothing needs."""
        in_first_block = False
        for number, line in lines:
            if _CLUSTAL_TITLE.match(line):
                first_block.append([])
                in_first_block = True
                yield from ((number, ""), (number, "CLUSTAL"))[len(first_block) == 1 :]
            elif first_block and line.strip(_CONSERVATION):
                identifier, *parts = line.split()
                if in_first_block:
                    first_block[-1].append(number)
                    _check_depth(len(first_block[-1]), name)
                yield number, f"{identifier:<250} {_ascii(part for part in parts if not part.isdigit())}"
            elif first_block and first_block[-1]:
                in_first_block = False
                yield number, ""
        if first_block and not first_block[-1]:
            raise InputError(f"{name}: the alignment has no sequences")

    handle = _Handle(plain())
    try:
        for index, alignment in enumerate(iter(ClustalIterator(handle).__next__, None)):
            rows = [Row(record.id, str(record.seq)) for record in alignment]
            yield Records(rows, first_block[index], may_be_a3m=False)
    except InputError, UnicodeDecodeError:
        raise
    except ValueError, AssertionError, IndexError:
        raise InputError(
            f"{name}, line {handle.number}: every block of a Clustal alignment has the same rows, "
            "in one order and of one width; is the file cut short?"
        ) from None
