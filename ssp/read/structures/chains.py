"""Dividing residues into chains. Peptide bonds count for more than the records that programs put between atoms."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.read.structures.residues import Residue, ResolvedChain

# Å. The alpha carbons of a real molecule never share a cube of this side.
_CUBE = 2.0
_MOST_SHARED_CUBES = 0.02


class Listed(NamedTuple):
    """A residue, and where the file lists it. ``part`` changes at each TER record."""

    residue: Residue
    chain: str
    segment: str
    part: int
    entity: str
    is_hetero: bool


def divide_into_chains(listed: list[Listed], sequences: Mapping[str, str]) -> list[ResolvedChain]:
    """``sequences`` are the deposited ones, by entity. A chain without a name takes that of its segment."""
    chains = []
    latest: dict[str, tuple[ResolvedChain, Listed, set[tuple[int, str]]]] = {}
    for fragment in filter(_is_polymer, _bonded_fragments(listed)):
        first, residues = fragment[0], [each.residue for each in fragment]
        name, numbers = first.chain or first.segment, {residue.author_number for residue in residues}
        chain, last, used = latest.get(name, (None, first, set()))
        if not (chain and used.isdisjoint(numbers) and _is_gap(last, first, chain)):
            chain, used = ResolvedChain(name, [], sequences.get(first.entity or name, "")), set()
            chains.append(chain)
        first.residue.follows_break = bool(chain.residues)
        chain.residues += residues
        used |= numbers
        latest[name] = chain, fragment[-1], used
    _check_one_model(chains)
    return chains


def _bonded_fragments(listed: list[Listed]) -> Iterator[list[Listed]]:
    start = 0
    for i, last in enumerate(listed, 1):
        if i == len(listed) or last.chain != listed[i].chain or not last.residue.is_bonded_to(listed[i].residue):
            yield listed[start:i]
            start = i


def _is_polymer(fragment: list[Listed]) -> bool:
    """A modified residue and a free amino acid are both HETATM, but only the first is bonded to the chain.

    Simulations write lipids and ions as ATOM, some under names that the PDB gives to amino acids.
    """
    return any(
        each.residue.index is not None or (not each.is_hetero and each.residue.atoms.keys() & {"CA", "C", "O"})
        for each in fragment
    )


def _is_gap(last: Listed, first: Listed, chain: ResolvedChain) -> bool:
    """Some programs write TER at every gap, others between chains of one name, and others nowhere."""
    if (last.part, last.segment) == (first.part, first.segment):
        return bool(chain.deposited_sequence) or not last.residue.is_terminal
    in_order = last.residue.author_number < first.residue.author_number
    return bool(first.chain) and in_order and not last.residue.is_terminal


def _check_one_model(chains: list[ResolvedChain]) -> None:
    """Frames that nothing parts would pass for chains, and bond to one another."""
    taken = defaultdict[str, set[tuple[float, ...]]](set)
    for chain in chains:
        alpha_carbons = (residue.atoms["CA"] for residue in chain.residues if "CA" in residue.atoms)
        cubes = {(x // _CUBE, y // _CUBE, z // _CUBE) for x, y, z in alpha_carbons}
        if len(cubes & taken[chain.name]) > 2 + _MOST_SHARED_CUBES * len(cubes):
            raise InputError(f"two copies of chain {chain.name!r} lie in one place; give each model a MODEL record")
        taken[chain.name] |= cubes
