"""ESM-2's forward pass (Lin et al. 2023). The weights go by their names in the published files."""

from collections.abc import Iterator, Sequence

import numpy as np

from ssp.compute.layers import Layers
from ssp.compute.pieces import MAX_PIECE
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.meta.arrays import Array, namespace

HEADS = 20
START, PADDING, END, _FIRST_LETTER = 0, 1, 2, 4
EMBEDDING = "esm.embeddings.word_embeddings"

_LETTERS = "LAGVSERTIDPKQNFYMHWCXBUZO"
_FINAL_NORM = "esm.encoder.emb_layer_norm_after"
_PARTS_OF_A_BLOCK = (
    "attention.LayerNorm attention.self.query attention.self.key attention.self.value attention.output.dense "
    "LayerNorm intermediate.dense output.dense"
)
# Training zeroed the masked 15% × 80% of tokens and scaled the rest; the scaling holds at inference too.
_TOKEN_DROPOUT_SCALE = 1 - 0.15 * 0.8


def tokenise(sequence: str) -> np.ndarray:
    return np.concatenate([[START], encode(sequence.replace("J", "X"), _LETTERS) + _FIRST_LETTER, [END]])


def weight_names(layers: int) -> Iterator[str]:
    blocks = [f"esm.encoder.layer.{index}.{part}" for index in range(layers) for part in _PARTS_OF_A_BLOCK.split()]
    for name in (*blocks, _FINAL_NORM, "lm_head.dense", "lm_head.layer_norm"):
        yield from (name, f"{name}.bias")
    yield from (EMBEDDING, "lm_head.bias")


def hidden_states(net: Layers, tokens: Array, width: int, taps: Sequence[int], padded: bool) -> Array:
    """(rows, positions, taps × width): these layers' outputs, counting from 1, each through the final norm."""
    xp, angles = namespace(tokens), _rotary_angles(width // HEADS)
    bias = xp.where(tokens == PADDING, -np.inf, 0.0)[:, None, None] if padded else None
    x = net.embedding(EMBEDDING, tokens) * _TOKEN_DROPOUT_SCALE
    tapped = []
    for index in range(max(taps)):
        x = x + _attention(net, f"esm.encoder.layer.{index}.attention", x, angles, bias)
        x = x + _feed_forward(net, f"esm.encoder.layer.{index}", x)
        if index + 1 in taps:
            tapped.append(net.layer_norm(x, _FINAL_NORM))
    return xp.concatenate(tapped, axis=-1)


def _attention(net: Layers, name: str, x: Array, angles: np.ndarray, bias: Array | None) -> Array:
    x = net.layer_norm(x, f"{name}.LayerNorm")
    queries, keys, values = (net.linear(x, f"{name}.self.{part}") for part in ("query", "key", "value"))
    mixed = net.attention(net.rotary(queries, angles, HEADS), net.rotary(keys, angles, HEADS), values, HEADS, bias)
    return net.linear(mixed, f"{name}.output.dense", outliers=True)


def _feed_forward(net: Layers, name: str, x: Array) -> Array:
    hidden = net.gelu(net.linear(net.layer_norm(x, f"{name}.LayerNorm"), f"{name}.intermediate.dense"))
    return net.linear(hidden, f"{name}.output.dense", outliers=True)


def _rotary_angles(head_width: int) -> np.ndarray:
    """The model was trained with its frequencies rounded to float16."""
    frequencies = np.float16(10_000 ** -(np.arange(0, head_width, 2) / head_width))
    return np.arange(MAX_PIECE + 2, dtype=np.float32)[:, None] * frequencies


def amino_acid_logits(net: Layers, last_hidden: Array) -> Array:
    """The language model's scores for each position, in the order of ``AMINO_ACIDS``."""
    tokens = net.constant(tokenise(AMINO_ACIDS)[1:-1])
    hidden = net.layer_norm(net.gelu(net.linear(last_hidden, "lm_head.dense")), "lm_head.layer_norm")
    return hidden @ net.embedding(EMBEDDING, tokens).mT + net.embedding("lm_head.bias", tokens)
