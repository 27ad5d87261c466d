"""A model at work on a device: from a batch of sequences to their tracks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ssp.compute.devices import halving_on_memory_error, to_numpy
from ssp.compute.engine import Engine
from ssp.compute.lazy import Lazy
from ssp.compute.packing import lengths_of
from ssp.compute.runtime import Runtime
from ssp.core.tracks import Track
from ssp.encoders import open_encoder
from ssp.meta.arrays import Array
from ssp.model.ensemble import FLANK, Ensemble, spaced
from ssp.model.file import ModelContents
from ssp.storage.graphs import cached_graph

if TYPE_CHECKING:
    from ssp.compute.graph import Graph, Symbol

# Residues at once on a CPU: with more, the hidden layers leave the cache.
_STRETCH = 512
# The runtime rounds differently in very short arrays, and in last values that do not fill a vector register.
_BLOCK = 64


class Predictor:
    """Takes sequences of at most ``MAX_PIECE`` residues. Threads can share it."""

    def __init__(self, contents: ModelContents, runtime: Runtime) -> None:
        self.contents = contents
        self.encoder = open_encoder(contents.encoder, runtime)
        self._engine = Engine(lambda: cached_graph("ensembles", contents.digest, self._build))
        self._on_device = Lazy(lambda: [each.converted(self._tensor) for each in contents.ensembles])

    def __call__(self, sequences: Sequence[str]) -> list[Track]:
        """For each target, a track of all the sequences end to end."""
        return self.tracks(halving_on_memory_error(self.encoder.encode, sequences), lengths_of(sequences))

    def tracks(self, features: Array, lengths: np.ndarray) -> list[Track]:
        """Of the features of sequences with these lengths, end to end."""
        places, size = spaced(lengths)
        size += -(size - 2 * FLANK) % _BLOCK
        present = np.zeros(size, np.float32)
        present[places] = 1
        # Any row will do between chains, where `present` blanks it.
        rows = np.zeros(size, np.intp)
        rows[places] = np.arange(len(places))
        predict = self._predict_in_torch if self.encoder.on_torch else self._predict_in_stretches
        results = [result.take(places - FLANK, axis=0) for result in predict(features, rows, present)]
        return list(map(Track, self.contents.targets, results[::2], results[1::2], strict=True))

    def _predict_in_torch(self, *inputs: Array) -> list[np.ndarray]:
        features, rows, present = map(self._tensor, inputs)
        return list(map(to_numpy, _predict(self._on_device.get(), features[rows], present)))

    def _tensor(self, array: Array) -> Any:
        import torch

        return torch.as_tensor(array, device=self.encoder.device)

    def _predict_in_stretches(self, features: np.ndarray, rows: np.ndarray, present: np.ndarray) -> list[np.ndarray]:
        spans = (slice(start, start + _STRETCH + 2 * FLANK) for start in range(0, len(rows) - 2 * FLANK, _STRETCH))
        parts = [self._engine.run(features.take(rows[span], axis=0), present[span]) for span in spans]
        return list(map(np.concatenate, zip(*parts, strict=True)))

    def _build(self, graph: Graph) -> list[Symbol]:
        features = graph.input(np.float32, "span", self.encoder.width)
        return _predict(self.contents.ensembles, features, graph.input(np.float32, "span"))


def _predict(ensembles: Sequence[Ensemble], features: Array, present: Array) -> list[Array]:
    return [result for ensemble in ensembles for result in ensemble.predict(features, present)]
