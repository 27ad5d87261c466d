"""Self-attention over sequences that are packed end to end, by the fastest route on each device."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeAlias, cast

import torch
from torch import Tensor
from torch.nn import functional

# Queries, keys and values of shape (tokens, heads, head width), to a result of that shape.
Attention: TypeAlias = Callable[[Tensor, Tensor, Tensor], Tensor]

# oneDNN compiles a kernel for each shape, so lengths are rounded up to a multiple of this.
_LENGTH_STEP = 16
_SCORES_IN_CACHE = 400_000


def packed_attention(sizes: Sequence[int], heads: int, width: int, device: str, exact: bool) -> Attention:
    """Attention in which each run of ``sizes`` tokens sees only itself; in bfloat16 unless ``exact``."""
    if device == "cuda" and not exact:
        return _cuda_attention(sizes)
    if device == "cpu" and not exact:
        by_size = {size: _CpuAttention(size, heads, width) for size in set(sizes)}
        routines: list[Attention] = [by_size[size] for size in sizes]
    else:
        routines = [_library_attention] * len(sizes)

    def attend(*parts: Tensor) -> Tensor:
        runs = zip(routines, *(part.split(list(sizes)) for part in parts), strict=True)
        return torch.cat([routine(*run) for routine, *run in runs])

    return attend


def _cuda_attention(sizes: Sequence[int]) -> Attention:
    from torch.nn.attention.varlen import varlen_attn

    bounds = torch.tensor([0, *accumulate(sizes)], dtype=torch.int32).to("cuda", non_blocking=True)
    layout = (bounds, bounds, max(sizes), max(sizes))
    return lambda q, k, v: cast(Tensor, varlen_attn(q.bfloat16(), k.bfloat16(), v, *layout))


def _library_attention(*parts: Tensor) -> Tensor:
    queries, keys, values = (part.float().transpose(0, 1)[None] for part in parts)
    return functional.scaled_dot_product_attention(queries, keys, values)[0].transpose(0, 1)


class _CpuAttention:
    """Two bfloat16 products with one pass of ``exp2`` between them: twice as fast as torch's fused kernel.

    Softmax's other passes are avoided. Centred keys make the scores average zero, so that their exponentials
    cannot all vanish, and a column of ones beside the values yields their sum. Padding has zeros in that column.
    """

    def __init__(self, size: int, heads: int, width: int) -> None:
        padded = math.ceil(size / _LENGTH_STEP) * _LENGTH_STEP
        self._scale = math.log2(math.e) / math.sqrt(width)
        queries, keys = torch.zeros((2, heads, padded, width), dtype=torch.bfloat16)
        values, mixed = torch.zeros((2, heads, padded, width + 1), dtype=torch.bfloat16)
        values[:, :size, width] = 1
        self._inputs = [buffer[:, :size, :width].transpose(0, 1) for buffer in (queries, keys, values)]
        self._mixed = mixed[:, :size].transpose(0, 1)
        # Heads go a few at a time, in equal groups, so that their scores stay in the cache.
        fitting = max(1, _SCORES_IN_CACHE // padded**2)
        at_once = max(count for count in range(1, min(fitting, heads) + 1) if heads % count == 0)
        self._groups = list(zip(*(buffer.split(at_once) for buffer in (queries, keys.mT, values, mixed)), strict=True))

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        centred = (keys - keys.mean(dim=0)).mul_(self._scale)
        for buffer, part in zip(self._inputs, (queries, centred, values), strict=True):
            buffer.copy_(part)
        for group_queries, group_keys, group_values, mixed in self._groups:
            torch.bmm(torch.bmm(group_queries, group_keys).exp2_(), group_values, out=mixed)
        totals = self._mixed.float()
        if not totals.sum().isfinite():  # a score so far above the mean that its exponential overflowed
            return _library_attention(queries, keys, values)
        return totals[..., :-1] / totals[..., -1:]
