"""Finding the atoms that are near one another, in time and memory that grow with their number alone."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ssp.core.errors import InputError

# Å. A cube of this side holds about 150 atoms of a protein: enough to outweigh the cost of a call to NumPy.
_SIDE = 14.0
_MOST_IN_A_CUBE = 1_500
_AROUND = list(product((-1, 0, 1), repeat=3))


def overlapping_spheres(centres: NDArray, radii: NDArray) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Batches of index pairs. Each sphere is first in one run of pairs, which includes the pair with itself.

    No radius may be over 7 Å.
    """
    cubes: dict[tuple[float, ...], list[int]] = {}
    for i, corner in enumerate(np.floor(centres / _SIDE).tolist()):
        cubes.setdefault(tuple(corner), []).append(i)
    members = {corner: np.array(indices) for corner, indices in cubes.items()}
    if max(map(len, members.values()), default=0) > _MOST_IN_A_CUBE:
        raise InputError("its atoms lie on top of one another; coordinates must be in ångströms")
    reach = _SIDE / 2 + 2 * radii.max(initial=0)
    for (x, y, z), own in members.items():
        near = np.concatenate([members[key] for i, j, k in _AROUND if (key := (x + i, y + j, z + k)) in members])
        middle = (np.array([x, y, z]) + 0.5) * _SIDE
        near = near[np.abs(centres[near] - middle).max(axis=1) <= reach]
        here, there = centres[own] - middle, centres[near] - middle
        squares = (here**2).sum(axis=1)[:, None] + (there**2).sum(axis=1) - 2 * here @ there.T
        first, second = np.nonzero(squares < (radii[own, None] + radii[near]) ** 2)
        yield own[first], near[second]
