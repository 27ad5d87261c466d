"""Tables with named columns, as people and spreadsheets save them."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.core.records import MAX_LENGTH
from ssp.storage.files import PathLike, bounded_lines, display_name, open_text

# Room for the longest sequence with several label columns beside it.
MAX_LINE_CHARACTERS = 16 * MAX_LENGTH

_DELIMITERS = "\t,;"
_LINES_TO_FIND_HEADER = 50


class Row(NamedTuple):
    """``cells`` has every column of the table, under its :func:`column_name`."""

    file: str
    line: int
    cells: dict[str, str]

    @property
    def id(self) -> str:
        return self.cells["id"].strip()

    def error(self, reason: str) -> InputError:
        return InputError(f"{self.file}, line {self.line}, row {self.id[:80]!r}: {reason}")


def column_name(heading: str) -> str:
    return heading.replace("\ufeff", "").strip().lower()


def read_table(path: PathLike) -> Iterator[Row]:
    """The rows below the header, which is the first line with an ``id`` column and sets the delimiter."""
    name = display_name(path)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    with open_text(path) as stream:
        lines = bounded_lines(stream, name, MAX_LINE_CHARACTERS)
        header_line, delimiter, columns = _find_header(lines, name)
        reader = csv.reader(lines, delimiter=delimiter, strict=True)
        line = header_line + 1
        try:
            for cells in reader:
                row = Row(name, line, dict(zip(columns, cells + [""] * len(columns), strict=False)))
                line = header_line + reader.line_num + 1
                if not any(map(str.strip, cells)) or _repeats_header(cells, columns):
                    continue
                if any(map(str.strip, cells[len(columns) :])):
                    raise row.error(f"it has {len(cells)} cells, but the header has {len(columns)}")
                yield row
        except csv.Error as error:
            raise InputError(f"{name}, line {line}: a quotation mark is unclosed or misplaced") from error


def _find_header(lines: Iterator[str], name: str) -> tuple[int, str, list[str]]:
    first = ""
    for number, line in enumerate(islice(lines, _LINES_TO_FIND_HEADER), start=1):
        first = first or line.strip()
        for delimiter in _DELIMITERS:
            headings = next(csv.reader([line.lstrip("#")], delimiter=delimiter, skipinitialspace=True), [])
            columns = [column_name(heading) for heading in headings]
            if "id" in columns and len(columns) > 1:
                if len(named := list(filter(None, columns))) > len(set(named)):
                    raise InputError(f"{name}, line {number}: two columns have the same name")
                return number, delimiter, columns
    if not first:
        raise InputError(f"{name}: the file is empty")
    raise InputError(
        f"{name}: {'this is FASTA, not a table' if first.startswith('>') else 'no header has an id column'}; "
        "a table needs columns such as id, sequence and ss3, separated by tabs, commas or semicolons"
    )


def _repeats_header(cells: list[str], columns: list[str]) -> bool:
    """As in files that were joined with ``cat``."""
    return len(cells) == len(columns) and all(
        column_name(cell) == column for cell, column in zip(cells, columns, strict=True)
    )
