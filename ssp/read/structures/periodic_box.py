"""Making whole the molecules that a simulation has wrapped round the walls of its box."""

import math
from itertools import pairwise

import gemmi
import numpy as np

from ssp.core.errors import InputError
from ssp.read.structures.residues import BACKBONE, LONGEST_PEPTIDE_BOND, Point, Residue

# Å. No atom of an amino acid is so far from its alpha carbon, and no box is so small.
_RESIDUE_REACH = 10.0


def unwrap(residues: list[Residue], box: gemmi.UnitCell) -> None:
    """Move atoms by whole boxes, where that gives a residue its atoms or a chain its peptide bond."""
    moved = False
    for residue in residues:
        if centre := residue.atoms.get("CA"):
            for name, point in residue.atoms.items():
                if image := _image_within(_RESIDUE_REACH, point, centre, box):
                    residue.atoms[name], moved = image, True
    molecules = [residues[:1]]
    for before, residue in pairwise(residues):
        carbon, nitrogen = before.atoms.get("C"), residue.atoms.get("N")
        if carbon and nitrogen and (image := _image_within(LONGEST_PEPTIDE_BOND, nitrogen, carbon, box)):
            _move([residue], np.subtract(image, nitrogen))
            moved = True
        if not before.is_bonded_to(residue):
            molecules.append([])
        molecules[-1].append(residue)
    if moved:
        _gather(molecules, box)


def check_not_torn(residues: list[Residue]) -> None:
    for residue in residues:
        if residue.has_backbone and any(
            math.dist(residue.atoms[name], residue.atoms["CA"]) > _RESIDUE_REACH for name in BACKBONE
        ):
            raise InputError(
                f"the atoms of residue {residue.number} lie far apart, as across the wall of a periodic box that the "
                "file does not state; make the molecules whole first, with `gmx trjconv -pbc mol` or the like"
            )


def _gather(molecules: list[list[Residue]], box: gemmi.UnitCell) -> None:
    """Bring each next to those before it, since sheets span chains."""
    total, count = np.zeros(3), 0
    for molecule in molecules:
        points = np.array([point for residue in molecule for point in residue.atoms.values()]).reshape(-1, 3)
        if count and len(points):
            centre, anchor = np.array([points.mean(axis=0), total / count]).tolist()
            shift = np.array(_nearest_image(centre, anchor, box)) - centre
            _move(molecule, shift)
            points += shift
        total, count = total + points.sum(axis=0), count + len(points)


def _image_within(reach: float, point: Point, anchor: Point, box: gemmi.UnitCell) -> Point | None:
    """None if the point is within reach already, or in no image."""
    if math.dist(point, anchor) <= reach:
        return None
    image = _nearest_image(point, anchor, box)
    return image if math.dist(image, anchor) <= reach else None


def _nearest_image(point: Point, anchor: Point, box: gemmi.UnitCell) -> Point:
    position = gemmi.Position(*point)
    boxes = np.rint(box.fractionalize(position - gemmi.Position(*anchor)).tolist())
    image = position - box.orthogonalize(gemmi.Fractional(*boxes))
    return image.x, image.y, image.z


def _move(residues: list[Residue], shift: np.ndarray) -> None:
    dx, dy, dz = shift.tolist()
    for residue in residues:
        residue.atoms = {name: (x + dx, y + dy, z + dz) for name, (x, y, z) in residue.atoms.items()}
