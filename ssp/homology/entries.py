"""The rows of a table as they stand, so that the user's own columns survive clustering and splitting."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from ssp.core.errors import InputError
from ssp.core.records import Protein
from ssp.read.dataset import read_sequence
from ssp.read.fasta import read_fasta
from ssp.read.table import read_table
from ssp.storage.files import PathLike, display_name, open_text

_FASTA_HEADER = re.compile(r"^[^\S\n]*>", re.MULTILINE)
_CHARACTERS_TO_FIND_HEADER = 10_000


@dataclass(frozen=True)
class Entry:
    """``cells`` is the whole row by column. ``cluster``, if set, takes the place of its cell."""

    sequence: str
    cluster: str | None
    cells: dict[str, str]


def read_entries(path: PathLike) -> list[Entry]:
    entries = []
    for row in read_table(path):
        if "sequence" not in row.cells:
            raise InputError(f"{row.file}: there is no sequence column")
        cells = {column: cell for column, cell in row.cells.items() if column}
        entries.append(Entry(read_sequence(row), cells.get("cluster", "").strip() or None, cells))
    if not entries:
        raise InputError(f"{display_name(path)}: the table has a header but no rows")
    return entries


def read_sequences(path: PathLike) -> list[Entry] | list[Protein]:
    """A table or a FASTA file. A pipe cannot be looked into first, and is taken for FASTA."""
    if Path(path).is_file():
        with open_text(path) as stream:
            if not _FASTA_HEADER.search(stream.read(_CHARACTERS_TO_FIND_HEADER)):
                return read_entries(path)
    return list(read_fasta(path))


def write_entries(entries: Sequence[Entry], stream: TextIO) -> None:
    rows = [entry.cells | ({"cluster": entry.cluster} if entry.cluster else {}) for entry in entries]
    writer = csv.DictWriter(stream, list(rows[0]), dialect=csv.excel_tab, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
