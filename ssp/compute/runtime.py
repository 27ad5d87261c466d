"""Where and how a model computes. None of this is stored in a model file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ssp.compute.cores import usable_cores
from ssp.core.errors import InputError, SetupError
from ssp.meta.arrays import Array, namespace
from ssp.storage.files import PathLike

DEVICES = ("auto", "cpu", "cuda", "mps")
PRECISIONS = ("auto", "float32", "bfloat16", "int8")


@dataclass(frozen=True)
class Runtime:
    """The keywords of :func:`ssp.load`. ``precision`` and ``esm_folder`` concern only the ESM-2 encoders."""

    device: str = "auto"
    threads: int | None = None
    precision: str = "auto"
    esm_folder: PathLike | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("device", DEVICES), ("precision", PRECISIONS)):
            if getattr(self, name) not in choices:
                raise InputError(f"unknown {name} {getattr(self, name)!r}; choose from {', '.join(choices)}")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads must be at least 1, not {self.threads}")

    @property
    def thread_count(self) -> int:
        return self.threads or usable_cores()

    def settled(self, gpu_pays: bool) -> "Runtime":
        """The same with a device that this machine has. Imports torch only to look for a GPU."""
        if self.device == "cpu" or (self.device == "auto" and not gpu_pays):
            return replace(self, device="cpu")
        import torch

        found = [name for name in ("cuda", "mps") if getattr(torch, name).is_available()]
        if self.device == "auto":
            return replace(self, device=found[0] if found else "cpu")
        if self.device not in found:
            raise SetupError(f"torch {torch.__version__} finds no {self.device} device here; use the device cpu")
        return self


def on_device(array: Array, device: str) -> Array:
    """A tensor on a GPU. On the CPU, a NumPy array: that needs no torch and multiplies float32 faster."""
    if device == "cpu":
        return to_numpy(array)
    import torch

    return torch.as_tensor(array).to(device, non_blocking=device == "cuda")


def to_numpy(array: Array) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()


def halving_on_memory_error(function: Callable[[Sequence[str]], Array], batch: Sequence[str]) -> Array:
    """``function(batch)``, in smaller parts if the device runs out of memory."""
    try:
        return function(batch)
    except (MemoryError, RuntimeError) as error:
        # torch raises a plain RuntimeError on the CPU and on MPS.
        if not (isinstance(error, MemoryError) or re.search("out of memory|can't allocate memory", str(error))):
            raise
        if len(batch) == 1:
            raise SetupError("out of memory even for one protein; use a smaller model or another device") from error
    half = len(batch) // 2
    parts = [halving_on_memory_error(function, part) for part in (batch[:half], batch[half:])]
    return namespace(parts[0]).concatenate(parts)
