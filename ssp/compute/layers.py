"""The operations that an encoder's network is written in. torch runs them, and ONNX Runtime gets a graph of them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ssp.meta.arrays import Array

RMS_EPSILON = 1e-6
LAYER_NORM_EPSILON = 1e-5


class Layers(Protocol):
    """Arrays have the shape (rows, positions, width) unless it says otherwise.

    A ``name`` is that of a weight, whose bias, if it has one, is ``name.bias``. Matrices are (inputs, outputs).
    """

    def constant(self, array: np.ndarray) -> Array:
        """The array, where the network can use it."""

    def embedding(self, table: str | np.ndarray, codes: Array) -> Array:
        """The table's row for each of the (rows, positions) codes."""

    def linear(self, x: Array, name: str, outliers: bool = False) -> Array:
        """``outliers`` says that some positions of ``x`` are far larger than the rest, which matters to int8."""

    def linears(self, x: Array, name: str, parts: int) -> Sequence[Array]:
        """A linear layer's outputs, cut into equal parts."""

    def neighbours(self, x: Array, present: Array, offsets: Sequence[int], stride: int = 1) -> Array:
        """For every ``stride``-th position, ``x`` at each offset, side by side; zeros where not ``present``."""

    def regroup(self, x: Array, width: int) -> Array:
        """Each row's values, dealt out afresh into positions of this width."""

    def positions(self, x: Array) -> Array:
        """0, 1, 2 and so on along a row of ``x``, as floats."""

    def rms_norm(self, x: Array, width: int) -> Array:
        """Unit root mean square at each position."""

    def layer_norm(self, x: Array, name: str) -> Array: ...

    def gelu(self, x: Array) -> Array: ...

    def rotary(self, x: Array, angles: np.ndarray, heads: int) -> Array:
        """Turns the two halves of each head into one another, by (positions, half a head) angles."""

    def attention(self, queries: Array, keys: Array, values: Array, heads: int, bias: Array | None) -> Array:
        """``bias`` is added to the (rows, heads, positions, positions) scores."""
