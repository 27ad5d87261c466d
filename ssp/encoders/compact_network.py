"""The compact encoder's network, for training and prediction alike.

Gated convolutions read each residue's neighbourhood. Between them, a wider trunk of attention and convolutions
works on groups of ``stride`` residues, where a parameter costs a fraction of the time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssp.compute.layers import Layers
from ssp.core.alphabet import AMINO_ACIDS
from ssp.meta.arrays import Array, namespace, rectified

LETTERS = len(AMINO_ACIDS) + 1  # and "unknown"
_ONE_HOT = np.eye(LETTERS + 1, LETTERS, dtype=np.float32)  # the last row is for padding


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
    heads: int = 4
    stem_reach: int = 4

    @property
    def gap(self) -> int:
        """Empty positions that keep a chain out of the next one's convolutions."""
        return max(self.stem_reach, self.stride)

    def whole_groups(self, length: Array) -> Array:
        return -(-length // self.stride) * self.stride

    def slot(self, length: Array) -> Array:
        """The room that a chain takes in a row that it shares."""
        return self.whole_groups(length) + self.gap

    def matrices(self) -> dict[str, tuple[int, int]]:
        """The inputs and outputs of every layer."""
        shapes = {
            "stem": ((2 * self.stem_reach + 1) * LETTERS, self.width),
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


def forward(net: Layers, shape: Shape, letters: Array, chains: Array) -> Array:
    """Features of shape (rows, positions, width).

    Parameters
    ----------
    letters : (rows, positions)
        The residues' codes.
    chains : (rows, positions)
        A positive number for each chain of a row, and 0 elsewhere.
    """
    group_chains = namespace(chains).amax(net.regroup(chains, shape.stride), axis=-1)
    present, group_present = chains > 0, group_chains > 0
    bias = _attention_bias(net, shape, group_chains)

    stem = range(-shape.stem_reach, shape.stem_reach + 1)
    x = net.linear(net.neighbours(net.embedding(_ONE_HOT, letters), present, stem), "stem")
    for index, dilation in enumerate(shape.dilations_before):
        x = x + _convolution(net, f"before{index}", net.rms_norm(x, shape.width), present, dilation)

    groups = net.linear(
        net.neighbours(net.rms_norm(x, shape.width), present, range(shape.stride), shape.stride), "down"
    )
    for index in range(shape.trunk_depth):
        groups = groups + _convolution(net, f"trunk{index}", net.rms_norm(groups, shape.trunk_width), group_present, 1)
        queries, keys, values = net.linears(net.rms_norm(groups, shape.trunk_width), f"attention{index}.in", 3)
        groups = groups + net.linear(net.attention(queries, keys, values, shape.heads, bias), f"attention{index}.out")
    x = x + net.regroup(net.linear(net.rms_norm(groups, shape.trunk_width), "up"), shape.width)

    for index, dilation in enumerate(shape.dilations_after):
        x = x + _convolution(net, f"after{index}", net.rms_norm(x, shape.width), present, dilation)
    return net.rms_norm(x, shape.width)


def _convolution(net: Layers, name: str, x: Array, present: Array, dilation: int) -> Array:
    """Three taps, then a rectified gate."""
    gate, value = net.linears(net.neighbours(x, present, (-dilation, 0, dilation)), f"{name}.in", 2)
    return net.linear(rectified(gate) * value, f"{name}.out")


def _attention_bias(net: Layers, shape: Shape, chains: Array) -> Array:
    """Each head prefers near groups to a different degree, and none looks at another chain."""
    xp, place = namespace(chains), net.positions(chains)
    slopes = net.constant(-shape.stride / 4 ** np.arange(2, 2 + shape.heads, dtype=np.float32)[:, None, None])
    nearness = xp.abs(place[:, None] - place) * slopes
    return nearness + xp.where(xp.eq(chains[:, None, :, None], chains[:, None, None, :]), 0.0, -np.inf)
