"""Data-parallel training under ``torchrun``, as §11.4 did with PVM. With one process, all of it does nothing."""

import atexit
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
class Team:
    """The processes that share a run. Each holds all the data and takes its share of every batch."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader writes files and messages."""
        return self.rank == 0

    def share(self, items: Any) -> Any:
        return items[self.rank :: self.size]

    def add_up(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its sum over the processes, in one exchange."""
        if self.size == 1:
            return
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(total.view_as(tensor))

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()


def current_team() -> Team:
    return (
        Team(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
        if distributed.is_torchelastic_launched()
        else Team()
    )


def join_team(runtime: Runtime) -> tuple[Team, Runtime]:
    """Connect to the other processes, if any. The runtime gets a device, and this process's share of the cores."""
    team = current_team()
    cores = max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    runtime = replace(runtime, threads=runtime.threads or cores).settled(gpu_pays=True)
    if team.size > 1 and not distributed.is_initialized():
        if runtime.device == "cuda":
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        # The others wait for as long as the slowest takes to embed its share.
        distributed.init_process_group("nccl" if runtime.device == "cuda" else "gloo", timeout=timedelta(days=1))
        atexit.register(distributed.destroy_process_group)
    return team, runtime
