"""A query and its homologues, held as A3M."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.records import Protein

GAP = ord("-")
_BLOCK_CELLS = 1 << 19
_INSERTIONS = ascii_lowercase.encode()


class Row(NamedTuple):
    """A header, and text in which each capital or dash is a match column and lower case is an insertion."""

    header: str
    text: str

    @property
    def id(self) -> str:
        return (self.header.split(maxsplit=1) or [""])[0]

    @property
    def protein(self) -> Protein:
        description = " ".join(self.header.split()[1:])
        return Protein(self.id, self.text.replace("-", "").upper(), description if description.isprintable() else "")

    @property
    def matches(self) -> bytes:
        """The match columns alone."""
        return self.text.encode().translate(None, _INSERTIONS)

    def residue_numbers(self) -> NDArray[np.intp]:
        """For each match column, the index in ``protein.sequence`` of the residue there, or -1 at a gap."""
        letters = np.frombuffer(self.text.encode(), np.uint8)
        numbers = np.where(letters == GAP, -1, np.cumsum(letters != GAP) - 1)
        return numbers[letters < ord("a")]


@dataclass(frozen=True)
class Alignment:
    """Rows with the same number of match columns, the query first.

    ``annotations`` (such as ``ss_dssp``) and ``comments`` are kept only to be written back.
    """

    rows: Sequence[Row] = field(repr=False)
    annotations: Sequence[Row] = field(default=(), repr=False)
    comments: Sequence[str] = ()

    @property
    def query(self) -> Protein:
        return self.rows[0].protein

    def columns(self) -> NDArray[np.uint8]:
        """Shape (rows, match columns that the query fills): ASCII capitals, and ``GAP``. A column is contiguous."""
        in_query = self.in_query()
        columns = np.empty((len(self.rows), in_query.sum()), np.uint8, order="F")
        for part in row_blocks(len(self.rows), len(in_query)):
            rows = self.rows[part]
            matches = np.frombuffer(b"".join(row.matches for row in rows), np.uint8)
            columns[part] = matches.reshape(len(rows), len(in_query))[:, in_query]
        return columns

    def in_query(self) -> NDArray[np.bool_]:
        """For each match column, whether the query has a residue there."""
        return np.frombuffer(self.rows[0].matches, np.uint8) != GAP


def row_blocks(rows: int, width: int) -> list[slice]:
    """Work on a deep alignment goes block by block, so that its temporary arrays stay small."""
    step = max(_BLOCK_CELLS // max(width, 1), 1)
    return [slice(start, start + step) for start in range(0, rows, step)]
