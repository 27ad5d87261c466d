"""The dissertation's sparse encoding (§11.2): one input for each of the 20 amino acids."""

from collections.abc import Sequence

import numpy as np

from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders.base import Encoder, EnsembleDefaults

# The last row, all zeros, stands for every other letter.
_ONE_HOT = np.eye(len(AMINO_ACIDS) + 1, len(AMINO_ACIDS), dtype=np.float32)


class SparseEncoder(Encoder):
    width = len(AMINO_ACIDS)
    cpu_batch = 8192
    worth_caching = False  # one-hot rows are made faster than they are read
    # The dissertation's predictor (§11.2, §11.3). Thirteen letters say too little for eight states.
    ensemble_defaults = EnsembleDefaults(
        projection=0,
        hidden=50,
        epochs=14,
        rate=3e-2,
        dropout=0.0,
        decay=25,
        hidden_if_alone=10,
        coarse=True,
        decoded=False,
    )

    def features(self, sequences: Sequence[str]) -> np.ndarray:
        return _ONE_HOT.take(encode("".join(sequences), AMINO_ACIDS), axis=0)
