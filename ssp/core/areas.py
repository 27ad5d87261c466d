"""The largest area that each residue can expose, in square ångströms (Tien et al. 2013, theoretical)."""

from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import AMINO_ACIDS, encode

_AREAS = (129, 167, 193, 223, 240, 104, 224, 197, 236, 201, 224, 195, 159, 225, 274, 155, 172, 174, 285, 263)
MAX_AREA = dict(zip(AMINO_ACIDS, _AREAS, strict=True))

_BY_CODE = np.array([*_AREAS, fmean(_AREAS)], np.float32)


def max_areas(sequence: str) -> NDArray[np.float32]:
    """Any other letter gets the mean of the twenty."""
    return _BY_CODE[encode(sequence, AMINO_ACIDS)]
