"""Predicts every substitution at chosen positions."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, tee
from operator import index
from string import ascii_letters
from typing import Any, NamedTuple

from ssp.compute.pieces import faded, pieces
from ssp.core.alphabet import AMINO_ACIDS
from ssp.core.errors import InputError, InputWarning
from ssp.core.records import Protein
from ssp.core.substitutions import Substitution, parse_positions
from ssp.core.targets import SS3, SS8
from ssp.model.jobs import PredictingOne
from ssp.model.model import Model
from ssp.model.resuming import run_job
from ssp.read.proteins import as_protein, as_proteins
from ssp.read.residues import quoted


class Site(NamedTuple):
    """A residue's offset in its sequence, and what the user calls it."""

    offset: int
    position: int | str


class _Variant(NamedTuple):
    """The pieces of a protein that hold a site, with a mutant residue there; or, if that is empty, as they are."""

    protein: Protein
    pieces: list[slice]
    site: Site
    mutant: str

    def sequences(self) -> Iterator[str]:
        sequence, at = self.protein.sequence, self.site.offset
        residue = self.mutant or sequence[at]
        return (sequence[piece.start : at] + residue + sequence[at + 1 : piece.stop] for piece in self.pieces)


def scan(
    model: Model, proteins: Any, positions: str | Iterable[int] | None = None, start: int = 1
) -> Iterator[Substitution]:
    """The effect of each substitution on the predicted structure at its own position, lazily.

    That is the model's opinion of a sequence, and no measure of stability or function.

    Parameters
    ----------
    model
        From :func:`ssp.load`.
    proteins
        What :meth:`Model.predict` or :meth:`Model.predict_many` takes.
    positions
        Numbers, or text such as ``"7,23-34"``. By default, all.
    start
        The number of each protein's first residue. A protein from a structure keeps its author's numbers.

    Yields
    ------
    Substitution
        Named tuples, of which ``pandas.DataFrame`` makes a table.

    Examples
    --------
    >>> rows = list(ssp.scan(ssp.load("classic"), "MKELAEKLAEELKKLG", positions=[8]))
    >>> worst = min(rows, key=lambda row: row.helix)
    >>> len(rows), worst.wild_type, worst.position, worst.mutant
    (19, 'L', 8, 'P')
    """
    if not (target := next((target for target in model.targets if target in (SS3, SS8)), None)):
        raise InputError(f"a scan needs a model of secondary structure, and {model.name} does not predict it")
    try:
        records = as_proteins(proteins)
    except TypeError:
        records = iter([as_protein(proteins)])
    if positions is not None:
        positions = parse_positions(positions) if isinstance(positions, str) else set(map(index, positions))
    overlap = model.contents.encoder.overlap
    variants = (each for record in records for each in _variants(record, sites(record, positions, start), overlap))
    return _substitutions(model, PredictingOne(model.only(target.name), target), variants)


def sites(protein: Protein, positions: Collection[int] | None, start: int) -> list[Site]:
    """In the order of the sequence."""
    if structure := getattr(protein, "chain", None):
        return _sites_in_structure(protein.id, structure.numbers, positions)
    numbers = range(start, start + len(protein.sequence))
    if missing := [position for position in positions or () if position not in numbers]:
        raise InputError(
            f"record {quoted(protein.id)} has no position {min(missing)}; it runs from {start} to {numbers[-1]}"
        )
    return [Site(position - start, position) for position in (numbers if positions is None else sorted(positions))]


def _sites_in_structure(id: str, labels: Sequence[str], positions: Collection[int] | None) -> list[Site]:
    """An author's numbers have gaps, which a range may span, and insertion codes: 60 stands for 60A too."""
    found = [
        Site(offset, label if label[-1].isalpha() else int(label))
        for offset, label in enumerate(labels)
        if label and (positions is None or int(label.rstrip(ascii_letters)) in positions)
    ]
    if not found:  # the positions may be meant for another chain of the same file
        message = f"record {quoted(id)} has no resolved residue at these positions, in its author's numbering"
        warnings.warn(message, InputWarning, stacklevel=2)
    return found


def mutants(wild_type: str) -> str:
    return AMINO_ACIDS.replace(wild_type, "")


def _variants(protein: Protein, chosen: list[Site], overlap: int) -> Iterator[_Variant]:
    """The mutants that share their pieces follow one wild type."""
    cuts = pieces(len(protein.sequence), overlap)
    for holding, group in groupby(chosen, lambda site: [cut for cut in cuts if cut.start <= site.offset < cut.stop]):
        together = list(group)
        yield _Variant(protein, holding, together[0], "")
        for site in together:
            yield from (_Variant(protein, holding, site, mutant) for mutant in mutants(protein.sequence[site.offset]))


def _substitutions(model: Model, job: PredictingOne, variants: Iterable[_Variant]) -> Iterator[Substitution]:
    variants, ahead = tee(variants)
    sequences = chain.from_iterable(variant.sequences() for variant in ahead)
    results = chain.from_iterable(run_job(model.executor, job, sequences))
    for protein, holding, site, mutant in variants:
        parts = [probabilities for _, probabilities in islice(results, len(holding))]
        found = parts[0] if len(parts) == 1 else faded(parts, model.contents.encoder.overlap)
        if not mutant:
            wild_type = found
            continue
        row = site.offset - holding[0].start
        change = found[row] - wild_type[row]
        if coarser := job.target.coarser:
            change = change @ coarser.matrix
        yield Substitution(protein.id, site.position, protein.sequence[site.offset], mutant, *change.tolist())
