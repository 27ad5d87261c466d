"""What every encoder offers: a row of features for each residue."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ssp.compute.runtime import Runtime
from ssp.core.digest import digest
from ssp.core.records import fingerprints_of
from ssp.meta.arrays import Array

_GPU_BATCH = 65_536


@dataclass(frozen=True, eq=False)
class EncoderSpec:
    """All that a model file holds of its encoder. ESM-2's weights are found by name and revision."""

    name: str
    revision: str = "1"
    overlap: int = 32  # residues that neighbouring pieces of a long protein share
    architecture: dict[str, Any] = field(default_factory=dict)
    weights: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    scales: dict[str, np.ndarray] = field(default_factory=dict, repr=False)  # of int8's inputs, by layer
    training: dict[str, Any] = field(default_factory=dict, repr=False)
    # Fingerprints of the chains whose labels it has learned.
    trained_on: np.ndarray = field(default_factory=lambda: fingerprints_of([]), repr=False)

    @cached_property
    def digest(self) -> str:
        """Of all that the features depend on."""
        return digest(self.name, self.revision, self.overlap, self.architecture, self.weights, self.scales)


class EnsembleDefaults(NamedTuple):
    """How ensembles are shaped and trained behind an encoder, unless the user or the estimate chooses otherwise."""

    projection: int = 16  # 0 for none
    hidden: int = 32
    epochs: int = 10
    stretch: int = 16
    rate: float = 6e-3
    dropout: float = 0.05
    decay: float = 35  # over the square root of the residues: the fewer they are, the more the weights are held back
    hidden_if_alone: int | None = None  # of a single network, if that differs
    coarse: bool = False  # learn three states where the data has eight
    decoded: bool = True


class Encoder(ABC):
    """An encoder for ``runtime``'s device. A subclass gives ``width`` and ``features``, which threads share."""

    width: int
    cpu_batch: ClassVar[int] = 4096
    gpu_pays: ClassVar[bool] = False
    worth_caching: ClassVar[bool] = True
    ensemble_defaults: ClassVar[EnsembleDefaults] = EnsembleDefaults()

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        self.spec = spec
        self.runtime = runtime.settled(self.gpu_pays)
        self.device = self.runtime.device
        self.precision = self.choose_precision(runtime.precision)
        self.on_torch = self.device != "cpu" or self.precision == "bfloat16" or runtime.always_torch
        self.batch_residues = self.cpu_batch if self.device == "cpu" else _GPU_BATCH
        # A GPU is kept busy by one batch at a time.
        self.workers = self.runtime.thread_count if self.device == "cpu" else 1

    @classmethod
    def understands(cls, spec: EncoderSpec) -> bool:
        """False if the spec has something that only a newer release knows."""
        return not spec.architecture

    def choose_precision(self, asked: str) -> str:
        """Follows from the encoder and the device alone, so that a result never depends on the size of the job."""
        return "float32"

    @property
    def identity(self) -> str:
        """All that the features depend on."""
        return f"{self.spec.digest} {self.precision}"

    def encode(self, sequences: Sequence[str]) -> Array:
        """Float32 features of shape (all residues, width), for sequences of at most ``MAX_PIECE`` residues."""
        if not isinstance(sequences, list | tuple):
            raise TypeError(f"an encoder takes a list of sequences, not a {type(sequences).__name__}")
        return self.features(sequences)

    @abstractmethod
    def features(self, sequences: Sequence[str]) -> Array:
        """What :meth:`encode` returns."""
