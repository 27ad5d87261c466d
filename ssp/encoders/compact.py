"""The compact encoder: a small network distilled from ESM-2, stored whole in the model file."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ssp.compute.packing import lengths_of, positions, starts_of
from ssp.compute.runtime import Runtime, on_device
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders.base import Encoder, EncoderSpec
from ssp.encoders.compact_network import LETTERS, Shape, forward
from ssp.meta.arrays import Array


class CompactEncoder(Encoder):
    cpu_batch = 2048
    gpu_pays_after = 150_000

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        super().__init__(spec, runtime)
        self.shape = Shape(**spec.settings["shape"])
        self.width = self.shape.width
        self.weights = {name: on_device(array.astype(np.float32), self.device) for name, array in spec.weights.items()}

    def encode(self, sequences: Sequence[str]) -> Array:
        lengths = lengths_of(sequences)
        slots = self.shape.slot(lengths)
        places = positions(starts_of(slots), lengths)
        letters = np.zeros((1, slots.sum(), LETTERS), np.float32)
        letters[0, places, encode("".join(sequences), AMINO_ACIDS)] = 1
        chains = np.zeros((1, slots.sum()), np.int32)
        chains[0, places] = np.repeat(np.arange(1, len(lengths) + 1), lengths)

        # A call costs more on a GPU, and the scores between different chains, which are thrown away, less.
        spans = _spans(slots // self.shape.stride, 32 if self.device == "cpu" else 1024)
        features = forward(
            self.weights, self.shape, on_device(letters, self.device), on_device(chains, self.device), spans
        )
        return features[0, on_device(places, self.device)]


def _spans(sizes: NDArray[np.int64], least: int) -> list[slice]:
    """Consecutive runs of these sizes, with small ones joined up to ``least``."""
    ends = np.cumsum(sizes).tolist()
    spans, start = [], 0
    for end in ends:
        if end - start >= least or end == ends[-1]:
            spans.append(slice(start, end))
            start = end
    return spans
