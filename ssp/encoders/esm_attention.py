"""Self-attention over sequences that are packed end to end, by the fastest route on each device."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

# Queries, keys and values of shape (tokens, heads, head width), to a result of that shape.
Attention: TypeAlias = Callable[[Tensor, Tensor, Tensor], Tensor]


def packed_attention(sizes: Sequence[int], device: str, dtype: torch.dtype) -> Attention:
    """Attention in which each run of ``sizes`` tokens sees only itself."""
    if device == "cuda" and dtype == torch.bfloat16:
        from torch.nn.attention.varlen import varlen_attn

        bounds = torch.tensor([0, *accumulate(sizes)], dtype=torch.int32).to(device, non_blocking=True)
        longest = max(sizes)
        return lambda *heads: varlen_attn(*heads, bounds, bounds, longest, longest)

    def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        runs = zip(*(heads.transpose(0, 1).split(list(sizes), dim=1) for heads in (queries, keys, values)), strict=True)
        return torch.cat([functional.scaled_dot_product_attention(q[None], k[None], v[None])[0].transpose(0, 1) for q, k, v in runs])

    return attend
