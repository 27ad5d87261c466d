"""Tables with named columns, as people and spreadsheets save them."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.core.records import MAX_LENGTH
from ssp.storage.files import PathLike, bounded_lines, display_name, open_text
from ssp.write.cells import without_mark

# Room for the longest sequence with several label columns beside it.
MAX_LINE_CHARACTERS = 16 * MAX_LENGTH

_DELIMITERS = "\t,;"
_LINES_TO_FIND_HEADER = 50

# What published sets call our columns. The first that a table has stands in, unless it has our name too.
_OTHER_NAMES = {
    "id": ("pdb_id", "chain_id", "name", "entry", "accession"),
    "sequence": ("seq", "input", "primary"),
    "ss8": ("dssp8", "sst8"),
    "ss3": ("dssp3", "sst3"),
}


class Header(NamedTuple):
    """``title`` is the lines above it, and ``headings`` its cells, both as written.

    ``columns`` has the place of each :func:`column_name`, and of each of our names that another stands in for.
    """

    title: list[str]
    headings: list[str]
    columns: dict[str, int]


class Row(NamedTuple):
    """``cells`` has the cells by the header's ``columns``, and ``written`` all of them in order."""

    file: str
    line: int
    cells: dict[str, str]
    header: Header
    written: list[str]

    @property
    def id(self) -> str:
        """In a table without ids, the row is named after its line."""
        return self.text("id") if "id" in self.cells else f"line{self.line}"

    def text(self, column: str) -> str:
        """A cell of free text, without the mark that keeps a spreadsheet from running it."""
        return without_mark(self.cells.get(column, "").strip())

    def error(self, reason: str) -> InputError:
        named = f", row {self.id[:80]!r}" if "id" in self.cells else ""
        return InputError(f"{self.file}, line {self.line}{named}: {reason}")

    @contextmanager
    def located(self) -> Iterator[None]:
        """Add the file and the row to an :class:`InputError` that has only a reason."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None


def column_name(heading: str) -> str:
    return without_mark(heading.replace("\ufeff", "").strip()).lower()


@contextmanager
def table_lines(path: PathLike) -> Iterator[Iterator[str]]:
    with open_text(path) as stream:
        yield bounded_lines(stream, display_name(path), MAX_LINE_CHARACTERS)


def read_table(path: PathLike) -> Iterator[Row]:
    """The rows of a file; see :func:`table_rows`."""
    with table_lines(path) as lines:
        yield from table_rows(lines, display_name(path))


def table_rows(lines: Iterable[str], name: str, is_header: Callable[[list[str]], float] | None = None) -> Iterator[Row]:
    """The rows below the header, which sets the delimiter.

    ``is_header`` rates a line's column names, from 0 to 1 for certain. The header is the first certain line near the
    top, or else the best. By default a header has ``id`` or ``sequence``, and the more of our columns the better.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines = iter(lines)
    header, delimiter, read_ahead = _find_header(lines, name, is_header)
    names, width = _names(header.headings), len(header.headings)
    numbered = enumerate(chain(read_ahead, lines), start=len(header.title) + 2)
    for number, line in numbered:
        try:
            cells = _split(line, (more for _, more in numbered), delimiter, width)
        except csv.Error as error:
            raise InputError(f"{name}, line {number}: a quotation mark is unclosed or misplaced") from error
        # Files that were joined with ``cat`` repeat the header.
        if not any(map(str.strip, cells)) or (_names(cells[:1]) == names[:1] and _names(cells) == names):
            continue
        written = cells[:width] + [""] * (width - len(cells))
        row = Row(name, number, {column: written[at] for column, at in header.columns.items()}, header, written)
        if any(map(str.strip, cells[width:])):
            raise row.error(f"it has {len(cells)} cells, but the header has {width}")
        yield row


def _split(line: str, following: Iterator[str], delimiter: str, width: int) -> list[str]:
    """The cells of a row. A quoted cell may go on in the following lines, but may not swallow a row."""
    cells = line.rstrip("\r\n").split(delimiter)
    only_ditto_marks = '"' not in line or (
        len(cells) == width and all(cell.strip() == '"' for cell in cells if cell.startswith('"'))
    )
    if only_ditto_marks:
        return cells
    cells = next(csv.reader(chain([line], following), delimiter=delimiter, strict=True))
    for cell in cells:
        # A delimiter with a space after it is punctuation.
        if "\n" in cell and cell.count(delimiter) - cell.count(delimiter + " ") >= max(len(cells) - 1, 1):
            raise csv.Error
    return cells


def _names(headings: list[str]) -> list[str]:
    return [column_name(heading.lstrip("\ufeff#") if at == 0 else heading) for at, heading in enumerate(headings)]


def _columns(names: list[str]) -> dict[str, int]:
    columns = {name: at for at, name in enumerate(names) if name}
    for ours, others in _OTHER_NAMES.items():
        if found := [name for name in (ours, *others) if name in columns]:
            columns[ours] = columns[found[0]]
    return columns


def _likeness_to_header(names: list[str]) -> float:
    """1 or more is certain. A title can hold one of our names too, but seldom beside another."""
    columns = _columns(names)
    if "sequence" not in columns and not ("id" in columns and len(names) > 1):
        return 0
    return len(columns.keys() & _OTHER_NAMES) / 2 + ("id" in names) / 4 + (len(names) > 1) / 8


def _find_header(
    lines: Iterator[str], name: str, is_header: Callable[[list[str]], float] | None
) -> tuple[Header, str, list[str]]:
    """The header, its delimiter, and the lines that were read past it."""
    top: list[str] = []
    best, found = 0.0, None
    for line in islice(lines, _LINES_TO_FIND_HEADER):
        for delimiter in sorted(_DELIMITERS, key=line.__contains__, reverse=True):
            headings = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if (likeness := (is_header or _likeness_to_header)(_names(headings))) > best:
                best, found = likeness, (len(top), delimiter, headings)
        top.append(line)
        if best >= 1:
            break
    if not found:
        raise _not_a_table(top, name)
    at, delimiter, headings = found
    names = _names(headings)
    if len(named := list(filter(None, names))) > len(set(named)):
        raise InputError(f"{name}, line {at + 1}: two columns have the same name")
    return Header(top[:at], headings, _columns(names)), delimiter, top[at + 1 :]


def _not_a_table(top: list[str], name: str) -> InputError:
    start = next(filter(None, map(str.strip, top)), "")[:1]
    if not start:
        return InputError(f"{name}: the file is empty")
    other_format = {">": "FASTA", "[": "JSON", "{": "JSON"}.get(start)
    cause = f"this is {other_format}, not a table" if other_format else "no header has an id or sequence column"
    return InputError(
        f"{name}: {cause}; a table needs columns such as id, sequence and ss3, separated by tabs, commas or semicolons"
    )
