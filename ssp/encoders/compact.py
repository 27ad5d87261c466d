"""The compact encoder: a small network distilled from ESM-2, stored whole in the model file."""

from collections.abc import Mapping
from dataclasses import fields

import numpy as np

from ssp.compute.layers import Layers
from ssp.compute.runtime import Runtime
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders.base import EncoderSpec
from ssp.encoders.compact_network import LETTERS, Shape, forward
from ssp.encoders.network import NetworkEncoder
from ssp.meta.arrays import Array, namespace


class CompactEncoder(NetworkEncoder):
    padding_token = LETTERS

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        super().__init__(spec, runtime)
        self.shape = Shape(**spec.architecture)
        self.width = self.shape.width

    @classmethod
    def understands(cls, spec: EncoderSpec) -> bool:
        known = {field.name for field in fields(Shape)}
        return spec.architecture.keys() <= known and spec.weights.keys() == Shape(**spec.architecture).matrices().keys()

    def choose_precision(self, asked: str) -> str:
        """bfloat16 would gain a network this small nothing."""
        chosen = super().choose_precision(asked)
        return "float32" if chosen == "bfloat16" else chosen

    def weights(self) -> Mapping[str, np.ndarray]:
        return self.spec.weights

    def tokens(self, sequence: str) -> np.ndarray:
        return encode(sequence, AMINO_ACIDS)

    def row_length(self, tokens: int) -> int:
        return self.shape.whole_groups(super().row_length(tokens))

    def forward(self, net: Layers, tokens: Array) -> Array:
        xp = namespace(tokens)
        chains = xp.asarray(tokens < self.padding_token, dtype=xp.int32)
        return forward(net, self.shape, tokens, chains)
