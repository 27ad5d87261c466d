"""Results are printed as Markdown, ready for the docs."""

from collections.abc import Iterable, Sequence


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
