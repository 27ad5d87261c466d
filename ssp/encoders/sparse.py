"""The dissertation's sparse encoding (§11.2): one input for each of the 20 amino acids."""

from collections.abc import Sequence

import numpy as np

from ssp.compute.runtime import on_device
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders.base import Encoder, EncoderSpec
from ssp.meta.arrays import Array

SPARSE = EncoderSpec("sparse", revision="1", overlap=32)

# The last row, all zeros, stands for every other letter.
_ONE_HOT = np.eye(len(AMINO_ACIDS) + 1, len(AMINO_ACIDS), dtype=np.float32)


class SparseEncoder(Encoder):
    cpu_batch = 8192
    width = len(AMINO_ACIDS)

    def encode(self, sequences: Sequence[str]) -> Array:
        return on_device(_ONE_HOT.take(encode("".join(sequences), AMINO_ACIDS), axis=0), self.device)
