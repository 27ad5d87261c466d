"""Placing resolved residues on the whole sequence of their chain."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.read.residues import check_sequence
from ssp.read.structures.residues import Residue, ResolvedChain

# A larger jump in numbering is more often a convention, as in fusion proteins, than a count of residues.
_LONGEST_INFERRED_GAP = 100
_LEAST_AGREEMENT = 0.9
_MOST_ALIGNMENT_CELLS = 10**8
_UNRESOLVED = "?"


class Placement(NamedTuple):
    """A sequence, and for each of its letters the resolved residue, if there is one."""

    sequence: str
    residues: list[Residue | None]


class PlacedChain(NamedTuple):
    """A chain under the author's name for it, with the resolved residue, if any, at each letter of its sequence."""

    name: str
    sequence: str
    residues: list[Residue | None]


def place_chains(chains: list[ResolvedChain]) -> tuple[list[PlacedChain], list[str]]:
    """The chains that have a usable sequence, and a line on each that is left out or in doubt."""
    placed, problems = [], []
    for chain in chains:
        deposited = on_deposited_sequence(chain)
        sequence, residues = deposited or on_resolved_sequence(chain)
        try:
            if not sequence.strip("X"):
                raise InputError("its sequence is unknown")
            check_sequence(sequence)
        except InputError as error:
            problems.append(f"chain {chain.name!r}: {error}; skipped")
            continue
        if chain.deposited_sequence and not deposited:
            problems.append(f"chain {chain.name!r}: its atoms do not fit its stated sequence, so that was ignored")
        placed.append(PlacedChain(chain.name, sequence, residues))
    return placed, problems


def on_deposited_sequence(chain: ResolvedChain) -> Placement | None:
    """None if the file has no sequence for the chain, or has one that the coordinates contradict."""
    sequence, residues = chain.deposited_sequence, chain.residues
    if not sequence:
        return None
    stated = [(residue.index, residue) for residue in residues]
    numbered = [(residue.number - 1, residue) for residue in residues]
    for proposal in (stated, numbered):
        placement = _place(sequence, proposal)
        if list(filter(None, placement.residues)) == residues:
            return placement
    placement = _place(sequence, _align(sequence, on_resolved_sequence(chain)))
    return placement if sum(map(bool, placement.residues)) >= _LEAST_AGREEMENT * len(residues) else None


def on_resolved_sequence(chain: ResolvedChain) -> Placement:
    """X stands for each residue that the numbering skips at a break, so that fragments are not spliced."""
    residues: list[Residue | None] = [chain.residues[0]]
    for before, residue in pairwise(chain.residues):
        if residue.follows_break:
            skipped = residue.number - before.number - 1
            residues += [None] * (min(skipped, _LONGEST_INFERRED_GAP) if skipped >= 0 else 1)
        residues.append(residue)
    return Placement("".join(residue.letters[0] if residue else "X" for residue in residues), residues)


def _place(sequence: str, proposal: Iterable[tuple[int | None, Residue]]) -> Placement:
    """Leaves out each residue that is not what the sequence has at the proposed index."""
    residues: list[Residue | None] = [None] * len(sequence)
    for index, residue in proposal:
        if index is not None and 0 <= index < len(sequence) and _agrees(residue, sequence[index]):
            residues[index] = residue
    return Placement(sequence, residues)


def _agrees(residue: Residue, letter: str) -> bool:
    return letter in residue.letters or "X" in (letter, residue.letters)


def _align(sequence: str, resolved: Placement) -> list[tuple[int, Residue]]:
    """The gaps that the numbering suggests match anything, which anchors short fragments."""
    pattern = "".join(residue.letters[0] if residue else _UNRESOLVED for residue in resolved.residues)
    if (start := sequence.find(pattern)) >= 0:
        pairs = list(enumerate(resolved.residues, start))
    elif len(sequence) * len(pattern) > _MOST_ALIGNMENT_CELLS:
        pairs = []
    else:
        from Bio.Align import PairwiseAligner  # slow to import, and seldom needed

        aligner = PairwiseAligner(match_score=2, mismatch_score=-2, open_gap_score=-1.5, extend_gap_score=-0.01)
        aligner.end_gap_score = 0
        aligner.wildcard = _UNRESOLVED
        columns = aligner.align(sequence, pattern)[0].indices.T.tolist()
        pairs = [(index, resolved.residues[i]) for index, i in columns if i >= 0]
    return [(index, residue) for index, residue in pairs if residue]
