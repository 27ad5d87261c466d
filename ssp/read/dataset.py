"""Labelled chains from a table. docs/tables.md gives the rules."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ssp.core.cell_text import own_mask
from ssp.core.errors import InputError, InputWarning
from ssp.core.known_targets import ANGLE_MARK
from ssp.core.records import Chain, Labels
from ssp.core.targets import SS3, SS8, States, Target
from ssp.read.label_columns import LabelColumn
from ssp.read.published import labelled_rows
from ssp.read.residues import check_sequence, only_letters
from ssp.read.table import Row, column_name, table_lines
from ssp.storage.files import PathLike, display_name

type Wanted = str | Target

_STRUCTURE = {target.name: target for target in (SS8, SS3)}
_NOT_LABELS = ("id", "sequence", "mask", "cluster")


def read_dataset(
    path: PathLike, *, labels: Wanted | Iterable[Wanted] | None = None, skip_missing: bool = False
) -> list[Chain]:
    """The chains of a labelled table, each with labels for the same targets.

    Parameters
    ----------
    path
        A table, separated by tabs, commas or semicolons, or RCSB's ``ss.txt``. It may be compressed; ``-`` is
        standard input.
    labels
        The columns to read, in this order: a name, names with commas between them, or a list of names or targets.
        A target, such as one of a model's, keeps its own letters or bins. By default, ``ss8`` if every row has it,
        and otherwise ``ss3``.
    skip_missing
        Leave out the labels that the table has no column for, if it has any of them. ``ss8`` then falls back on
        ``ss3``, as by default.

    Returns
    -------
    list of Chain
        Labels are wholly masked where a cell is empty.

    Examples
    --------
    >>> chain = ssp.read_dataset("data/labelled.tsv")[0]
    >>> chain.id, chain.sequence[:8], chain.ss8[:8], chain.ss3[:8]
    ('1A0J_A', 'IVGGYECR', 'CBSCEECC', 'CECCEECC')
    """
    rows: list[Row] = []
    chains: list[Chain] = []
    with table_lines(path) as lines:
        for row, chain in unlabelled_chains(labelled_rows(lines, display_name(path)), display_name(path)):
            if not chains:
                wanted = _find_columns(row, _as_list(labels, row), skip_missing or labels is None)
                columns = [column for _, column in wanted]
                needed = {"mask"} | {"id", *_STRUCTURE, *columns, *map(own_mask, columns)} & row.cells.keys()
            chains.append(chain)
            rows.append(row._replace(cells={column: row.cells.get(column, "") for column in needed}, written=[]))
    lengths = [len(chain.sequence) for chain in chains]
    observed = []
    for each, column in wanted:
        if each in (SS8, SS3):
            observed.append(_read_structure(rows, lengths, each, or_three=skip_missing or labels is None))
        else:
            cells = LabelColumn(rows, lengths, column)
            observed.append(cells.read_by_name(each) if isinstance(each, str) else cells.read(each))
    if labels is None:
        _check_all_labelled(rows, observed[0])
    return [replace(chain, observed=each) for chain, each in zip(chains, zip(*observed, strict=True), strict=True)]


def unlabelled_chains(rows: Iterable[Row], name: str) -> Iterator[tuple[Row, Chain]]:
    """Each row with its id, sequence and cluster. There is at least one."""
    row = None
    for row in rows:
        if "sequence" not in row.cells:
            raise _no_column(row, "sequence")
        if not row.id:
            raise row.error("it has no id")
        if row.text("cluster") == '"':
            raise row.error("its cluster is a ditto mark; write the cluster's name in every row")
        yield row, Chain(row.id, read_sequence(row), (), row.text("cluster") or None)
    if row is None:
        raise InputError(f"{name}: the table has a header but no rows")


def read_sequence(row: Row) -> str:
    """Gaps and numbers are refused, unlike in FASTA: removing them would part residues from their labels."""
    sequence = row.cells["sequence"].strip().removesuffix("*")
    if sequence and not only_letters(sequence):
        position, stray = next((i, letter) for i, letter in enumerate(sequence, 1) if not only_letters(letter))
        raise row.error(f"{stray!r} at position {position} of the sequence is not an amino acid")
    with row.located():
        check_sequence(sequence.upper())
    return sequence.upper()


def _as_list(labels: Wanted | Iterable[Wanted] | None, first: Row) -> list[Wanted]:
    if labels is None:
        return [SS8]
    if isinstance(labels, str) and column_name(labels) not in first.cells:
        labels = labels.split(",")
    wanted = [labels] if isinstance(labels, str | Target) else list(labels)
    if not wanted or not all(isinstance(each, Target) or (isinstance(each, str) and each.strip()) for each in wanted):
        raise InputError("labels are the names of one or more columns, or targets")
    return [each.strip() if isinstance(each, str) else each for each in wanted]


def _find_columns(first: Row, wanted: list[Wanted], skip_missing: bool) -> list[tuple[Wanted, str]]:
    """Each with its column. Names of secondary structure become its targets."""
    found: dict[str, Wanted] = {}
    missing = []
    places = first.header.columns
    for each in wanted:
        name = column_name(each if isinstance(each, str) else each.name).removesuffix(ANGLE_MARK)
        if name in _NOT_LABELS:
            raise InputError(f"the {name} column cannot be the labels")
        for target in _STRUCTURE.values():
            if isinstance(each, str) and (name == target.name or places.get(name, -1) == places.get(target.name)):
                each, name = target, target.name
        stand_ins = list(_STRUCTURE) if each == SS3 or (each == SS8 and skip_missing) else [name]
        column = name + ANGLE_MARK if name + ANGLE_MARK in first.cells else name
        if column in found:
            raise InputError(f"the labels name {name} twice")
        if first.cells.keys() & {column, *stand_ins}:
            found[column] = each
        else:
            missing += stand_ins
            if not skip_missing:
                break
    if missing and not (skip_missing and found):
        raise _no_column(first, " or ".join(missing))
    return [(each, column) for column, each in found.items()]


def _no_column(row: Row, name: str) -> InputError:
    headings = ", ".join(repr(column_name(heading)[:40]) for heading in row.header.headings if heading.strip())
    return InputError(f"{row.file}: there is no {name} column; the header has {headings}")


def _read_structure(rows: Sequence[Row], lengths: Sequence[int], target: Wanted, or_three: bool) -> list[Labels]:
    """Three states are those of the ``ss3`` column, and follow from ``ss8`` where it is empty."""
    three = _read_states(rows, lengths, SS3)
    if target == SS3 and all(three):
        return list(filter(None, three))
    eight = _read_states(rows, lengths, SS8)
    only_three = [row for row, fine, coarse in zip(rows, eight, three, strict=True) if coarse and not fine]
    if target == SS8 and not (or_three and only_three):
        _warn_of_contradiction(rows, eight, three)
        return [fine or _unknown(SS8, length) for fine, length in zip(eight, lengths, strict=True)]
    if target == SS8 and any(eight):
        message = f"{rows[0].file}: row {only_three[0].id[:80]!r} has no ss8, so every row is read in three states"
        warnings.warn(message, InputWarning, stacklevel=3)
    return [
        coarse or (fine and fine.coarser) or _unknown(SS3, length)
        for fine, coarse, length in zip(eight, three, lengths, strict=True)
    ]


def _read_states(rows: Sequence[Row], lengths: Sequence[int], target: States) -> list[Labels | None]:
    """None where a row has none. An all-coil chain in DSSP's own spelling is all spaces, and has them."""
    if target.name not in rows[0].cells:
        return [None] * len(rows)
    labels = LabelColumn(rows, lengths, target.name).read(target)
    return [each if _has_states(row, target, each) else None for row, each in zip(rows, labels, strict=True)]


def _has_states(row: Row, target: States, labels: Labels) -> bool:
    return bool(row.text(target.name)) or ("1" in labels.mask and not any(map(row.text, _STRUCTURE)))


def _unknown(target: States, length: int) -> Labels:
    return Labels(target, *target.read_cell("", "1" * length))


def _check_all_labelled(rows: Sequence[Row], structure: Sequence[Labels]) -> None:
    for row, labels in zip(rows, structure, strict=True):
        if "1" not in labels.mask and not any(map(row.text, _STRUCTURE)):
            raise row.error("it has no labels")


def _warn_of_contradiction(rows: Sequence[Row], eight: list[Labels | None], three: list[Labels | None]) -> None:
    """No error: sets reduce eight states in several ways, and a predictor's three need not follow from its eight."""
    differing, first = 0, None
    for row, fine, coarse in zip(rows, eight, three, strict=True):
        if fine and coarse and (reduced := fine.coarser) and reduced.values != coarse.values:
            count = int((replace(reduced, mask=coarse.mask).known != coarse.known).sum())
            differing, first = differing + count, first or (row if count else None)
    if first:
        message = (
            f"{first.file}: ss3 contradicts ss8 at {differing:,} residues, first in row {first.id[:80]!r}. "
            "Three states are taken from ss8; to use the ss3 column instead, ask for the labels ss3"
        )
        warnings.warn(message, InputWarning, stacklevel=4)
