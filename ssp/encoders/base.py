"""What every encoder offers: a row of features for each residue."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ssp.compute.runtime import Runtime
from ssp.meta.arrays import Array


@dataclass(frozen=True, eq=False)
class EncoderSpec:
    """All that a model file holds of its encoder. ESM-2's weights are found by name and revision."""

    name: str
    revision: str
    overlap: int  # residues that neighbouring pieces of a long protein share
    settings: dict[str, Any] = field(default_factory=dict)
    weights: dict[str, np.ndarray] = field(default_factory=dict, repr=False)


class Encoder(ABC):
    """An encoder that is ready to run on ``runtime.device``. Safe to share between threads."""

    cpu_batch: ClassVar[int] = 4096
    # Residues for each CPU thread beyond which a job is worth moving to a GPU: 0 for at once, None for never.
    gpu_pays_after: ClassVar[int | None] = None
    width: int
    precision = "float32"

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        self.spec = spec
        self.runtime = runtime.settled(gpu_pays=self.gpu_pays_after == 0)
        self.device = self.runtime.device
        self.batch_residues = self.cpu_batch if self.device == "cpu" else 65_536
        # Once a block this large has been freed, glibc reuses smaller ones instead of mapping fresh pages for each.
        np.empty(31 * 2**20, np.uint8)

    @property
    def identity(self) -> str:
        """All that the features depend on."""
        return repr((self.spec.name, self.spec.revision, self.spec.settings, self.precision))

    @property
    def workers(self) -> int:
        """Batches to run at once. A GPU is kept busy by one."""
        return self.runtime.thread_count if self.device == "cpu" else 1

    @abstractmethod
    def encode(self, sequences: Sequence[str]) -> Array:
        """Float32 features of shape (all residues, width), for sequences of at most ``MAX_PIECE`` residues."""
