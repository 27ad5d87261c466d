"""Data-parallel training under ``torchrun``, as §11.4 did with PVM. With one process, all of it does nothing."""

import atexit
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed

from ssp.compute.cores import usable_cores
from ssp.compute.runtime import Runtime


@dataclass(frozen=True)
class ProcessGroup:
    """The processes that share a run. Each holds all the data and takes its share of every batch.

    Only rank 0 writes files and messages.
    """

    rank: int = 0
    size: int = 1

    def share(self, items: Any) -> Any:
        return items[self.rank :: self.size]

    def all_reduce(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its sum over the processes, in one exchange."""
        if self.size == 1:
            return
        # Gloo cannot read the memory of an MPS device, and NCCL reads only a CUDA device's.
        device = "cuda" if distributed.get_backend() == "nccl" else "cpu"
        flat = torch.cat([tensor.flatten() for tensor in tensors]).to(device)
        distributed.all_reduce(flat)
        for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(total.view_as(tensor))

    def barrier(self) -> None:
        if self.size > 1:
            distributed.barrier()


def current_process_group() -> ProcessGroup:
    if distributed.is_available() and distributed.is_torchelastic_launched():
        return ProcessGroup(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
    return ProcessGroup()


def join_process_group(runtime: Runtime) -> tuple[ProcessGroup, Runtime]:
    """Connect to the other processes, if any. The runtime gets a device, and this process's share of the cores."""
    group = current_process_group()
    cores = max(1, usable_cores() // _local_processes())
    runtime = replace(runtime, threads=runtime.threads or cores).settled(gpu_pays=True)
    if group.size > 1 and not distributed.is_initialized():
        backend = "gloo"
        if runtime.device == "cuda":
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
            # NCCL refuses two processes on one GPU, and Windows has none.
            if processes_per_gpu() == 1 and distributed.is_nccl_available():
                backend = "nccl"
        # The others wait for as long as the slowest takes to embed its share.
        distributed.init_process_group(backend, timeout=timedelta(days=1))
        atexit.register(distributed.destroy_process_group)
    return group, runtime


def processes_per_gpu() -> int:
    return math.ceil(_local_processes() / torch.cuda.device_count())


def _local_processes() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))
