"""The layers in torch, for training and for GPUs."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ssp.compute.layers import LAYER_NORM_EPSILON, RMS_EPSILON


class TorchLayers:
    """Products run in the type of their weights. Norms, angles and the residual stream stay in float32."""

    def __init__(self, weights: Mapping[str, Tensor], device: str) -> None:
        self.weights, self.device = weights, device
        self._rotations: dict[bytes, tuple[Tensor, Tensor]] = {}

    def constant(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def embedding(self, table: str | np.ndarray, codes: Tensor) -> Tensor:
        return (self.weights[table] if isinstance(table, str) else self.constant(table))[codes.long()].float()

    def linear(self, x: Tensor, name: str, outliers: bool = False) -> Tensor:
        matrix, bias = self.weights[name], self.weights.get(f"{name}.bias")
        return functional.linear(x.to(matrix.dtype), matrix.T, None if bias is None else bias.to(matrix.dtype))

    def linears(self, x: Tensor, name: str, parts: int) -> Sequence[Tensor]:
        return self.linear(x, name).chunk(parts, dim=-1)

    def neighbours(self, x: Tensor, present: Tensor, offsets: Sequence[int], stride: int = 1) -> Tensor:
        reach, length = max(map(abs, offsets)), x.shape[1]
        padded = functional.pad(x * present[..., None], (0, 0, reach, reach))
        return torch.cat([padded[:, reach + offset : reach + offset + length : stride] for offset in offsets], dim=-1)

    def regroup(self, x: Tensor, width: int) -> Tensor:
        return x.reshape(len(x), -1, width)

    def positions(self, x: Tensor) -> Tensor:
        return torch.arange(x.shape[1], dtype=torch.float32, device=self.device)

    def rms_norm(self, x: Tensor, width: int) -> Tensor:
        return functional.rms_norm(x.float(), (width,), eps=RMS_EPSILON)

    def layer_norm(self, x: Tensor, name: str) -> Tensor:
        gain, bias = self.weights[name], self.weights[f"{name}.bias"]
        return functional.layer_norm(x.float(), gain.shape, gain, bias, LAYER_NORM_EPSILON)

    def gelu(self, x: Tensor) -> Tensor:
        return functional.gelu(x)

    def rotary(self, x: Tensor, angles: np.ndarray, heads: int) -> Tensor:
        if (key := angles[1].tobytes()) not in self._rotations:  # a copy for every layer would stall a GPU
            self._rotations[key] = self.constant(np.cos(angles)), self.constant(np.sin(angles))
        cos, sin = (table[: x.shape[1], None] for table in self._rotations[key])
        first, second = x.unflatten(-1, (heads, -1)).chunk(2, dim=-1)
        return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1).flatten(2).to(x.dtype)

    def attention(self, queries: Tensor, keys: Tensor, values: Tensor, heads: int, bias: Tensor | None) -> Tensor:
        queries, keys, values = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (queries, keys, values))
        mask = None if bias is None else bias.to(queries.dtype)
        return functional.scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).flatten(2)
