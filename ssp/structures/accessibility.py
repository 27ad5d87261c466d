"""The area of each residue that water can reach, by Shrake and Rupley's dots with DSSP's radii.

mkdssp would need a run for each chain, and most of that run's time goes on this.
"""

import numpy as np
from numpy.typing import NDArray

from ssp.read.structures.residues import Residue
from ssp.structures.neighbours import overlapping_spheres

# Å
_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4}
_OTHER_RADIUS = 1.8
_WATER_RADIUS = 1.4
# A multiple of 64, so that an atom's dots fill whole words.
_DOT_COUNT = 192


def _spiral(count: int) -> NDArray[np.float32]:
    """(4, count): directions that share the sphere evenly, over a row of ones."""
    steps = np.arange(count)
    z, turn = (2 * steps + 1) / count - 1, steps * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - z**2)
    return np.array([ring * np.cos(turn), ring * np.sin(turn), z, np.ones(count)], np.float32)


_DOTS = _spiral(_DOT_COUNT)


def assign_areas(chain: list[Residue]) -> None:
    """Set the area of each whole residue, with nothing around the chain.

    If most side chains are absent, the rest would seem exposed, and none gets an area.
    """
    residues = [residue for residue in chain if residue.has_backbone]
    larger = [residue.has_side_chain for residue in residues if residue.letters not in ("G", "A")]
    if not residues or 2 * sum(larger) < len(larger):
        return
    centres = np.array([point for residue in residues for point in residue.atoms.values()])
    radii = np.array([_RADII.get(name, _OTHER_RADIUS) for residue in residues for name in residue.atoms])
    owners = np.repeat(np.arange(len(residues)), [len(residue.atoms) for residue in residues])
    areas = np.bincount(owners, _exposed_areas(centres, radii + _WATER_RADIUS))
    for residue, area in zip(residues, areas.tolist(), strict=True):
        residue.area = area if residue.has_side_chain else None


def _exposed_areas(centres: NDArray, radii: NDArray) -> NDArray:
    buried = np.zeros(len(radii))
    for atom, neighbour in overlapping_spheres(centres, radii):
        # A neighbour covers the dots that lie beyond a plane, the one in which the two spheres meet.
        offsets = centres[neighbour] - centres[atom]
        planes = np.empty((len(atom), 4), np.float32)
        planes[:, :3] = offsets
        squares = np.einsum("ij,ij->i", offsets, offsets)
        planes[:, 3] = (radii[neighbour] ** 2 - radii[atom] ** 2 - squares) / (2 * radii[atom])
        covered = np.packbits(planes @ _DOTS > 0).view(np.uint64).reshape(len(atom), -1)
        starts = np.flatnonzero(np.diff(atom, prepend=-1))
        buried[atom[starts]] = np.bitwise_count(np.bitwise_or.reduceat(covered, starts)).sum(axis=1)
    return 4 * np.pi * radii**2 * (1 - buried / _DOT_COUNT)
