"""How batch size and learning rate change through a run, and when it stops."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ssp.training.recipe import Recipe


class FastSchedule:
    """AdamW, with a short warm-up and a linear decay to zero."""

    check_every = 1

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def optimiser(self, weights: Sequence[Tensor]) -> torch.optim.Optimizer:
        return torch.optim.AdamW(weights, betas=(0.9, 0.99), weight_decay=self.recipe.weight_decay, fused=True)

    def batch(self, epoch: int) -> int:
        return self.recipe.batch

    def rate(self, epochs_done: float) -> float:
        return self.recipe.rate * warm_then_decay(epochs_done / self.recipe.epochs)

    def gives_up(self, estimate: float, best: float) -> bool:
        return False


class DissertationSchedule(FastSchedule):
    """§11.2: momentum, and a batch that grows by √N every tenth epoch while the rate falls in proportion."""

    check_every = 10

    def optimiser(self, weights: Sequence[Tensor]) -> torch.optim.Optimizer:
        return torch.optim.SGD(weights, momentum=0.9, fused=True)

    def batch(self, epoch: int) -> int:
        return self.recipe.batch * (1 + epoch // 10)

    def rate(self, epochs_done: float) -> float:
        return self.recipe.rate * self.recipe.batch / self.batch(int(epochs_done))

    def gives_up(self, estimate: float, best: float) -> bool:
        return estimate > 1.1 * best


def schedule_of(recipe: Recipe) -> FastSchedule:
    return {"fast": FastSchedule, "dissertation": DissertationSchedule}[recipe.schedule](recipe)


def warm_then_decay(done: float) -> float:
    """The share of the peak rate, when this share of the run is done."""
    return min(0.05 + done / 0.03, 1 - done)
