"""Saves a scan as a table, as a heat map, or as both."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, tee
from os import fspath

from ssp.core.errors import InputError
from ssp.core.substitutions import Substitution
from ssp.storage.files import PathLike, plain_suffix
from ssp.storage.publish import publishing
from ssp.write import heat_map
from ssp.write.cells import as_text
from ssp.write.table import write_table


def write_scan(rows: Iterable[Substitution], *paths: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Stream the rows of :func:`ssp.scan` to a table, and draw them. Outputs appear whole or not at all.

    Parameters
    ----------
    paths
        Heat maps end in .svg, .png or .pdf, and need the extra ``plot``. One other path is the table, with commas if it
        ends in .csv and else with tabs. ``-``, or no path, is standard output.
    inputs
        Files that must not be replaced.

    Examples
    --------
    >>> ssp.write_scan(ssp.scan(ssp.load("classic"), ("demo", "MKELAEKLAEELKKLG"), "8"), "scan.tsv")
    >>> open("scan.tsv").readline().split()
    ['id', 'position', 'wild_type', 'mutant', 'helix', 'strand', 'coil']
    """
    maps = heat_maps(paths)
    tables = [fspath(path) for path in paths or ["-"] if fspath(path) not in maps]
    if len(tables) > 1:
        raise InputError(f"a scan has one table, not both {tables[0]} and {tables[1]}; a heat map ends in .svg or .png")
    for path in maps:
        heat_map.check_path(path)
    with publishing([*((path, "table") for path in tables), *((path, "plot") for path in maps)], inputs):
        if not (first := next(rows := iter(rows), None)):
            raise InputError("there are no substitutions to write")
        rows = chain([first], rows)
        drawn: Iterable[Substitution] = ()
        if maps:
            rows, drawn = tee(_limited(rows))
        for path in tables:
            write_table(path, Substitution._fields, map(_cells, rows))
        if maps:
            heat_map.draw(list(drawn), maps)


def heat_maps(paths: Sequence[PathLike]) -> list[str]:
    return [fspath(path) for path in paths if plain_suffix(path) in heat_map.SUFFIXES]


def _limited(rows: Iterable[Substitution]) -> Iterator[Substitution]:
    positions = set()
    for row in rows:
        positions.add(row[:3])
        heat_map.check_size(len(positions))
        yield row


def _cells(row: Substitution) -> list[str]:
    id, position, wild_type, mutant, *changes = row
    return [
        as_text(id),
        as_text(position) if isinstance(position, str) else str(position),
        wild_type,
        mutant,
        *(f"{change:z.4f}" for change in changes),
    ]
