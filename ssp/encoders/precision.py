"""Linear layers in each precision, and which precision a device is fastest at."""

from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from ssp.errors import SetupError

Linear: TypeAlias = Callable[[Tensor], Tensor]

# Narrower layers lose as much time quantising their inputs as int8 saves.
_INT8_PAYS_FROM_WIDTH = 480


def choose_precision(asked: str, device: str, width: int) -> str:
    """Follows from the model and the device alone, so that a result never depends on the size of the job."""
    # Without VNNI, oneDNN's int8 products saturate in 16 bits and come out wrong.
    has_int8 = device == "cpu" and torch.cpu._is_vnni_supported()
    if asked == "int8" and not has_int8:
        raise SetupError("int8 needs a CPU with AVX-512 VNNI; use the precision auto")
    if asked != "auto":
        return asked
    if device == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    if device == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return "int8" if has_int8 and width >= _INT8_PAYS_FROM_WIDTH else "bfloat16"
    return "float32"


def activation_type(precision: str) -> torch.dtype:
    return torch.float32 if precision == "float32" else torch.bfloat16


def linear_layer(weight: Tensor, bias: Tensor, precision: str) -> Linear:
    if precision == "int8":
        return Int8Linear(weight, bias)
    dtype = activation_type(precision)
    weight, bias = weight.to(dtype, copy=True), bias.to(dtype, copy=True)
    return lambda x: functional.linear(x.to(dtype), weight, bias)


class Int8Linear:
    """Weights have a scale for each output. Inputs have one for each residue, so neighbours cannot affect it."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._scale = weight.abs().amax(dim=1).clamp_min(1e-12) / 127
        quantised = (weight / self._scale[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(quantised, [1024, weight.shape[1]])
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._bias = bias.bfloat16()

    def __call__(self, x: Tensor) -> Tensor:
        x = x.float()
        step = torch.maximum(x.amax(dim=1, keepdim=True), -x.amin(dim=1, keepdim=True)).div_(127).clamp_min_(1e-12).bfloat16()
        quantised = torch.addcmul(torch.tensor(128.5), x, step.float().reciprocal()).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            quantised, 1.0, 128, self._packed, self._scale, self._zero_points, None, 1.0, 0, torch.bfloat16, "none", [], ""
        )
        return torch.addcmul(self._bias, product, step, out=product)
