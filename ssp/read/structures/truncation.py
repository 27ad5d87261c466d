"""Telling a file that was cut at the end of a line, which still parses."""

import re
from collections.abc import Mapping

from ssp.core.errors import InputError
from ssp.read.structures.detection import ATOM_RECORD, before_atoms
from ssp.read.structures.placement import on_deposited_sequence
from ssp.read.structures.residues import ResolvedChain

_PDB_END = re.compile(r"\nEND(MDL)?(?!\S)")
_MODEL = re.compile(r"^MODEL +\d", re.MULTILINE)
_ENTRY_HEADER = re.compile(r"^(HEADER    .{40}\d\d-[A-Z]{3}-\d\d|PARENT )", re.MULTILINE)
_CLOSED_CATEGORY = re.compile(r"\n# *\nloop_ *\n_entity_poly_seq\.")


def check_whole_pdb(text: str, chains: list[ResolvedChain], sequences: Mapping[str, str]) -> None:
    """Many whole files have no END, so there must be a second sign."""
    if _PDB_END.search(text):
        return
    header = before_atoms(text)
    stated_proteins = {name for name, sequence in sequences.items() if sequence.strip("X")}
    cut = bool(_MODEL.search(header) or stated_proteins - {chain.name for chain in chains})
    if not cut and (ATOM_RECORD.match(line := _last_line(text)) or line.startswith("ANISOU")):
        placement = on_deposited_sequence(chains[-1])
        stops_early = placement is not None and placement.residues[-1] is None
        cut = bool(_ENTRY_HEADER.search(header)) or stops_early or _stops_in_a_residue(chains[-1])
    if cut:
        raise InputError("cut short: it stops before all that it announces; if it is whole, add a last line END")


def check_whole_mmcif(text: str, chains: list[ResolvedChain]) -> None:
    """The format has no end mark, but a writer that closes one category with # closes them all."""
    ends_in_atoms = text.startswith("\n_atom_site.", text.rfind("\n_")) and not _last_line(text).startswith("#")
    if ends_in_atoms and (_CLOSED_CATEGORY.search(text) or _stops_in_a_residue(chains[-1])):
        raise InputError("cut short: it stops among its atoms; if it is whole, add a last line #")


def _last_line(text: str) -> str:
    return text.rstrip().rpartition("\n")[2]


def _stops_in_a_residue(chain: ResolvedChain) -> bool:
    """Missing atoms say nothing where other residues lack them too."""
    *others, last = chain.residues
    return bool(others) and (
        (not last.has_backbone and all(residue.has_backbone for residue in others))
        or (not last.has_side_chain and all(residue.has_side_chain for residue in others))
    )
