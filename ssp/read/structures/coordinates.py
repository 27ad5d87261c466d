"""The protein chains of a PDB or mmCIF file: one model, one conformer, parent amino acids."""

import math
import re
from typing import NamedTuple

import gemmi

from ssp.core.errors import InputError
from ssp.read.structures.amino_acids import parent_letters
from ssp.read.structures.chains import Listed, divide_into_chains
from ssp.read.structures.detection import MAX_FILE_CHARACTERS, is_mmcif
from ssp.read.structures.pdb_format import read_pdb
from ssp.read.structures.periodic_box import check_not_torn, unwrap
from ssp.read.structures.residues import BACKBONE, TERMINAL_ATOMS, Residue, ResolvedChain
from ssp.read.structures.truncation import check_whole_mmcif, check_whole_pdb

_OTHER_NAMES_OF_O = ("OT1", "OC1", "O1")
_CAPS = ("NME", "NMA", "NAC", "NH2", "NHE", "CT3")
# Hydrogen and deuterium; force fields' virtual sites, lone pairs and pseudo-atoms; Rosetta's.
_NOT_A_HEAVY_ATOM = re.compile(r"\d*[HDMLQV]|NV$|CEN$")
_EXPERIMENT = re.compile("DIFFRACTION|NMR|MICROSCOPY|CRYSTALLOGRAPHY|SCATTERING", re.IGNORECASE)
_SMALLEST_CELL = 100  # Å³; files without a cell state a cube of 1 Å

# The pieces of one position: its alternative residue types, or the halves that a stray TER has made.
_Position = list[gemmi.Residue]


class Coordinates(NamedTuple):
    """A file's chains, whether it names an experimental method, and whether it has a unit cell or a box."""

    chains: list[ResolvedChain]
    is_experimental: bool
    has_cell: bool


def plain_text(text: str) -> str:
    """ASCII, since columns count bytes."""
    if len(text) > MAX_FILE_CHARACTERS:
        raise InputError(f"larger than the limit of {MAX_FILE_CHARACTERS:,} characters")
    return text if text.isascii() else text.replace("\xa0", " ").encode("ascii", "replace").decode()


def read_coordinates(text: str) -> Coordinates:
    """The protein chains of the first model, from :func:`plain_text`."""
    mmcif = is_mmcif(text)
    structure = _parse(text, mmcif)
    deposited = {
        entity.name: [gemmi.Entity.first_mon(names) for names in entity.full_sequence] for entity in structure.entities
    }
    letters = parent_letters(structure, {name for names in deposited.values() for name in names})
    sequences = {entity: "".join(letters.get(name, "X") for name in names) for entity, names in deposited.items()}
    listed = _amino_acids(structure[0], letters)
    is_experimental = bool(_EXPERIMENT.search(dict(structure.info).get("_exptl.method", "")))
    has_cell = structure.cell.volume > _SMALLEST_CELL
    if not is_experimental:
        residues = [each.residue for each in listed]
        if has_cell:
            unwrap(residues, structure.cell)
        check_not_torn(residues)
    if not (chains := divide_into_chains(listed, sequences)):
        raise InputError("it has no protein chain")
    if mmcif:
        check_whole_mmcif(text, chains)
    else:
        check_whole_pdb(text, chains, sequences)
    return Coordinates(chains, is_experimental, has_cell)


def _parse(text: str, mmcif: bool) -> gemmi.Structure:
    try:
        structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0]) if mmcif else read_pdb(text)
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError) as error:
        reason = " ".join(re.sub("^(string|data):", "line ", str(error)).split())
        raise InputError(f"damaged or cut short: {reason[:200]}") from error
    if not len(structure) or not structure[0].count_atom_sites():
        raise InputError("no atoms; it is not a PDB or mmCIF file of a structure")
    return structure


def _amino_acids(model: gemmi.Model, letters: dict[str, str]) -> list[Listed]:
    positions: list[tuple[str, int, _Position]] = []
    capped = set()
    for part, chain in enumerate(model):
        for residue in chain:
            if residue.name in _CAPS:
                capped.add(len(positions) - 1)
            if residue.seqid.num is None or not (residue.name in letters or _has_atoms(residue, *BACKBONE[:3])):
                continue
            if positions and _is_same_position(positions[-1], chain.name, part, residue):
                positions[-1][2].append(residue)
            else:
                positions.append((chain.name, part, [residue]))
    listed = []
    for i, (name, part, position) in enumerate(positions):
        first, read = position[0], _read_residue(name, position, letters, is_capped=i in capped)
        listed.append(Listed(read, name, first.segment, part, first.entity_id, first.het_flag == "H"))
    return listed


def _has_atoms(residue: gemmi.Residue, *names: str) -> bool:
    return all(residue.find_atom(name, "*") for name in names)


def _is_same_position(latest: tuple[str, int, _Position], chain: str, part: int, residue: gemmi.Residue) -> bool:
    """Across a TER record, one residue can go on, but it cannot have a second alpha carbon."""
    latest_chain, latest_part, pieces = latest
    if (latest_chain, pieces[0].seqid, pieces[0].segment) != (chain, residue.seqid, residue.segment):
        return False
    return latest_part == part or not (_has_atoms(residue, "CA") and any(_has_atoms(piece, "CA") for piece in pieces))


def _read_residue(chain: str, position: _Position, letters: dict[str, str], is_capped: bool) -> Residue:
    """Each atom where its occupancy is highest. Among equals the last listed wins, as in mkdssp."""
    first = position[0]
    residue = Residue(
        letters="".join(dict.fromkeys(letters.get(piece.name, "X") for piece in position)),
        number=first.seqid.num or 0,
        insertion_code=first.seqid.icode,
        index=None if first.label_seq is None else first.label_seq - 1,
    )
    atoms = [atom for piece in position for atom in piece if not _NOT_A_HEAVY_ATOM.match(atom.name)]
    if sum(atom.name == "CA" and not atom.has_altloc() for atom in atoms) > len(position):
        raise InputError(
            f"chain {chain!r} has residue {first.seqid} more than once; "
            "give each chain its own id, and each model a MODEL record"
        )
    for name, atom in {atom.name: atom for atom in sorted(atoms, key=lambda atom: atom.occ)}.items():
        x, y, z = atom.pos.tolist()
        if math.isfinite(x + y + z):
            residue.atoms[name] = (x, y, z)
            residue.b_factors.append(atom.b_iso)
    residue.is_terminal = is_capped or not TERMINAL_ATOMS.isdisjoint(residue.atoms)
    for name in _OTHER_NAMES_OF_O:
        if name in residue.atoms and "O" not in residue.atoms:
            residue.atoms["O"] = residue.atoms.pop(name)
    return residue
