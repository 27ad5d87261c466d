"""Results are printed as Markdown. Those that the manual quotes are also recorded, in benchmarks/results."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

RESULTS = Path(__file__).parent / "results"


def print_header(title: str, *columns: object) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_table(title: str, columns: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print_header(title, *columns)
    for row in rows:
        print_row(*row)


def recorded(name: str) -> list[dict[str, str]]:
    path = RESULTS / f"{name}.tsv"
    return list(csv.DictReader(path.read_text().splitlines(), dialect="excel-tab")) if path.exists() else []


class Record:
    """A table in which a new row replaces the one with the same first ``keys`` cells, so parts can be run again."""

    def __init__(self, name: str, *columns: str, keys: int = 1) -> None:
        self._name, self._columns, self._keys = name, columns, keys
        print_header(name, *columns)

    def add(self, *cells: object) -> None:
        print_row(*cells)
        rows = [*(list(row.values()) for row in recorded(self._name)), list(map(str, cells))]
        latest = {tuple(row[: self._keys]): row for row in rows}
        lines = ["\t".join(row) + "\n" for row in (self._columns, *latest.values())]
        (RESULTS / f"{self._name}.tsv").write_text("".join(lines))
