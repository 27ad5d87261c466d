"""What a device is good at."""

import shutil
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


@cache
def has_nvidia_driver() -> bool:
    """Asking torch would cost a machine without a GPU a second and 200 MB."""
    return shutil.which("nvidia-smi") is not None


def is_fast_in_bfloat16(device: str) -> bool:
    import torch

    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def training_type(device: str) -> "torch.dtype":
    import torch

    return torch.bfloat16 if is_fast_in_bfloat16(device) else torch.float32
