"""Labelled chains as a table: id, sequence, ss8, ss3, mask and cluster. docs/input.md gives the rules."""

import csv
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

from ssp.core.errors import InputError, InputWarning
from ssp.core.records import Chain, Labels
from ssp.core.targets import SS3, SS8, States
from ssp.read.residues import SequenceError, check_sequence, only_letters
from ssp.read.table import Row, column_name, read_table
from ssp.storage.files import PathLike, display_name, write_text

_STRUCTURE = {alphabet.name: alphabet for alphabet in (SS8, SS3)}
_NOT_LABELS = ("id", "sequence", "mask", "cluster")

# Other tools' spellings of coil, and DSSP 4's polyproline helix.
_COIL = "LP- ~"
_NORMAL_STATES = str.maketrans(SS8.letters.lower() + _COIL + _COIL.lower(), SS8.letters + "C" * 2 * len(_COIL))
_NOT_A_STATE = {alphabet: re.compile(f"[^{alphabet.letters}]") for alphabet in (SS3, SS8)}
_NOT_A_LABEL = re.compile("[^!-~]")

_SPREADSHEET_DAMAGE = re.compile(r"[0-9][.,0-9]*[eE]\+[0-9]+|[01]+[.,]0+|#[A-Z]+[?!]|Err:[0-9]+|inf")
_SPREADSHEET_DIGITS = 15
_IMPORT_AS_TEXT = "import the column as text, from the original file"


def read_dataset(path: PathLike, *, labels: str | None = None) -> list[Chain]:
    """The chains of a labelled table. All of them have the same alphabet.

    Parameters
    ----------
    path
        Separated by tabs, commas or semicolons, gzipped or not; ``-`` is standard input.
    labels
        The column to read. By default ``ss8`` if every row has it, and otherwise ``ss3``.
        Any other column holds the user's own labels, one ASCII character for each residue.
    """
    name = display_name(path)
    column = None if labels is None else column_name(labels)
    if column in _NOT_LABELS:
        raise InputError(f"the {column} column cannot be the labels")
    chains: list[Chain] = []
    unmasked_row, has_masks = None, False
    for row in read_table(path):
        if not chains:
            _check_columns(row, column)
        chains.append(_read_chain(row, column))
        if row.cells.get("mask", "").strip():
            has_masks = True
        else:
            unmasked_row = unmasked_row or row
    if not chains:
        raise InputError(f"{name}: the table has a header but no rows")
    if has_masks and unmasked_row:
        raise unmasked_row.error("its mask is empty, but other rows have one")
    _check_masks_kept_their_digits(chains, name)
    if labels is None or column in _STRUCTURE:
        return _with_one_structure_alphabet(chains, name)
    return _with_own_alphabet(chains, labels.strip(), name)


def write_dataset(chains: Iterable[Chain], path: PathLike) -> None:
    """Write chains as TSV, gzipped if the name ends in ``.gz``. The file appears whole or not at all."""
    chains = list(chains)
    names = {chain.alphabet.name for chain in chains}
    if len(names) > 1 and not names <= _STRUCTURE.keys():
        raise InputError(f"one table cannot mix these kinds of label: {', '.join(sorted(names))}")
    structure = names <= _STRUCTURE.keys()
    clustered = any(chain.cluster is not None for chain in chains)
    with write_text(path) as stream:
        writer = csv.writer(stream, csv.excel_tab, lineterminator="\n")
        writer.writerow(["id", "sequence", *(_STRUCTURE if structure else names), "mask", *["cluster"] * clustered])
        for chain in chains:
            states = [chain.ss8, chain.ss3] if structure else [chain.labels]
            writer.writerow([chain.id, chain.sequence, *states, chain.mask, *[chain.cluster] * clustered])


def read_sequence(row: Row) -> str:
    """Gaps and numbers are refused, unlike in FASTA: removing them would part residues from their labels."""
    sequence = row.cells["sequence"].strip().removesuffix("*")
    if sequence and not only_letters(sequence):
        position, stray = next((i, letter) for i, letter in enumerate(sequence, 1) if not only_letters(letter))
        raise row.error(f"{stray!r} at position {position} of the sequence is not an amino acid")
    try:
        check_sequence(sequence.upper())
    except SequenceError as error:
        raise row.error(str(error)) from None
    return sequence.upper()


def read_labels(row: Row, column: str, mask: str) -> str:
    """One label for each residue. Under a 0 of the mask anything goes, and a non-label comes back as C."""
    labels = _per_residue(row, column, len(mask))
    if alphabet := _STRUCTURE.get(column):
        labels = labels.translate(_NORMAL_STATES)
        unknown, accepted = _NOT_A_STATE[alphabet], f"{', '.join(alphabet.letters)}, or L or - for coil"
    else:
        unknown, accepted = _NOT_A_LABEL, "ASCII letters, digits and signs"
    for stray in unknown.finditer(labels):
        if mask[stray.start()] == "1":
            raise row.error(f"unknown label {stray[0]!r} at position {stray.end()} of {column}; use {accepted}")
    return unknown.sub("C", labels)


def _check_columns(row: Row, column: str | None) -> None:
    for alternatives in (["sequence"], [column] if column else list(_STRUCTURE)):
        if not row.cells.keys() & alternatives:
            found = ", ".join(repr(name[:40]) for name in row.cells if name)
            raise InputError(f"{row.file}: there is no {' or '.join(alternatives)} column; the header has {found}")


def _read_chain(row: Row, column: str | None) -> Chain:
    if not row.id:
        raise row.error("it has no id")
    sequence = read_sequence(row)
    mask = _read_mask(row, len(sequence))
    wanted = [column] if column else [name for name in _STRUCTURE if row.cells.get(name, "").strip()]
    # An all-coil chain in DSSP's own spelling is all spaces.
    wanted = wanted or [name for name in _STRUCTURE if row.cells.get(name)]
    if not wanted:
        raise row.error("it has no labels")
    labels, *_ = [read_labels(row, name, mask) for name in wanted]
    alphabet = _STRUCTURE.get(wanted[0], States(wanted[0], ""))
    return Chain(row.id, sequence, (Labels(alphabet, labels, mask),), row.cells.get("cluster", "").strip() or None)


def _read_mask(row: Row, length: int) -> str:
    if not row.cells.get("mask", "").strip():
        return "1" * length
    mask = _per_residue(row, "mask", length)
    if stray := mask.lstrip("01"):
        raise row.error(f"the mask holds {stray[0]!r}; it takes 1 for a scored residue and 0 for another")
    return mask


def _per_residue(row: Row, column: str, length: int) -> str:
    cell = row.cells[column]
    text = cell.strip()
    if _SPREADSHEET_DAMAGE.fullmatch(text) and (len(text) != length or column == "mask"):
        raise row.error(f"a spreadsheet has turned its {column} into {text[:20]!r}; {_IMPORT_AS_TEXT}")
    # Spaces at the ends can be DSSP's coil, and an apostrophe is how a spreadsheet marks text.
    for reading in (text, cell, text.removeprefix("'")):
        if len(reading) == length:
            return reading
    reason = f"the sequence has {length:,} residues, but {column} has {len(text):,} characters"
    if text.isdigit() and len(text) < length and text[0] != "0":
        reason += f"; if a spreadsheet dropped leading zeros, {_IMPORT_AS_TEXT}"
    raise row.error(reason)


def _check_masks_kept_their_digits(chains: list[Chain], name: str) -> None:
    """A spreadsheet that takes a mask for a number keeps 15 digits, and can write zeros for the rest."""
    long_masks = [chain.mask for chain in chains if len(chain.mask) > 2 * _SPREADSHEET_DIGITS]
    if len(long_masks) > 1 and max(mask.rfind("1") for mask in long_masks) == _SPREADSHEET_DIGITS - 1:
        raise InputError(
            f"{name}: every mask is 0 after its first {_SPREADSHEET_DIGITS} digits, "
            f"as when a spreadsheet rounds it; {_IMPORT_AS_TEXT}"
        )


def _with_one_structure_alphabet(chains: list[Chain], name: str) -> list[Chain]:
    three_state = [chain for chain in chains if chain.alphabet == SS3]
    if len(three_state) in (0, len(chains)):
        return chains
    message = f"{name}: row {three_state[0].id[:80]!r} has no ss8, so every row is read in three states"
    warnings.warn(message, InputWarning, stacklevel=3)
    return [replace(chain, observed=(chain.labels_of("ss3"),)) for chain in chains]


def _with_own_alphabet(chains: list[Chain], column: str, name: str) -> list[Chain]:
    letters: set[str] = set()
    for chain in chains:
        letters.update(compress(chain.labels, map("1".__eq__, chain.mask)) if "0" in chain.mask else chain.labels)
    if not letters:
        raise InputError(f"{name}: every residue is masked")
    alphabet = States(column, "".join(sorted(letters)))
    # What stands under a 0 of the mask means nothing, but has to be a letter of the alphabet.
    known = {code: alphabet.letters[0] for code in range(128) if chr(code) not in letters}
    return [replace(chain, observed=(Labels(alphabet, chain.labels.translate(known), chain.mask),)) for chain in chains]
