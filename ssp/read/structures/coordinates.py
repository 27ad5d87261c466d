"""The protein backbone of a PDB or mmCIF file: one model, one conformer, parent amino acids."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from statistics import fmean

import gemmi

from ssp.core.errors import InputError
from ssp.read.structures.amino_acids import parent_letters
from ssp.read.structures.residues import BACKBONE, Point, Residue, ResolvedChain

_LONGEST_PEPTIDE_BOND = 2.5  # Å, as in DSSP
_BACKBONE_NAMES = {name: name for name in BACKBONE} | dict.fromkeys(("OT1", "OC1", "O1"), "O")
_CARBOXYL_NAMES = ("OXT", "OT2", "OC2", "O2")
# Old entries have line numbers where the element and the charge now stand.
_PDB_COLUMNS = 76
_MMCIF_BLOCK = re.compile(r"^\s{0,80}data_", re.MULTILINE | re.IGNORECASE)
_PREDICTORS = re.compile("alphafold|esmfold|colabfold", re.IGNORECASE)

# The alternative residue types at one position; nearly always there is one.
Position = list[gemmi.Residue]


def read_chains(text: str) -> list[ResolvedChain]:
    """The protein chains of the first model."""
    structure = _parse(text)
    if not len(structure) or not structure[0].count_atom_sites():
        raise InputError("no atoms; it is not a PDB, mmCIF or DSSP file of a structure")
    deposited = {
        entity.name: [gemmi.Entity.first_mon(names) for names in entity.full_sequence] for entity in structure.entities
    }
    letters = parent_letters(structure, {name for names in deposited.values() for name in names})
    plddt_scale = _plddt_scale(structure, text)
    chains = []
    for name, positions in _protein_positions(structure[0], letters):
        residues = [_read_residue(name, position, letters, plddt_scale) for position in positions]
        if residues := _without_ligands(residues, positions):
            # The entities of a PDB file are named after its chains.
            names = deposited.get(positions[0][0].entity_id or name, [])
            chains.append(ResolvedChain(name, residues, "".join(letters.get(name, "X") for name in names)))
    if not chains:
        raise InputError("it has no protein chain")
    return chains


def _parse(text: str) -> gemmi.Structure:
    try:
        if _MMCIF_BLOCK.search(text):
            return gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        return gemmi.read_pdb_string(text, max_line_length=_PDB_COLUMNS, split_chain_on_ter=True)
    except (RuntimeError, ValueError, IndexError) as error:
        reason = " ".join(re.sub("^(string|data):", "line ", str(error)).split())
        raise InputError(f"damaged or cut short: {reason[:200]}") from error


def _protein_positions(model: gemmi.Model, letters: dict[str, str]) -> list[tuple[str, list[Position]]]:
    """Chains by name. Simulations leave it blank, and part their chains by TER records or segment ids."""
    chains: list[tuple[str, list[Position]]] = []
    latest: dict[tuple[str, str], list[Position]] = {}
    for part in model:
        amino_acids = (residue for residue in part if _is_amino_acid(residue, letters))
        for segment, residues in groupby(amino_acids, attrgetter("segment")):
            positions = [list(mixture) for _, mixture in groupby(residues, attrgetter("seqid"))]
            key = (part.name, "" if part.name else segment)
            if part.name and key in latest and _continues(latest[key][-1][0], positions[0][0]):
                latest[key] += positions
            else:
                latest[key] = positions
                chains.append((part.name or segment, positions))
    return chains


def _is_amino_acid(residue: gemmi.Residue, letters: dict[str, str]) -> bool:
    if residue.seqid.num is None:
        return False
    return residue.name in letters or all(residue.find_atom(name, "*") for name in BACKBONE[:3])


def _continues(last: gemmi.Residue, first: gemmi.Residue) -> bool:
    """Some programs write TER at every gap, and others between chains that have one name."""
    return last.seqid < first.seqid and not any(last.find_atom(name, "*") for name in _CARBOXYL_NAMES)


def _read_residue(chain: str, position: Position, letters: dict[str, str], plddt_scale: int | None) -> Residue:
    first = position[0]
    return Residue(
        letters="".join(letters.get(residue.name, "X") for residue in position),
        number=first.seqid.num or 0,
        insertion_code=first.seqid.icode,
        index=None if first.label_seq is None else first.label_seq - 1,
        backbone=_backbone(chain, position),
        plddt=fmean(atom.b_iso for atom in first) * plddt_scale if plddt_scale else None,
    )


def _backbone(chain: str, position: Position) -> dict[str, Point]:
    """Each atom where its occupancy is highest. Among equals the last listed wins, as in mkdssp."""
    atoms = [atom for residue in position for atom in residue if atom.name in _BACKBONE_NAMES]
    if sum(atom.name == "CA" and not atom.has_altloc() for atom in atoms) > len(position):
        raise InputError(
            f"chain {chain!r} has residue {position[0].seqid} more than once; "
            "give each chain its own id, and each model a MODEL record"
        )
    backbone = {}
    # An alias of O counts only where there is no O.
    for atom in sorted(atoms, key=lambda atom: (atom.name in BACKBONE, atom.occ)):
        x, y, z = atom.pos.tolist()
        if math.isfinite(x + y + z):
            backbone[_BACKBONE_NAMES[atom.name]] = (x, y, z)
    return backbone


def _without_ligands(residues: list[Residue], positions: list[Position]) -> list[Residue]:
    """A modified residue and a free amino acid are both HETATM, but only the first is bonded to the chain."""
    return [
        residues[i]
        for fragment in _bonded_fragments(residues)
        if any(positions[i][0].het_flag != "H" or residues[i].index is not None for i in fragment)
        for i in fragment
    ]


def _bonded_fragments(residues: list[Residue]) -> Iterator[range]:
    """Also marks the residues that follow a break."""
    start = 0
    for i in range(1, len(residues)):
        carbon, nitrogen = residues[i - 1].backbone.get("C"), residues[i].backbone.get("N")
        if not (carbon and nitrogen and math.dist(carbon, nitrogen) <= _LONGEST_PEPTIDE_BOND):
            residues[i].follows_break = True
            yield range(start, i)
            start = i
    yield range(start, len(residues))


def _plddt_scale(structure: gemmi.Structure, text: str) -> int | None:
    """What turns the B-factor column into pLDDT from 0 to 100, or None if it holds something else."""
    header = dict(structure.info)
    method = header.get("_exptl.method", "").upper()
    if method and "THEORETICAL" not in method:
        return None
    declared = "_ma_qa_metric" in text or _PREDICTORS.search(header.get("_struct.title", ""))
    per_residue = ({atom.b_iso for atom in residue} for chain in structure[0] for residue in chain)
    # AlphaFold 2 and ColabFold write no header, but give all the atoms of a residue one value.
    if not (declared or all(len(values) == 1 for values in per_residue)):
        return None
    lowest, highest = structure[0].calculate_b_iso_range()
    if highest > 100 or (lowest == highest and not declared):
        return None
    return 100 if highest <= 1 else 1
