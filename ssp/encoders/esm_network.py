"""ESM-2's forward pass (Lin et al. 2023), for inference on packed sequences."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ssp.compute.packing import lengths_of, positions, starts_of
from ssp.compute.runtime import on_device
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders.esm_attention import Attention, packed_attention
from ssp.encoders.precision import linear_layer

_HEADS = 20
_START, _END, _FIRST_LETTER = 0, 2, 4
_LETTERS = "LAGVSERTIDPKQNFYMHWCXBUZO"
# Training zeroed the masked 15% × 80% of tokens and scaled the rest; the scaling holds at inference too.
_TOKEN_DROPOUT_SCALE = 1 - 0.15 * 0.8
# Any natural protein will do for int8's calibration; this is Swiss-Prot's O34305.
_CALIBRATION = (
    "MEFIVYLAGEIHSNWREEIKEKTKSLKLPITFVGPMENHDRSDNIGEEIMGVQPNAVLKDDKASDINNFRTAVL"
    "MNKADFVIALFGEKYKQWNTAMDASYAIAKGKPLIIIRPESLHHPLKELSNKANITVETVNQAIKALSYLFETE"
)

ReadWeight = Callable[[str], Tensor]


def tokenise(sequences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of all the sequences, each between its two end tokens, and where the residues are."""
    lengths = lengths_of(sequences)
    starts = starts_of(lengths + 2)
    residues = positions(starts + 1, lengths)
    tokens = np.full((lengths + 2).sum(), _END)
    tokens[starts] = _START
    tokens[residues] = encode("".join(sequences).replace("J", "X"), _LETTERS) + _FIRST_LETTER
    return tokens, residues


def _affine(read: ReadWeight, name: str) -> tuple[Tensor, Tensor]:
    return read(f"{name}.weight"), read(f"{name}.bias")


def _normalised(x: Tensor, affine: tuple[Tensor, Tensor]) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], *affine)


class _Layer:
    def __init__(self, read: ReadWeight, prefix: str, precision: str) -> None:
        self.attention_norm = _affine(read, f"{prefix}.attention.LayerNorm")
        self.feed_norm = _affine(read, f"{prefix}.LayerNorm")
        query, key, value = (_affine(read, f"{prefix}.attention.self.{name}") for name in ("query", "key", "value"))
        # Rotary partners, half a head apart in the checkpoint, become neighbours: one complex number each.
        paired = torch.arange(len(query[0])).view(_HEADS, 2, -1).mT.flatten()
        weight, bias = (torch.cat([q[paired], k[paired], v]) for q, k, v in zip(query, key, value, strict=True))
        self.project = linear_layer(weight, bias, precision)
        self.merge = linear_layer(*_affine(read, f"{prefix}.attention.output.dense"), precision)
        self.widen = linear_layer(*_affine(read, f"{prefix}.intermediate.dense"), precision)
        self.narrow = linear_layer(*_affine(read, f"{prefix}.output.dense"), precision)

    def add_to(self, x: Tensor, rotation: Tensor, attend: Attention) -> None:
        heads = self.project(_normalised(x, self.attention_norm)).view(len(x), 3, _HEADS, -1)
        rotated = heads[:, :2].float()
        torch.view_as_complex(rotated.view(len(x), 2, -1, 2)).mul_(rotation)
        x += self.merge(attend(rotated[:, 0], rotated[:, 1], heads[:, 2]).flatten(1))
        x += self.narrow(torch.ops.aten.gelu_(self.widen(_normalised(x, self.feed_norm))))


class EsmNetwork:
    """Products run in the given precision; the residual stream and the rotary angles stay in float32."""

    def __init__(self, read: ReadWeight, layers: int, precision: str) -> None:
        self._exact = precision == "float32"
        self._embedding = read("esm.embeddings.word_embeddings.weight")
        self._final_norm = _affine(read, "esm.encoder.emb_layer_norm_after")
        # The stored frequencies were rounded to float16, and the model was trained with them so.
        self._frequencies = read("esm.encoder.layer.0.attention.self.rotary_embeddings.inv_freq")
        self._head = (
            _affine(read, "lm_head.dense"),
            _affine(read, "lm_head.layer_norm"),
            read("lm_head.bias"),
        )
        self._layers = []
        calibration, _ = self._embedded([_CALIBRATION])
        for index in range(layers):
            self._layers.append(_Layer(read, f"esm.encoder.layer.{index}", precision))
            if precision == "int8":
                self._layers[-1].add_to(*calibration)

    def _embedded(self, sequences: Sequence[str]) -> tuple[tuple[Tensor, Tensor, Attention], Tensor]:
        """What a layer works on, and which of its tokens are residues."""
        device = self._embedding.device.type
        sizes = lengths_of(sequences) + 2
        tokens, residues, places = (
            torch.as_tensor(on_device(array, device))
            for array in (*tokenise(sequences), positions(np.zeros_like(sizes), sizes))
        )
        angles = places[:, None] * self._frequencies
        rotation = torch.complex(angles.cos(), angles.sin()).repeat(1, _HEADS)[:, None]
        attend = packed_attention(sizes.tolist(), _HEADS, 2 * len(self._frequencies), device, self._exact)
        return (self._embedding[tokens] * _TOKEN_DROPOUT_SCALE, rotation, attend), residues

    @torch.inference_mode()
    def hidden_states(self, sequences: Sequence[str], taps: Sequence[int]) -> Tensor:
        """(residues, taps × width): these layers' outputs, counting from 1, each through the final layer norm."""
        (x, rotation, attend), residues = self._embedded(sequences)
        tapped = []
        for depth, layer in enumerate(self._layers[: max(taps)], start=1):
            layer.add_to(x, rotation, attend)
            if depth in taps:
                tapped.append(_normalised(x[residues], self._final_norm))
        return torch.cat(tapped, dim=1)

    @torch.inference_mode()
    def amino_acid_logits(self, last_hidden: Tensor) -> Tensor:
        """The language model's scores for each position, in the order of ``AMINO_ACIDS``."""
        dense, norm, bias = self._head
        tokens = (encode(AMINO_ACIDS, _LETTERS) + _FIRST_LETTER).tolist()
        hidden = _normalised(functional.gelu(functional.linear(last_hidden, *dense)), norm)
        return functional.linear(hidden, self._embedding[tokens], bias[tokens])
