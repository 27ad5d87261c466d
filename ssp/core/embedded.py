"""What an encoder makes of one protein."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.prediction import Origin


class Embedded(NamedTuple):
    """``features`` has a row for each residue."""

    id: str
    sequence: str
    features: NDArray[np.float32]
    origin: Origin
    description: str = ""
