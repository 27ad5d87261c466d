"""The dissertation's sparse encoding (§11.2): one input for each of the 20 amino acids."""

from collections.abc import Sequence

import numpy as np

from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders.base import Encoder

# The last row, all zeros, stands for every other letter.
_ONE_HOT = np.eye(len(AMINO_ACIDS) + 1, len(AMINO_ACIDS), dtype=np.float32)


class SparseEncoder(Encoder):
    width = len(AMINO_ACIDS)
    cpu_batch = 8192

    def features(self, sequences: Sequence[str]) -> np.ndarray:
        return _ONE_HOT.take(encode("".join(sequences), AMINO_ACIDS), axis=0)
