"""Records array operations as an ONNX graph, so that a formula written for NumPy and torch also yields the CPU's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper, numpy_helper

_OPSETS = {"": 23, "com.microsoft": 1}
_IR_VERSION = 11
_LARGEST_INLINE_BYTES = 1024
_PAGE_BYTES = 4096


def _operator(kind: str, reflected: bool = False) -> Callable[[Symbol, Any], Symbol]:
    return lambda self, other: self.namespace.node(kind, *((other, self) if reflected else (self, other)))


@dataclass(frozen=True, eq=False)
class Symbol:
    """An array that the graph will compute. Only its number of axes is known."""

    namespace: Graph
    name: str
    ndim: int

    __array_ufunc__ = None  # so that NumPy leaves `array @ symbol` to us
    __add__ = __radd__ = _operator("Add")
    __mul__ = __rmul__ = _operator("Mul")
    __sub__ = _operator("Sub")
    __truediv__ = _operator("Div")
    __matmul__, __rmatmul__ = _operator("MatMul"), _operator("MatMul", reflected=True)

    def __gt__(self, bound: int) -> Symbol:
        return self.namespace.node("Greater", self, np.int32(bound))

    def __lt__(self, bound: int) -> Symbol:
        return self.namespace.node("Less", self, np.int32(bound))

    def __neg__(self) -> Symbol:
        return self.namespace.node("Neg", self)

    def __getitem__(self, key: Any) -> Symbol:
        """Basic indexing: integers, slices without a step, ``None`` and ``...``."""
        items = list(key) if isinstance(key, tuple) else [key]
        if ... in items:
            at = items.index(...)
            items[at : at + 1] = [slice(None)] * (self.ndim - len(items) + 1 + items.count(None))
        graph, result, axis = self.namespace, self, 0
        for item in items:
            if item is None:
                result = graph.node("Unsqueeze", result, [axis], ndim=result.ndim + 1)
            elif isinstance(item, int):
                result = graph.take(result, graph.constant(np.int64(item)), axis)
                continue
            elif item != slice(None):
                result = graph.node("Slice", result, [item.start or 0], [item.stop or 2**62], [axis])
            axis += 1
        return result

    @property
    def mT(self) -> Symbol:
        return self.namespace.node("Transpose", self, perm=[*range(self.ndim - 2), self.ndim - 1, self.ndim - 2])

    def reshape(self, *shape: int) -> Symbol:
        """A size of 0 keeps that axis as it is."""
        return self.namespace.node("Reshape", self, shape, ndim=len(shape))

    def squeeze(self, axis: int) -> Symbol:
        return self.namespace.node("Squeeze", self, [axis], ndim=self.ndim - 1)

    def relu(self) -> Symbol:
        return self.namespace.node("Relu", self)


def _elementwise(kind: str) -> Callable[..., Symbol]:
    return lambda graph, *inputs: graph.node(kind, *inputs)


def _reduction(kind: str) -> Callable[..., Symbol]:
    return lambda graph, x, axis, keepdims=False: graph.node(
        kind, x, [axis], keepdims=int(keepdims), ndim=x.ndim - (not keepdims)
    )


class Graph:
    """The namespace of its symbols, as ``numpy`` is that of arrays.

    Large constants go straight to ``weights``, an open file that the runtime will know as ``location``.
    """

    int32 = np.int32
    abs, exp, log, tanh = map(_elementwise, ("Abs", "Exp", "Log", "Tanh"))
    eq, maximum, where = map(_elementwise, ("Equal", "Max", "Where"))
    amax, mean, sum = map(_reduction, ("ReduceMax", "ReduceMean", "ReduceSum"))

    def __init__(self, weights: BinaryIO, location: str) -> None:
        self._weights, self._location = weights, location
        self._inputs: list[Any] = []
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def input(self, dtype: Any, *shape: int | str) -> Symbol:
        """An axis whose size varies has a name."""
        name = f"input{len(self._inputs)}"
        self._inputs.append(helper.make_tensor_value_info(name, _element_type(dtype), shape))
        return Symbol(self, name, len(shape))

    def constant(self, value: Any) -> Symbol:
        """Python's numbers become float32."""
        array = np.asarray(value, np.float32 if isinstance(value, int | float) else None)
        name = f"constant{len(self._constants)}"
        if array.nbytes <= _LARGEST_INLINE_BYTES:
            tensor = numpy_helper.from_array(array, name)
        else:
            tensor = TensorProto(
                name=name, dims=array.shape, data_type=_element_type(array.dtype), data_location=TensorProto.EXTERNAL
            )
            self._weights.write(bytes(-self._weights.tell() % _PAGE_BYTES))  # the runtime maps it into memory
            for key, text in (("location", self._location), ("offset", self._weights.tell()), ("length", array.nbytes)):
                tensor.external_data.add(key=key, value=str(text))
            self._weights.write(np.ascontiguousarray(array).data)
        self._constants.append(tensor)
        return Symbol(self, name, array.ndim)

    def node(self, kind: str, *inputs: Any, ndim: int | None = None, **attributes: Any) -> Symbol:
        """An operator, such as ``Add`` or ``com.microsoft.Gelu``. An input of None is left out."""
        domain, _, operator = kind.rpartition(".")
        symbols = [each if each is None or isinstance(each, Symbol) else self.constant(each) for each in inputs]
        name = f"{operator}{len(self._nodes)}"
        names = [symbol.name if symbol else "" for symbol in symbols]
        self._nodes.append(helper.make_node(operator, names, [name], name, domain=domain, **attributes))
        return Symbol(self, name, max(symbol.ndim for symbol in symbols if symbol) if ndim is None else ndim)

    def asarray(self, x: Symbol, dtype: Any) -> Symbol:
        return self.node("Cast", x, to=_element_type(dtype))

    def concatenate(self, parts: Sequence[Any], axis: int) -> Symbol:
        return self.node("Concat", *parts, axis=axis)

    def take(self, x: Any, index: Symbol, axis: int) -> Symbol:
        return self.node("Gather", x, index, axis=axis, ndim=x.ndim + index.ndim - 1)

    def convolve_groups(self, inputs: Symbol, matrix: np.ndarray, bias: np.ndarray, window: int) -> Symbol:
        """See ``convolution.convolve``. The runtime's quick kernels for groups are those for images."""
        groups, units, _ = matrix.shape
        height = [1] * (groups > 1)
        kernel = matrix.reshape(groups * units, *height, window, -1)
        image = inputs.reshape(1, groups * kernel.shape[-1], *height, -1)
        outputs = self.node("Conv", image, np.moveaxis(kernel, -1, 1), bias.ravel(), group=groups)
        return outputs.reshape(groups, units, -1)

    def serialised(self, outputs: Sequence[Symbol]) -> bytes:
        """The model that computes ``outputs``, without what they do not need."""
        needed = {output.name for output in outputs}
        for node in reversed(self._nodes):
            if node.name in needed:
                needed.update(node.input)
        graph = helper.make_graph(
            [node for node in self._nodes if node.name in needed],
            "ssp",
            self._inputs,
            [helper.make_empty_tensor_value_info(output.name) for output in outputs],
            [constant for constant in self._constants if constant.name in needed],
        )
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()


def _element_type(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
