"""The compact encoder's network, for NumPy prediction and torch training alike.

Gated convolutions read each residue's neighbourhood. Between them, a wider trunk of attention and convolutions
works on groups of ``stride`` residues, where a parameter costs a fraction of the time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ssp.core.alphabet import AMINO_ACIDS
from ssp.meta.arrays import Array, namespace, rectified, softmax

LETTERS = len(AMINO_ACIDS) + 1  # and "unknown"
_STEM_REACH = 4
_HEADS = 4


@dataclass(frozen=True)
class Shape:
    """No dilation may exceed ``gap``."""

    width: int = 160
    dilations_before: Sequence[int] = (1, 3)
    dilations_after: Sequence[int] = (1, 4, 2, 1)
    stride: int = 4
    trunk_width: int = 256
    trunk_depth: int = 4
    attention_width: int = 128

    @property
    def gap(self) -> int:
        """Empty positions that keep a chain out of the next one's convolutions."""
        return max(_STEM_REACH, self.stride)

    def slot(self, length: Array) -> Array:
        """The room that a chain takes: whole groups, then the gap."""
        return -(-length // self.stride) * self.stride + self.gap

    def matrices(self) -> dict[str, tuple[int, int]]:
        """The inputs and outputs of every layer."""
        shapes = {
            "stem": ((2 * _STEM_REACH + 1) * LETTERS, self.width),
            "down": (self.stride * self.width, self.trunk_width),
            "up": (self.trunk_width, self.stride * self.width),
        }
        widths = {f"before{index}": self.width for index in range(len(self.dilations_before))}
        widths |= {f"after{index}": self.width for index in range(len(self.dilations_after))}
        for index in range(self.trunk_depth):
            widths[f"trunk{index}"] = self.trunk_width
            shapes[f"attention{index}.in"] = (self.trunk_width, 3 * self.attention_width)
            shapes[f"attention{index}.out"] = (self.attention_width, self.trunk_width)
        for name, width in widths.items():
            shapes |= {f"{name}.in": (3 * width, 2 * width), f"{name}.out": (width, width)}
        return shapes


def forward(weights: dict[str, Array], shape: Shape, letters: Array, chains: Array, spans: Sequence[slice]) -> Array:
    """Features of shape (rows, positions, width).

    Parameters
    ----------
    letters : (rows, positions, LETTERS)
        One-hot, and all zeros between chains.
    chains : (rows, positions)
        A positive number for each chain of a row, and 0 between chains.
    spans
        Cover the groups of a row without splitting a chain. Attention is computed within each.
    """
    xp = namespace(letters)
    rows, length = chains.shape
    group_chains = xp.amax(chains.reshape(rows, -1, shape.stride), axis=-1)
    present, group_present = (chains > 0)[..., None], (group_chains > 0)[..., None]
    biases = [_attention_bias(group_chains[:, span], shape.stride) for span in spans]

    x = _linear(_neighbourhood(letters, range(-_STEM_REACH, _STEM_REACH + 1)), weights["stem"])
    for index, dilation in enumerate(shape.dilations_before):
        x = x + _convolution(weights, f"before{index}", _normalised(x, present), dilation)

    groups = _linear(_normalised(x, present).reshape(rows, length // shape.stride, -1), weights["down"])
    for index in range(shape.trunk_depth):
        groups = groups + _convolution(weights, f"trunk{index}", _normalised(groups, group_present), 1)
        groups = groups + _attention(weights, f"attention{index}", _normalised(groups, group_present), spans, biases)
    x = x + _linear(_normalised(groups, group_present), weights["up"]).reshape(x.shape)

    for index, dilation in enumerate(shape.dilations_after):
        x = x + _convolution(weights, f"after{index}", _normalised(x, present), dilation)
    return _normalised(x, present)


def _linear(x: Array, matrix: Array) -> Array:
    return (x.reshape(-1, x.shape[-1]) @ matrix).reshape(*x.shape[:-1], -1)


def _normalised(x: Array, present: Array) -> Array:
    """Unit root mean square for each position, and zeros between chains."""
    mean_square = namespace(x).mean(x * x, axis=-1, keepdims=True)
    return x * (present / (mean_square + 1e-6) ** 0.5)


def _neighbourhood(x: Array, offsets: Sequence[int]) -> Array:
    """The features at each offset, side by side."""
    xp = namespace(x)
    reach, length = max(offsets), x.shape[1]
    edge = xp.zeros((len(x), reach, x.shape[2]), dtype=x.dtype, device=x.device)
    padded = xp.concatenate([edge, x, edge], axis=1)
    return xp.concatenate([padded[:, reach + offset : reach + offset + length] for offset in offsets], axis=-1)


def _convolution(weights: dict[str, Array], name: str, x: Array, dilation: int) -> Array:
    """Three taps, then a rectified gate."""
    width = x.shape[-1]
    hidden = _linear(_neighbourhood(x, (-dilation, 0, dilation)), weights[f"{name}.in"])
    return _linear(rectified(hidden[..., :width]) * hidden[..., width:], weights[f"{name}.out"])


def _attention_bias(chains: Array, stride: int) -> Array:
    """Each head prefers near groups to a different degree, and none looks at another chain."""
    xp = namespace(chains)
    place = xp.arange(chains.shape[1], dtype=xp.float32, device=chains.device) * stride
    slopes = 4.0 ** -xp.arange(2, 2 + _HEADS, dtype=xp.float32, device=chains.device)
    nearness = -slopes[:, None, None] * xp.abs(place[:, None] - place)
    return xp.where(chains[:, None, :, None] == chains[:, None, None, :], nearness, -xp.inf)


def _attention(weights: dict[str, Array], name: str, x: Array, spans: Sequence[slice], biases: list[Array]) -> Array:
    xp = namespace(x)
    rows, length, _ = x.shape
    heads = _linear(x, weights[f"{name}.in"]).reshape(rows, length, 3 * _HEADS, -1).swapaxes(1, 2)
    queries = heads[:, :_HEADS] * heads.shape[-1] ** -0.5
    keys, values = heads[:, _HEADS : 2 * _HEADS], heads[:, 2 * _HEADS :]
    mixed = [
        (softmax(queries[:, :, span] @ keys[:, :, span].mT + bias) @ values[:, :, span]).swapaxes(1, 2)
        for span, bias in zip(spans, biases, strict=True)
    ]
    return _linear(xp.concatenate(mixed, axis=1).reshape(rows, length, -1), weights[f"{name}.out"])
