"""The layers as nodes of an ONNX graph, in float32."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from ssp.compute.graph import Graph, Symbol
from ssp.compute.layers import LAYER_NORM_EPSILON, RMS_EPSILON


class OnnxLayers:
    def __init__(self, weights: Mapping[str, np.ndarray], graph: Graph) -> None:
        self.weights, self.graph = weights, graph
        self._neighbour_numbers = cache(self._number_neighbours)
        self._rotations: dict[bytes, tuple[Symbol, Symbol]] = {}

    def weight(self, name: str) -> np.ndarray:
        return np.asarray(self.weights[name], np.float32)

    def bias(self, name: str) -> np.ndarray | None:
        return self.weight(f"{name}.bias") if f"{name}.bias" in self.weights else None

    def constant(self, array: np.ndarray) -> Symbol:
        return self.graph.constant(array)

    def embedding(self, table: str | np.ndarray, codes: Symbol) -> Symbol:
        return self.graph.take(self.weight(table) if isinstance(table, str) else table, codes, axis=0)

    def linear(self, x: Symbol, name: str, outliers: bool = False) -> Symbol:
        return self.linears(x, name, 1)[0]

    def linears(self, x: Symbol, name: str, parts: int) -> Sequence[Symbol]:
        """A product for each part costs less than cutting up the result."""
        products = [x @ matrix for matrix in np.hsplit(self.weight(name), parts)]
        if (bias := self.bias(name)) is None:
            return products
        return [product + part for product, part in zip(products, np.split(bias, parts), strict=True)]

    def neighbours(self, x: Symbol, present: Symbol, offsets: Sequence[int], stride: int = 1) -> Symbol:
        return self._gathered(x, self._neighbour_numbers(present, tuple(offsets), stride), np.float32(0))

    def _gathered(self, x: Symbol, numbers: Symbol, zero: np.generic) -> Symbol:
        """One copy does the shifting, the joining and the masking. Number 0 is a position of zeros."""
        graph = self.graph
        flat = graph.node("Pad", graph.node("Flatten", x, axis=2, ndim=2), [1, 0, 0, 0], zero)
        return graph.take(flat, numbers, axis=0).reshape(0, 0, -1)

    def _number_neighbours(self, present: Symbol, offsets: tuple[int, ...], stride: int) -> Symbol:
        """(rows, positions, offsets): each neighbour's number, counting from 1 through all rows, or 0."""
        graph, reach = self.graph, max(map(abs, offsets))
        shape = graph.node("Shape", present, ndim=1)
        numbers = graph.node(
            "Range", np.int64(1), graph.node("Size", present, ndim=0) + np.int64(1), np.int64(1), ndim=1
        )
        numbers = graph.node("Reshape", numbers, shape, ndim=2) * graph.asarray(present, np.int64)
        centres = graph.node("Range", np.int64(0), shape[1], np.int64(stride), ndim=1)
        padded = graph.node("Pad", numbers, [0, reach, 0, reach])
        return graph.take(padded, centres[:, None] + np.add(offsets, reach), axis=1)

    def regroup(self, x: Symbol, width: int) -> Symbol:
        return x.reshape(0, -1, width)

    def positions(self, x: Symbol) -> Symbol:
        length = self.graph.asarray(self.graph.node("Shape", x, ndim=1)[1], np.float32)
        return self.graph.node("Range", 0.0, length, 1.0, ndim=1)

    def rms_norm(self, x: Symbol, width: int) -> Symbol:
        return self._norm(x, np.ones(width, np.float32), None)

    def layer_norm(self, x: Symbol, name: str) -> Symbol:
        return self._norm(x, self.weight(name), self.bias(name))

    def _norm(self, x: Symbol, gain: np.ndarray, bias: np.ndarray | None) -> Symbol:
        if bias is None:
            return self.graph.node("RMSNormalization", x, gain, epsilon=RMS_EPSILON)
        return self.graph.node("LayerNormalization", x, gain, bias, epsilon=LAYER_NORM_EPSILON)

    def gelu(self, x: Symbol) -> Symbol:
        return self.graph.node("Gelu", x)

    def rotary(self, x: Symbol, angles: np.ndarray, heads: int) -> Symbol:
        if (key := angles[1].tobytes()) not in self._rotations:
            self._rotations[key] = self.constant(np.cos(angles)), self.constant(np.sin(angles))
        return self.graph.node("com.microsoft.RotaryEmbedding", x, [0], *self._rotations[key], num_heads=heads)

    def attention(self, queries: Symbol, keys: Symbol, values: Symbol, heads: int, bias: Symbol | None) -> Symbol:
        if bias is None:  # this one works in blocks, which keeps a long protein's scores in the cache
            return self.graph.node("com.microsoft.MultiHeadAttention", queries, keys, values, num_heads=heads)
        return self.graph.node("Attention", queries, keys, values, bias, q_num_heads=heads, kv_num_heads=heads, ndim=3)
