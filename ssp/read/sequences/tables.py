"""A table with a column of sequences."""

import re
from collections.abc import Iterator

from ssp.core.errors import InputError
from ssp.core.records import Protein
from ssp.read.preview import Previewed
from ssp.read.sequences.checker import Checker
from ssp.read.table import MAX_LINE_CHARACTERS, Row, column_name, table_rows
from ssp.storage.files import bounded_lines

# For each purpose, the headings that serve it, the surest first.
_SEQUENCE = (
    r"sequence|seq|input|primary",
    r"(?!.*(?:dna|nuc|cds|coding|(?<![a-z])nt)).*(?:\b|_|aa|protein|peptide)seq(?:uence)?s?(?:[ _]\(?aa\)?)?",
    r"peptides?|epitope|translation|aa|amino[ _]acids?",
)
_ID = (r"id", r".*(?:\b|_|seq|protein|peptide)(?:id|identifier)", r".*name|header|peptide|protein|gene|design|variant")
_DESCRIPTION = (r"description", r"protein names")

_DELIMITER = re.compile(r"[\t,;]")


def is_table(stream: Previewed) -> bool:
    """Whether a line near the top names a column of sequences, and is no mere title above FASTA records."""
    lines = stream.top.strip().split("\n")
    first_record = stream.start[len(stream.top) :].partition("\n")[0]
    for line in lines[: 50 if first_record else min(len(lines) - 1, 50)]:
        cells = _DELIMITER.split(line)
        fits = not first_record or 1 < len(cells) == len(_DELIMITER.split(first_record))
        if fits and line != "PEPTIDE" and _likeness_to_header([column_name(each.strip('"# ')) for each in cells]):
            return True
    return False


def read(stream: Previewed, checker: Checker) -> Iterator[Protein | None]:
    """Each row's protein, or None for one that is skipped."""
    lines = bounded_lines(stream, checker.name, MAX_LINE_CHARACTERS)
    rows = table_rows(lines, checker.name, _likeness_to_header)
    sequence = ""
    for row in rows:
        if not sequence:
            sequence, identifier, description = _chosen_columns(row)
        name = " ".join(row.text(identifier).removeprefix(">").split()) or f"line{row.line}"
        yield checker.accept(row.line, name, row.text(description), row.cells[sequence].strip(), row.line)
    if not sequence:
        raise InputError(f"{checker.name}: the table has no rows")


def _matching(names: list[str], patterns: tuple[str, ...]) -> list[str]:
    """The names that fit the first pattern that any fits."""
    return next(filter(None, ([name for name in names if re.fullmatch(each, name)] for each in patterns)), [])


def _likeness_to_header(names: list[str]) -> float:
    """1 is certain. A title such as "Peptide sequences" yields to a surer line below it."""
    if not _matching(names, _SEQUENCE):
        return 0
    return (1 + bool(_matching(names, _SEQUENCE[:1])) + 2 * (len(list(filter(None, names))) > 1)) / 4


def _chosen_columns(row: Row) -> tuple[str, str, str]:
    """Those of the sequence, the id and the description. The last two may be empty."""
    names = list(row.cells)
    sequence, *rivals = ["sequence"] if "sequence" in names else _matching(names, _SEQUENCE)
    if rivals:
        raise InputError(f"{row.file}: {sequence!r} and {rivals[0]!r} both hold sequences; call one 'sequence'")
    if "n" in names and len(row.cells[sequence].strip()) == 1:
        raise InputError(f"{row.file}: this table has a row for each residue; ssp needs one for each protein")
    names.remove(sequence)
    return sequence, (*_matching(names, _ID), "")[0], (*_matching(names, _DESCRIPTION), "")[0]
