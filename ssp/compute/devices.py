"""Choosing a device, and moving arrays to it. torch is imported only where a GPU is likely or asked for."""

import logging
import platform
import re
import shutil
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from ssp.core.errors import SetupError, import_extra
from ssp.meta.arrays import Array, namespace

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)


def choose_device(asked: str, gpu_pays: bool) -> str:
    """A device that works. ``auto`` is a GPU only where that pays."""
    if asked == "cpu" or (asked == "auto" and not gpu_pays):
        return "cpu"
    if asked == "auto":
        return _working_gpu() or "cpu"
    if fault := _fault_of(asked):
        raise SetupError(f"{fault}; use the device cpu")
    return asked


@cache  # which also says each thing only once
def _working_gpu() -> str | None:
    if shutil.which("nvidia-smi"):
        device = "cuda"
    elif (sys.platform, platform.machine()) == ("darwin", "arm64"):
        device = "mps"
    else:
        return None
    if not find_spec("torch"):
        logger.warning("Using the CPU. To use this machine's GPU, run in ssp's folder: pip install '.[train]'")
    elif fault := _fault_of(device):
        logger.warning("Using the CPU, since %s.", fault)
    else:
        return device
    return None


def _fault_of(device: str) -> str | None:
    """Runs a kernel, since torch calls CUDA available even on cards that its build has no kernels for."""
    torch = import_extra("torch", "train")
    with warnings.catch_warnings(action="ignore"):
        if not getattr(torch, device).is_available():
            return f"torch {torch.__version__} finds no {device} device here"
        try:
            square = torch.ones((2, 2), device=device)
            (square @ square).sum().item()
        except RuntimeError as error:
            return f"torch {torch.__version__} cannot compute on this {device} device ({str(error).splitlines()[0]})"
    return None


def is_fast_in_bfloat16(device: str) -> bool:
    import torch

    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def training_type(device: str) -> torch.dtype:
    import torch

    return torch.bfloat16 if is_fast_in_bfloat16(device) else torch.float32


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
