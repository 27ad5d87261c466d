"""Telling a predictor's confidence, pLDDT, from the B-factors and flags that share its column."""

import re
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from ssp.read.structures.coordinates import Coordinates
from ssp.read.structures.detection import before_atoms
from ssp.read.structures.residues import Residue
from ssp.structures.neighbours import overlapping_spheres

CONFIDENT = 70.0

_REFINEMENT = re.compile(r"^(REMARK   3 +(REFINEMENT|PROGRAM)|_refine\.)", re.MULTILINE)
# ESMFold and OpenFold write PARENT, and AlphaFold 2 and ColabFold put the model's number three columns early.
_PREDICTOR = re.compile(
    r"(?i:plddt|(alpha|colab|esm|open|omega)fold|\bboltz\b)|^PARENT |^MODEL     1 {60}", re.MULTILINE
)
_MODELCIF_PLDDT = re.compile(r"_ma_qa_metric\.[^#]{0,2000}?(?i:plddt)")
# Predictors give even a disordered residue about 25.
_LOWEST_MEDIAN = 20
_CONTACT_DISTANCE = 12.0  # Å between alpha carbons
_CLEAR_CORRELATION = 0.3
_FEWEST_TO_CORRELATE = 30


class CannotTell(Exception):
    """The column may hold either."""


def assign_plddt(coordinates: Coordinates, text: str) -> bool:
    """Set each residue's pLDDT, from 0 to 100, if the file holds it, and say whether it does."""
    header = before_atoms(text)
    if coordinates.is_experimental or _REFINEMENT.search(header):
        return False
    residues = [residue for chain in coordinates.chains for residue in chain.residues if residue.b_factors]
    distinct = {value for residue in residues for value in residue.b_factors}
    if distinct <= {0, 1, 100} or not all(0 <= value <= 100 for value in distinct):
        return False
    scale = 100 if max(distinct) <= 1 else 1
    # Files give two decimals, which are read in single precision.
    values = np.round([fmean(residue.b_factors) * scale for residue in residues], 3)
    declared = bool(_PREDICTOR.search(header) or _MODELCIF_PLDDT.search(text))
    # A model that has been put in a cell may have been refined there, and have kept its title.
    if not declared or coordinates.has_cell:
        if len(distinct) == 1 or not _behaves_as_plddt(values, residues):
            return False
        if coordinates.has_cell and not declared:
            raise CannotTell
    for residue, value in zip(residues, values.tolist(), strict=True):
        residue.plddt = value
    return True


def _behaves_as_plddt(values: NDArray, residues: list[Residue]) -> bool:
    """pLDDT is highest in the core, and has a tail of low values. B-factors are the other way round."""
    typical, with_burial = median(values.tolist()), _correlation_with_burial(values, residues)
    if typical >= CONFIDENT and values.mean() <= typical and with_burial > -_CLEAR_CORRELATION:
        return True
    if typical >= _LOWEST_MEDIAN and values.max() >= CONFIDENT and with_burial > _CLEAR_CORRELATION:
        return True
    # Most predictors give a residue one value; so does refinement at low resolution.
    differ_by_atom = 2 * sum(len(set(residue.b_factors)) > 1 for residue in residues) > len(residues)
    if differ_by_atom and (typical < _LOWEST_MEDIAN or with_burial < -_CLEAR_CORRELATION):
        return False
    raise CannotTell


def _correlation_with_burial(values: NDArray, residues: list[Residue]) -> float:
    """Zero where there is too little to go by."""
    if len(values) < _FEWEST_TO_CORRELATE:
        return 0
    centres = np.array([residue.atoms.get("CA") or next(iter(residue.atoms.values())) for residue in residues])
    contacts = np.zeros(len(values))
    for first, _ in overlapping_spheres(centres, np.full(len(values), _CONTACT_DISTANCE / 2)):
        np.add.at(contacts, first, 1)
    return float(np.corrcoef(values, contacts)[0, 1]) if np.ptp(values) and np.ptp(contacts) else 0
