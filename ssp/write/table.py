"""The one writer of tables with a chain in each row."""

import csv
from collections.abc import Iterable, Sequence

from ssp.storage.files import PathLike, plain_suffix, write_text


def write_table(
    path: PathLike, headings: Sequence[str], rows: Iterable[Sequence[str]], title: Iterable[str] = ()
) -> None:
    """Commas part the cells if the name ends in ``.csv``, compressed or not, and otherwise tabs.

    ``title`` is lines to put above the header. The file appears whole or not at all.
    """
    with write_text(path) as stream:
        # Excel's "sep=;" speaks of the table that the title came from.
        stream.writelines(line for line in title if not line.lstrip('"').lower().startswith("sep="))
        writer = csv.writer(stream, delimiter="," if plain_suffix(path) == ".csv" else "\t", lineterminator="\n")
        writer.writerow(headings)
        writer.writerows(rows)
