"""Reading proteins from files of any format that holds them. docs/input.md gives the rules."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence

from ssp.core.errors import InputError, InputWarning
from ssp.core.records import Protein
from ssp.read.preview import ALIGNMENT_FORMATS, Previewed, is_read_once
from ssp.read.sequences.checker import Checker, Observer
from ssp.read.structures.detection import is_structure
from ssp.storage.files import PathLike, display_name, open_text

_KEPT_BYTES = 16_000_000

_TAKEN = "ssp reads proteins from FASTA, GenPept, UniProt, EMBL, PIR, PDB and mmCIF files, and from tables"


def read_proteins(path: PathLike, *more: PathLike, skip_invalid: bool = False) -> Iterator[Protein]:
    r"""The proteins of one or more files, lazily and in order.

    Parameters
    ----------
    path, *more
        FASTA, GenPept, UniProt, EMBL or PIR records, a table with a column of sequences, or a PDB or mmCIF
        structure. The format and any compression follow from the content. ``-`` is standard input.
    skip_invalid
        Go on past a bad record, with an ``InputWarning`` for each. It is still an error if none is good.

    Yields
    ------
    Protein
        It has an ``id``, a ``sequence`` and a ``description``; and from a structure, the numbering in ``chain``.

    Raises
    ------
    InputError
        At the first record that is no protein, with its file and line.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("peptides.csv").write_text("name,sequence\nmagainin,GIGKFLHSAK\n")
    >>> list(read_proteins("peptides.csv"))
    [Protein(id='magainin', sequence='GIGKFLHSAK')]
    """
    return read_files([path, *more], Checker(skip_invalid))


read_fasta = read_proteins


def read_files(paths: Iterable[PathLike], checker: Checker) -> Iterator[Protein]:
    for path in paths:
        yield from _read_file(path, checker)
    checker.finish()


def checked_proteins(
    paths: Sequence[PathLike], *, skip_invalid: bool = False, length: int = 0, observe: Observer | None = None
) -> tuple[Iterable[Protein], int | None]:
    """:func:`read_proteins`, but raising now what it would raise later; and the number of residues.

    A pipe can be read only once, so it is not checked ahead, and the number is None. Inputs that take little memory,
    are no structures and drew no warning are kept, and others are read again.
    ``length`` and ``observe`` are :class:`Checker`'s.
    """
    files = [path for path in paths if not is_read_once(path)]
    kept, residues = io.BytesIO(), 0  # as text, a tenth of the size of a peptide's objects
    checker, has_structures = Checker(skip_invalid, quiet=True, length=length), False
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        for path in files:
            for protein in _read_file(path, checker):
                residues += len(protein.sequence)
                has_structures = has_structures or protein.chain is not None
                if kept.tell() <= _KEPT_BYTES:
                    kept.write(f"{protein.id}\t{protein.sequence}\t{protein.description}\n".encode())
    again = read_files(paths, Checker(skip_invalid, length=length, observe=observe))
    if len(files) < len(paths):
        return again, None
    checker.finish()
    if kept.tell() > _KEPT_BYTES or has_structures or caught or checker.warnings:
        return again, residues
    kept.seek(0)
    return (Protein(*line[:-1].decode().split("\t")) for line in kept), residues


def _read_file(path: PathLike, checker: Checker) -> Iterator[Protein]:
    checker.name, checker.aligned = display_name(path), False
    with open_text(path) as stream:
        yield from filter(None, _read_by_content(Previewed(stream, checker.name), checker))


def _read_by_content(stream: Previewed, checker: Checker) -> Iterable[Protein | None]:
    """Each reader is imported only when it is needed, since its parser costs more than predicting a protein does."""
    if format := stream.signature():
        from ssp.read.sequences import flat_files

        if format in flat_files.BIOPYTHON_NAMES:
            return flat_files.read(stream, checker, format)
        advice = "pass --msa to predict from an alignment" if format in ALIGNMENT_FORMATS else _TAKEN
        raise InputError(f"{checker.name}: this is {format}; {advice}")
    if is_structure(stream.top):
        from ssp.read.sequences import structures

        return structures.read(stream, checker)
    if stream.top:
        from ssp.read.sequences import tables

        if tables.is_table(stream):
            return tables.read(stream, checker)
    from ssp.read.sequences import fasta

    return fasta.read(stream, checker)
