"""The one training loop: Adam with averaged weights, stopped early on held-out rows (chapter 6).

The dissertation uses momentum, which needs a learning rate tuned to each problem.
"""

from collections.abc import Callable, Iterator, Sequence
from math import ceil, inf, isqrt

import numpy as np
import torch
from torch import Tensor

from ssp.core.errors import InputError
from ssp.meta.base import Problem
from ssp.meta.networks import Layers, Network, Scaling

_WARM_UP_STEPS = 10
_MOMENTUM, _SQUARE_MEMORY = 0.9, 0.95
_LEAST_GAIN = 0.002  # a smaller relative gain is kept, but does not renew the patience


class TrainingSet:
    """A problem's rows on the training device, standardised."""

    def __init__(self, problem: Problem, settings: Network) -> None:
        settings.check()
        self.settings = settings
        self.device = settings.device
        self.classify = problem.labels is not None
        self.scaling = Scaling.of(problem)
        self.inputs = self.standardise(problem.inputs)
        self.targets = torch.tensor(problem.targets, device=self.device)
        self.weights = torch.tensor(problem.weights / problem.weights.mean(), device=self.device)
        baseline = problem.deviance(problem.targets, problem.best_constant).mean(axis=0)
        self.error_scale = torch.tensor(1 / np.where(baseline > 0, baseline * baseline.size, 1), device=self.device)

    def standardise(self, inputs: np.ndarray) -> Tensor:
        return self.scaling.standardise(inputs).to(self.device, torch.float32)

    def relative_errors(self, rows: Tensor, predictions: Tensor) -> Tensor:
        """Each row's error as a share of the best constant's, output by output: units do not matter."""
        errors = self.scaling.deviance(self.targets[rows], predictions) * self.error_scale
        return errors.sum(-1) if self.error_scale.ndim else errors  # Kullback-Leibler has summed the classes

    def noise_level(self, relative_error: Tensor) -> Tensor:
        """How much a prior on the weights counts against the relative error.

        The likelihood of a class has a fixed scale. That of a number narrows as the fit improves, so that
        clean data is followed closely.
        """
        return self.error_scale.sum() if self.classify else relative_error.clip(0, 1) / 2


class _Adam:
    """Written out, since importing torch.optim takes longer than training networks this small."""

    def __init__(self, layers: Layers, n_networks: int, device: str, rng: np.random.RandomState) -> None:
        self.weights = layers.initial_weights(n_networks, rng).to(device).requires_grad_()
        self.average = self.weights.detach().clone()
        self.step_sizes = layers.step_sizes().to(device)
        self.decay_shares = layers.decay_shares().to(device) / n_networks  # the loss is a mean over them
        self.mean = torch.zeros_like(self.average)
        self.square = torch.zeros_like(self.average)

    @torch.no_grad()
    def update(self, gradient: Tensor, step: int, rate: float, decay: Tensor) -> None:
        gradient = gradient.addcmul(self.weights, decay * self.decay_shares)
        self.mean.lerp_(gradient, 1 - _MOMENTUM)
        self.square.lerp_(gradient * gradient, 1 - _SQUARE_MEMORY)
        direction = (self.square + 1e-20).rsqrt_().mul_(self.mean)
        correction = (1 - _SQUARE_MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
        self.weights.addcmul_(direction, self.step_sizes, value=-rate * correction)
        # The mean over roughly the last tenth of the run is free of the noise of the latest steps.
        self.average.lerp_(self.weights, min(1, 10 / step))


def _batches(rows: np.ndarray, per_epoch: int, device: str, rng: np.random.RandomState) -> Iterator[Tensor]:
    while True:
        yield from torch.tensor(rng.permutation(rows), device=device).tensor_split(per_epoch)


@torch.enable_grad()
def descend(
    groups: Sequence[tuple[Layers, int]],
    loss: Callable[[list[Tensor], Tensor], Tensor],
    held_out_error: Callable[[list[Tensor]], float] | None,
    data: TrainingSet,
    rows: np.ndarray,
    rng: np.random.RandomState,
) -> list[Tensor]:
    """Train groups of networks, each given as its shape and number, and return each group's best weights.

    ``loss`` takes the groups' weights and a batch of ``rows``. With no ``held_out_error``, the last weights
    are the best.
    """
    settings = data.settings
    optimisers = [_Adam(layers, n_networks, settings.device, rng) for layers, n_networks in groups]
    weights = [optimiser.weights for optimiser in optimisers]
    averages = [optimiser.average for optimiser in optimisers]
    steps_per_epoch = ceil(len(rows) / (settings.batch_size or max(256, 2 * isqrt(len(rows)))))
    batches = _batches(rows, steps_per_epoch, settings.device, rng)
    # Overfitting takes repeated passes, and slows down as training goes on.
    next_check = least_gap = max(5, steps_per_epoch // 4)
    best, lowest, error_at_gain, last_gain = averages, inf, inf, 0

    for step, batch in zip(range(1, settings.max_steps + 1), batches, strict=False):
        rate = settings.learning_rate * min(step / _WARM_UP_STEPS, 1 - (step - 1) / settings.max_steps)
        batch_loss = loss(weights, batch)
        gradients = torch.autograd.grad(batch_loss, weights)
        decay = settings.weight_decay / len(rows) * data.noise_level(batch_loss.detach())
        for optimiser, gradient in zip(optimisers, gradients, strict=True):
            optimiser.update(gradient, step, rate, decay)

        if held_out_error and step >= min(next_check, settings.max_steps):
            next_check = step + max(least_gap, step // 6)
            error = held_out_error(averages)
            if error < lowest:
                best, lowest = [average.clone() for average in averages], error
            if error + _LEAST_GAIN * abs(error) < error_at_gain:
                error_at_gain, last_gain = error, step
            elif step - last_gain > max(settings.patience, last_gain // 2):
                break

    if not all(group.isfinite().all() for group in best):
        raise InputError("training diverged: lower the learning_rate, or choose an error that suits the targets")
    return [group.cpu() for group in best]
