"""The Muon optimiser (Jordan et al. 2024): momentum, with each matrix's update made nearly orthogonal.

torch's own handles one matrix at a time, which for small ones leaves a GPU waiting. This stacks those of a shape.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ssp.compute.devices import training_type

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: Sequence[Sequence[Tensor]], weight_decay: float) -> None:
        super().__init__([{"params": matrices} for matrices in groups], {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            self._step_group(group)

    def _step_group(self, group: dict[str, Any]) -> None:
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            by_shape[matrix.shape].append(matrix)
        torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"])
        for shape, matrices in by_shape.items():
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            direction = gradients.lerp(state["momentum"].lerp_(gradients, 1 - _MOMENTUM), _MOMENTUM)
            # Scaled to the size of AdamW's updates, so that its rates and weight decay carry over.
            size = 0.2 * max(shape) ** 0.5
            torch._foreach_add_(matrices, orthogonalised(direction).unbind(), alpha=-group["lr"] * size)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each matrix with its singular vectors kept and its singular values pushed near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT.contiguous()
    dtype = training_type(matrices.device.type)
    a, b, c = _NEWTON_SCHULZ
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()
