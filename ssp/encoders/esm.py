"""ESM-2 as an encoder."""

from collections.abc import Mapping

import numpy as np

from ssp.compute.layers import Layers
from ssp.compute.runtime import Runtime
from ssp.encoders.base import EncoderSpec, EnsembleDefaults
from ssp.encoders.esm_network import PADDING, hidden_states, tokenise
from ssp.encoders.esm_weights import CHECKPOINTS, EsmWeights, find_weights
from ssp.encoders.network import NetworkEncoder
from ssp.meta.arrays import Array


class EsmEncoder(NetworkEncoder):
    """The architecture's ``taps`` are the layers whose outputs, side by side, are the features."""

    cpu_batch = 1024
    gpu_pays = True
    ensemble_defaults = EnsembleDefaults(projection=32, hidden=96, epochs=6, stretch=32, dropout=0.1)
    first_residue = 1
    padding_token = PADDING
    threads_within_batch = True

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        super().__init__(spec, runtime)
        self.checkpoint = CHECKPOINTS[spec.name]
        self.taps = spec.architecture["taps"]
        self.width = len(self.taps) * self.checkpoint.width
        self.path = find_weights(self.checkpoint, runtime.esm_folder)

    @classmethod
    def understands(cls, spec: EncoderSpec) -> bool:
        return spec.architecture.keys() == {"taps"} and spec.revision == CHECKPOINTS[spec.name].revision

    def weights(self) -> Mapping[str, np.ndarray]:
        weights = EsmWeights(self.path, self.checkpoint)
        weights.verify()
        return weights

    def _graph_identity(self) -> str:
        """A graph is made only of verified weights, so one for this very file spares us reading the file again."""
        status = self.path.stat()
        return f"{self.identity} {self.path.resolve()} {status.st_size} {status.st_mtime_ns}"

    def tokens(self, sequence: str) -> np.ndarray:
        return tokenise(sequence)

    def forward(self, net: Layers, tokens: Array) -> Array:
        return hidden_states(net, tokens, self.checkpoint.width, self.taps, padded=self.on_torch)
