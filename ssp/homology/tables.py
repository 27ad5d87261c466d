"""A user's table on its way through clustering and splitting, in which nothing but the clusters changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from ssp.core.records import Chain
from ssp.read.dataset import unlabelled_chains
from ssp.read.published import labelled_rows
from ssp.read.table import Row, table_lines
from ssp.storage.files import PathLike, display_name
from ssp.write.table import write_table


@dataclass(frozen=True, kw_only=True)
class ChainInTable(Chain):
    """A chain whose labels, like its other cells, stay unread in its row."""

    row: Row = field(repr=False, compare=False)


def read_chains(path: PathLike) -> list[ChainInTable]:
    name = display_name(path)
    with table_lines(path) as lines:
        return [
            ChainInTable(chain.id, chain.sequence, (), chain.cluster, row=row)
            for row, chain in unlabelled_chains(labelled_rows(lines, name), name)
        ]


def write_chains(chains: Sequence[ChainInTable], path: PathLike) -> None:
    """The rows as they were read. New clusters fill the cluster column, and any that it held move to a new one."""
    header = chains[0].row.header
    headings, rows = list(header.headings), [list(chain.row.written) for chain in chains]
    before = [chain.row.text("cluster") for chain in chains]
    after = [chain.cluster or "" for chain in chains]
    if after != before:
        place = header.columns.get("cluster", len(headings))
        if place == len(headings):
            headings.append("cluster")
        elif any(before):
            names = (f"previous_cluster{number if number > 1 else ''}" for number in count(1))
            headings.append(next(name for name in names if name not in header.columns))
        for cells, cluster in zip(rows, after, strict=True):
            cells += cells[place : place + 1] if any(before) else []
            cells[place : place + 1] = [cluster]
    write_table(path, headings, rows, header.title)
