"""From residue names to the letters of their parent amino acids."""

from collections.abc import Collection

import gemmi
from Bio.Data.PDBData import protein_letters_3to1, protein_letters_3to1_extended

# Protonation states of Amber, CHARMM and GROMACS. In the PDB's own dictionary most of these are other compounds.
_FORCE_FIELD = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "H"),
    **dict.fromkeys(("CYX", "CYM", "CYN"), "C"),
    **dict.fromkeys(("LYN", "LYP", "LSN"), "K"),
    **{"ASH": "D", "AS4": "D", "GLH": "E", "GL4": "E", "ARN": "R"},
}
_PARENTS = protein_letters_3to1_extended | {"SEC": "U", "PYL": "O", "ASX": "B", "GLX": "Z", "UNK": "X"}
_UNKNOWN_LIGAND = "UNL"


def parent_letters(structure: gemmi.Structure, deposited_names: Collection[str]) -> dict[str, str]:
    """The letter of every name that is known to be an amino acid in this structure."""
    declared = {
        modified.res_id.name: _PARENTS[modified.parent_comp_id]
        for modified in structure.mod_residues
        if modified.parent_comp_id in _PARENTS
    }
    simulated = {name: letter for name, letter in _FORCE_FIELD.items() if name not in deposited_names}
    return declared | _PARENTS | simulated


def is_amino_acid_name(name: str) -> bool:
    """One of the twenty, as the PDB or a force field names it."""
    return name in protein_letters_3to1 or name in _FORCE_FIELD


def three_letter_name(name: str) -> str:
    """Force fields add a letter after an amino acid for its state (LYSH), or before it for a terminus (NALA)."""
    return next(filter(is_amino_acid_name, (name[:3], name[1:])), _UNKNOWN_LIGAND)
