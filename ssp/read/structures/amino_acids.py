"""From residue names to the letters of their parent amino acids."""

from collections.abc import Collection

import gemmi
from Bio.Data.PDBData import protein_letters_3to1_extended

# Protonation states of Amber and CHARMM. In the PDB's own dictionary most of these are other compounds.
_FORCE_FIELD = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "H"),
    **{"CYX": "C", "CYM": "C", "ASH": "D", "GLH": "E", "LYN": "K", "ARN": "R"},
}
_PARENTS = protein_letters_3to1_extended | {"SEC": "U", "PYL": "O", "ASX": "B", "GLX": "Z", "UNK": "X"}


def parent_letters(structure: gemmi.Structure, deposited_names: Collection[str]) -> dict[str, str]:
    """The letter of every name that is known to be an amino acid in this structure."""
    declared = {
        modified.res_id.name: _PARENTS[modified.parent_comp_id]
        for modified in structure.mod_residues
        if modified.parent_comp_id in _PARENTS
    }
    simulated = {name: letter for name, letter in _FORCE_FIELD.items() if name not in deposited_names}
    return declared | _PARENTS | simulated
