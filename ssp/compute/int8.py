"""The layers with their products in int8, and the calibration that finds their scales.

A layer's inputs have either fixed scales or one for each position, so no protein's rounding depends on another's.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ssp.compute.graph import Graph, Symbol
from ssp.compute.onnx_layers import OnnxLayers

_ZERO_POINT = np.uint8(128)
# GELU's outputs are above −0.17, and need few levels below zero.
_GELU_MINIMUM, _GELU_ZERO_POINT = -0.17, np.uint8(16)
# Where one scale serves all channels, clipping the rarest values makes room for the rest.
_UNCLIPPED = 0.99999


class _Norm(NamedTuple):
    x: Symbol
    gain: np.ndarray
    bias: np.ndarray | None


class _Neighbours(NamedTuple):
    x: Symbol
    numbers: Symbol


class _TracedLayers(OnnxLayers):
    """Remembers how the inputs of products were made, since it pays to quantise them before or within that step."""

    def __init__(self, weights: Mapping[str, np.ndarray], graph: Graph) -> None:
        super().__init__(weights, graph)
        self._norms: dict[Symbol, _Norm] = {}
        self._neighbours: dict[Symbol, _Neighbours] = {}
        self._scale_names: dict[Symbol, str] = {}

    def _norm(self, x: Symbol, gain: np.ndarray, bias: np.ndarray | None) -> Symbol:
        result = super()._norm(x, gain, bias)
        self._norms[result] = _Norm(x, gain, bias)
        return result

    def _gathered(self, x: Symbol, numbers: Symbol, zero: np.generic) -> Symbol:
        result = super()._gathered(x, numbers, zero)
        self._neighbours[result] = _Neighbours(x, numbers)
        return result

    def _source(self, x: Symbol, layer: str) -> tuple[Symbol, str]:
        """What is quantised for a layer that reads ``x``. Its scales go by the name of the first such layer."""
        source = self._neighbours[x].x if x in self._neighbours else x
        return source, self._scale_names.setdefault(source, layer)


class CalibratingLayers(_TracedLayers):
    """Float32 layers that list, in ``sources``, the arrays that int8 gives fixed scales."""

    def linear(self, x: Symbol, name: str, outliers: bool = False) -> Symbol:
        return (super().linears if outliers else self.linears)(x, name, 1)[0]

    def linears(self, x: Symbol, name: str, parts: int) -> Sequence[Symbol]:
        self._source(x, name)
        return super().linears(x, name, parts)

    @property
    def sources(self) -> list[Symbol]:
        return list(self._scale_names)

    def scales(self, samples: Iterable[np.ndarray]) -> dict[str, np.ndarray]:
        """From (positions, width) samples of each source, the (2, width) centre and scale of its channels."""
        return {
            name: _centre_and_scale(sample, self._norms.get(source))
            for (source, name), sample in zip(self._scale_names.items(), samples, strict=True)
        }


def _centre_and_scale(sample: np.ndarray, norm: _Norm | None) -> np.ndarray:
    """A norm's gain can even out its channels at no cost, and its bias can centre them."""
    centre = sample.mean(axis=0) * (norm is not None and norm.bias is not None)
    sizes = np.abs(sample - centre)
    # The square root shares a channel's excess between the inputs and the weights (Xiao et al. 2023).
    spread = np.sqrt(sizes.max(axis=0) + 1e-6)
    bounds = spread * spread.max() if norm else np.full_like(centre, np.quantile(sizes, _UNCLIPPED) + 1e-6)
    return np.array([centre, bounds / 127], np.float32)


class Int8Layers(_TracedLayers):
    def __init__(self, weights: Mapping[str, np.ndarray], graph: Graph, scales: Mapping[str, np.ndarray]) -> None:
        super().__init__(weights, graph)
        self._scales = scales
        self._quantised: dict[Symbol, Symbol] = {}
        self._gelus: set[Symbol] = set()

    def gelu(self, x: Symbol) -> Symbol:
        """Its approximation by tanh is quicker, and errs far less than int8 does."""
        result = self.graph.node("com.microsoft.FastGelu", x)
        self._gelus.add(result)
        return result

    def linear(self, x: Symbol, name: str, outliers: bool = False) -> Symbol:
        if not outliers:
            return self.linears(x, name, 1)[0]
        graph = self.graph
        if x in self._gelus:
            zero_point, least = _GELU_ZERO_POINT, -_GELU_MINIMUM / int(_GELU_ZERO_POINT)
            scales = graph.maximum(graph.amax(x, -1, keepdims=True) / (255.0 - int(zero_point)), least)
        else:
            zero_point = _ZERO_POINT
            scales = graph.maximum(graph.amax(graph.abs(x), -1, keepdims=True) / 127.0, 1e-12)
        whole = self._rounded(x * graph.node("Reciprocal", scales), 1.0, zero_point)
        product = self._product(whole, self.weight(name), None, zero_point) * scales
        return product if (bias := self.bias(name)) is None else product + bias

    def linears(self, x: Symbol, name: str, parts: int) -> Sequence[Symbol]:
        source, scale_name = self._source(x, name)
        centre, scales = self._scales[scale_name]
        if source not in self._quantised:
            self._quantised[source] = self._quantise(source, centre, scales)
        whole = self._quantised[source]
        if x in self._neighbours:
            whole = self._gathered(whole, self._neighbours[x].numbers, _ZERO_POINT)
        matrix, bias = self.weight(name), self.bias(name)
        if centre.any():
            bias = centre @ matrix + (0 if bias is None else bias)
        matrices = np.hsplit(matrix * np.resize(scales, len(matrix))[:, None], parts)
        biases = [None] * parts if bias is None else np.split(bias, parts)
        return [self._product(whole, *pair, _ZERO_POINT) for pair in zip(matrices, biases, strict=True)]

    def _quantise(self, x: Symbol, centre: np.ndarray, scales: np.ndarray) -> Symbol:
        if x not in self._norms:
            return self._rounded(x, scales[0], _ZERO_POINT)
        raw, gain, bias = self._norms[x]
        scaled = self._norm(raw, gain / scales, None if bias is None else (bias - centre) / scales)
        return self._rounded(scaled, 1.0, _ZERO_POINT)

    def _rounded(self, x: Symbol, scale: float, zero_point: np.uint8) -> Symbol:
        return self.graph.node("QuantizeLinear", x, scale, zero_point)

    def _product(self, whole: Symbol, matrix: np.ndarray, bias: np.ndarray | None, zero_point: np.uint8) -> Symbol:
        weights, scales = quantise_weights(matrix)
        return self.graph.node(
            "com.microsoft.MatMulIntegerToFloat", whole, weights, 1.0, scales, zero_point, None, bias
        )


def quantise_weights(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An (inputs, outputs) matrix in int8, and each output's scale.

    Without VNNI, x86 adds the products of inputs 2k and 2k + 1 in 16 bits, and saturates in silence. So each such
    pair of weights stays within ±128 together, and 255 × 128 fits. Every CPU then computes the same exact sums.
    """
    pairs = matrix[: len(matrix) - 1 : 2] + matrix[1::2]
    largest = np.maximum(np.abs(matrix).max(axis=0), np.abs(pairs).max(axis=0, initial=1e-12))
    scales = largest / np.float32(127)  # rounding both of a pair adds at most 1
    return np.rint(matrix / scales).astype(np.int8), scales
