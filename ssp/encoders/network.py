"""An encoder that is a neural network, written once in ``Layers``, and run by ONNX Runtime or by torch."""

import gzip
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ssp.compute.devices import is_fast_in_bfloat16
from ssp.compute.engine import Engine
from ssp.compute.layers import Layers
from ssp.compute.lazy import Lazy
from ssp.compute.packing import lengths_of, positions
from ssp.compute.runtime import Runtime
from ssp.core.errors import SetupError, import_extra
from ssp.encoders.base import Encoder, EncoderSpec
from ssp.meta.arrays import Array, namespace
from ssp.storage.graphs import cached_graph, temporary_graph
from ssp.storage.locations import bundled

if TYPE_CHECKING:
    from ssp.compute.graph import Graph, Symbol

_CALIBRATION_PROTEINS = 24


class NetworkEncoder(Encoder):
    """Each sequence is a row of tokens, padded by an amount that depends on its own length alone.

    Rows of one length run together, so that no sequence's arithmetic depends on its neighbours.
    """

    first_residue: ClassVar[int] = 0  # its position in a row
    padding_token: ClassVar[int]
    threads_within_batch: ClassVar[bool] = False

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        super().__init__(spec, runtime)
        self._engine = Engine(self._graph, self.workers if self.threads_within_batch else 1)
        self.torch_layers = Lazy(self._load_into_torch)

    @abstractmethod
    def weights(self) -> Mapping[str, np.ndarray]: ...

    @abstractmethod
    def tokens(self, sequence: str) -> np.ndarray: ...

    @abstractmethod
    def forward(self, net: Layers, tokens: Array) -> Array:
        """(rows, positions) tokens to (rows, positions, width) features."""

    def row_length(self, tokens: int) -> int:
        if not self.on_torch:
            return tokens
        # A GPU wants few, large calls: four lengths to each doubling.
        step = max(16, 1 << tokens.bit_length() >> 3)
        return -(-tokens // step) * step

    def choose_precision(self, asked: str) -> str:
        if self.device == "cpu" and not self.runtime.always_torch:
            return "int8" if asked == "auto" else asked
        if asked == "int8":
            raise SetupError("int8 is for CPUs; use the precision auto, or the device cpu")
        return asked if asked != "auto" else "bfloat16" if is_fast_in_bfloat16(self.device) else "float32"

    def features(self, sequences: Sequence[str]) -> Array:
        lengths = lengths_of(sequences)
        starts = np.empty_like(lengths)
        parts, done = [], 0
        for members, rows in self._rows(sequences):
            parts.append(self._run(rows).reshape(rows.size, -1))
            starts[members] = done + rows.shape[1] * np.arange(len(members)) + self.first_residue
            done += rows.size
        if len(sequences) == 1:
            return parts[0][starts[0] :][: lengths[0]]
        return namespace(parts[0]).concatenate(parts)[positions(starts, lengths)]

    def _rows(self, sequences: Sequence[str]) -> list[tuple[list[int], np.ndarray]]:
        """For each length of row, which sequences have it, and their tokens."""
        tokenised = list(map(self.tokens, sequences))
        by_length = defaultdict(list)
        for index, tokens in enumerate(tokenised):
            by_length[self.row_length(len(tokens))].append(index)
        groups = []
        for length, members in by_length.items():
            rows = np.full((len(members), length), self.padding_token, np.int32)
            for row, index in zip(rows, members, strict=True):
                row[: len(tokenised[index])] = tokenised[index]
            groups.append((members, rows))
        return groups

    def _run(self, rows: np.ndarray) -> Array:
        if not self.on_torch:
            return self._engine.run(rows)[0]
        net = self.torch_layers.get()
        return self.forward(net, net.constant(rows))

    def _load_into_torch(self) -> Layers:
        torch = import_extra("torch", "train")
        from ssp.compute.torch_layers import TorchLayers

        def loaded(array: np.ndarray) -> Any:
            dtype = getattr(torch, self.precision) if array.ndim == 2 else torch.float32
            return torch.tensor(array).to(self.device, dtype)

        return TorchLayers({name: loaded(array) for name, array in self.weights().items()}, self.device)

    def _graph(self) -> AbstractContextManager[tuple[bytes, Path]]:
        return cached_graph(self.spec.name, self._graph_identity(), self._build)

    def _graph_identity(self) -> str:
        return self.identity

    def _trace(self, net: Any) -> Symbol:
        return self.forward(net, net.graph.input(np.int32, "rows", "positions"))

    def _build(self, graph: Graph) -> list[Symbol]:
        from ssp.compute.int8 import Int8Layers
        from ssp.compute.onnx_layers import OnnxLayers

        if self.precision == "float32":
            return [self._trace(OnnxLayers(self.weights(), graph))]
        return [self._trace(Int8Layers(self.weights(), graph, self.spec.scales or self.calibrate()))]

    def calibrate(self) -> dict[str, np.ndarray]:
        """The scales for int8, from the float32 network's work on some bundled proteins, and on bits of them."""
        from ssp.compute.int8 import CalibratingLayers

        traced = []

        def build(graph: Graph) -> list[Symbol]:
            traced.append(net := CalibratingLayers(self.weights(), graph))
            self._trace(net)
            return net.sources

        engine = Engine(lambda: temporary_graph(build))
        records = gzip.decompress(bundled("data/unlabelled.fasta.gz").read_bytes()).decode().split("\n>")
        proteins = ["".join(record.splitlines()[1:]) for record in records[:_CALIBRATION_PROTEINS]]
        peptides = [protein[-1 - length :] for length, protein in enumerate(proteins)]
        runs = [engine.run(rows) for _, rows in self._rows(proteins + peptides)]
        samples = (np.concatenate([x.reshape(-1, x.shape[-1]) for x in each]) for each in zip(*runs, strict=True))
        return traced[0].scales(samples)
