"""Linear layers in each precision, and which precision a device is fastest at."""

from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from ssp.compute.devices import is_fast_in_bfloat16
from ssp.core.errors import SetupError

Linear: TypeAlias = Callable[[Tensor], Tensor]

# Narrower layers lose as much time quantising their inputs as int8 saves.
_INT8_PAYS_FROM_WIDTH = 480
_WEIGHTS_IN_CACHE = 2**18


def choose_precision(asked: str, device: str, width: int) -> str:
    """Follows from the model and the device alone, so that a result never depends on the size of the job."""
    # Without VNNI, torch multiplies int8 in a plain loop, far slower than float32.
    has_int8 = device == "cpu" and torch.cpu._is_vnni_supported()
    if asked == "int8" and not has_int8:
        raise SetupError("int8 needs a CPU with AVX-512 VNNI; use the precision auto")
    if asked != "auto":
        return asked
    if not is_fast_in_bfloat16(device):
        return "float32"
    return "int8" if has_int8 and width >= _INT8_PAYS_FROM_WIDTH else "bfloat16"


def linear_layer(weight: Tensor, bias: Tensor, precision: str) -> Linear:
    if precision == "int8":
        return Int8Linear(weight, bias)
    dtype = getattr(torch, precision)
    weight, bias = weight.to(dtype, copy=True), bias.to(dtype)
    return lambda x: functional.linear(x.to(dtype), weight, bias)


class Int8Linear:
    """Weights have a step for each output. Inputs have one for each residue, so neighbours cannot affect it.

    The first call calibrates: the mean of its inputs, large in a few channels, moves into the bias.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._weight: Tensor | None = weight
        self._bias = bias
        blocks = weight.split(_WEIGHTS_IN_CACHE // weight.shape[1])
        whole, self._weight_steps, self._whole_sums = map(torch.cat, zip(*map(_quantised, blocks), strict=True))
        self._whole = whole.T
        # Only the layer after the GELU narrows. Its inputs are lopsided, and gain a bit from a midpoint of their own.
        self._lopsided = weight.shape[0] < weight.shape[1]

    def __call__(self, x: Tensor) -> Tensor:
        if self._weight is not None:
            self._mean = x.mean(dim=0)
            self._bias, self._weight = self._bias + self._weight @ self._mean, None
        x = x - self._mean
        if self._lopsided:
            low, high = x.amin(dim=1, keepdim=True), x.amax(dim=1, keepdim=True)
            middle, steps = (high + low) / 2, (high - low).clamp_min_(1e-12) / 254
            x -= middle
        else:
            steps = _largest(x) / 127
        sums = torch._int_mm(x.mul_(steps.reciprocal()).round_().to(torch.int8), self._whole)
        product = sums.view(torch.float32).copy_(sums).mul_(steps)  # converted where it lies, still in the cache
        if self._lopsided:
            product.addcmul_(middle, self._whole_sums)
        return torch.addcmul(self._bias, product, self._weight_steps, out=product)


def _quantised(rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The rows in int8, and the step and the sum of each."""
    steps = _largest(rows) / 127
    whole = (rows / steps).round_()
    return whole.to(torch.int8), steps.flatten(), whole.sum(dim=1)


def _largest(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True)).clamp_min_(1e-12)
