"""Where and how a model computes. None of this is stored in a model file."""

import os
from dataclasses import dataclass, replace

from ssp.compute.cores import usable_cores
from ssp.compute.devices import choose_device
from ssp.core.errors import InputError

DEVICES = ("auto", "cpu", "cuda", "mps")
PRECISIONS = ("auto", "float32", "bfloat16", "int8")


@dataclass(frozen=True)
class Runtime:
    """The keywords of :func:`ssp.load`. ``always_torch`` takes a GPU's route on the CPU too, to test it there."""

    device: str = "auto"
    threads: int | None = None
    precision: str = "auto"
    esm_folder: str | os.PathLike[str] | None = None
    always_torch: bool = False

    def __post_init__(self) -> None:
        for name, choices in (("device", DEVICES), ("precision", PRECISIONS)):
            if getattr(self, name) not in choices:
                raise InputError(f"unknown {name} {getattr(self, name)!r}; choose from {', '.join(choices)}")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads must be at least 1, not {self.threads}")

    @property
    def thread_count(self) -> int:
        return self.threads or usable_cores()

    def settled(self, gpu_pays: bool) -> Runtime:
        """The same with a device that works on this machine."""
        return replace(self, device=choose_device(self.device, gpu_pays))
