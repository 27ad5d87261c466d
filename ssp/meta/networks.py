"""Many small networks of one shape, held in one tensor and run as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt
from numbers import Integral, Real

import numpy as np
import torch
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_scalar
from torch import Tensor

from ssp.core.errors import SetupError
from ssp.meta.activation import leaky_tanh
from ssp.meta.base import Parameters, Problem
from ssp.meta.checks import Floats, choose
from ssp.meta.deviances import Deviance

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "silu": torch.nn.functional.silu,
    "tanh": lambda x: 2 * torch.sigmoid(2 * x) - 1,  # several times as fast as torch.tanh on some processors
    "leaky_tanh": leaky_tanh,
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
}


class Network(Parameters):
    """The shape and training of an ensemble's members, or of a mixture's experts.

    Parameters
    ----------
    hidden : the width of each hidden layer. By default two layers of 16, widened for many inputs or outputs
        as far as the rows allow.
    activation : "silu", "tanh", "leaky_tanh" (appendix B), "sigmoid" or "relu".
    max_steps : the most gradient steps. The learning rate falls to zero over them.
    patience : training ends after this many steps with no gain on held-out rows, or after half as many as
        the last gain took, if that is more.
    batch_size : rows per step. By default twice the root of the number of rows, and at least 256.
    learning_rate : Adam's, divided in each layer by the root of its number of inputs.
    weight_decay : the strength of a Gaussian prior on the weights. It matters less with more or cleaner data.
    device : where to train: "cpu" or "cuda". A fitted model lives on the CPU.

    Examples
    --------
    >>> ssp.meta.BaggingRegressor(Network(hidden=(32, 32), activation="tanh")).get_params()["estimator__hidden"]
    (32, 32)
    """

    hidden: int | Sequence[int] | None = None
    activation: str = "silu"
    max_steps: int = 3000
    patience: int = 150
    batch_size: int | None = None
    learning_rate: float = 0.1
    weight_decay: float = 2.0
    device: str = "cpu"

    def layers(self, problem: Problem) -> Layers:
        n_inputs, n_outputs = problem.inputs.shape[1], problem.targets.shape[1]
        width = max(16, min(max(n_inputs, 4 * n_outputs), isqrt(len(problem)), 64))
        hidden = (width, width) if self.hidden is None else self.hidden
        return Layers(n_inputs, hidden, n_outputs, self.activation)

    def check(self) -> None:
        check_scalar(self.max_steps, "max_steps", Integral, min_val=1)
        check_scalar(self.patience, "patience", Integral, min_val=1)
        check_scalar(self.learning_rate, "learning_rate", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.weight_decay, "weight_decay", Real, min_val=0)
        if self.batch_size is not None:
            check_scalar(self.batch_size, "batch_size", Integral, min_val=1)
        is_present = choose(
            "device",
            str(self.device).partition(":")[0],
            {"cpu": lambda: True, "cuda": torch.cuda.is_available},
        )
        if not is_present():
            raise SetupError(f"device {self.device!r} was asked for, but torch finds no CUDA device")


class Layers:
    """The shape of a fully connected network. Weights are passed in, one flat row per network."""

    def __init__(self, n_inputs: int, hidden: int | Sequence[int], n_outputs: int, activation: str) -> None:
        widths = [check_scalar(width, "hidden", Integral, min_val=1) for width in np.ravel(hidden).tolist()]
        choose("activation", activation, ACTIVATIONS)
        self.activation = activation
        self.shapes = list(pairwise([n_inputs, *widths, n_outputs]))
        # Each layer's matrix, then its biases.
        self.sizes = [size for fan_in, fan_out in self.shapes for size in (fan_in * fan_out, fan_out)]

    def __call__(self, weights: Tensor, inputs: Tensor) -> Tensor:
        """Raw outputs of shape (networks, rows, outputs)."""
        parts = weights.split(self.sizes, dim=1)
        # Rows go last: the layers are narrow, and the innermost axis should be long enough to vectorise.
        signal = inputs.T.contiguous().expand(len(weights), -1, -1)
        for depth, (fan_in, fan_out) in enumerate(self.shapes):
            if depth:
                signal = ACTIVATIONS[self.activation](signal)
            matrix, bias = parts[2 * depth : 2 * depth + 2]
            signal = torch.baddbmm(bias.unsqueeze(2), matrix.view(-1, fan_out, fan_in), signal)
        return signal.mT

    def initial_weights(self, n_networks: int, rng: np.random.RandomState) -> Tensor:
        spreads = [[fan_in**-0.5] * 2 for fan_in, _ in self.shapes]
        # Among many inputs, small weights let the useful ones stand out; few inputs need varied units.
        spreads[0] = [2 / self.shapes[0][0], 0.5]
        spreads[-1] = [0.1 * self.shapes[-1][0] ** -0.5, 0.0]  # start near the best constant
        noise = rng.standard_normal((n_networks, sum(self.sizes)))
        return torch.tensor(noise, dtype=torch.float32) * self._per_weight(spreads)

    def step_sizes(self) -> Tensor:
        """For each weight, the share of the learning rate that keeps wide layers as stable as narrow ones."""
        shares = [[(fan_in + 1) ** -0.5] * 2 for fan_in, _ in self.shapes]
        return self._per_weight(shares)

    def decay_shares(self) -> Tensor:
        """For each weight, its share of the decay. Biases have none."""
        shares = [[1.0, 0.0] for _ in self.shapes]
        # Many inputs must each count for little, while detail in a few dimensions takes large weights.
        crowding = self.shapes[0][0] / 10
        shares[0][0] = min(crowding, crowding**2)
        return self._per_weight(shares)

    def _per_weight(self, by_layer: list[list[float]]) -> Tensor:
        return torch.tensor(np.repeat(by_layer, self.sizes), dtype=torch.float32)


@dataclass(frozen=True)
class Scaling:
    """Maps a problem to and from the units in which networks train well."""

    input_mean: Floats
    input_spread: Floats
    raw_mean: Tensor
    raw_spread: Tensor
    deviance: Deviance

    @classmethod
    def of(cls, problem: Problem) -> Scaling:
        scaler = StandardScaler().fit(problem.inputs)
        to_raw = problem.deviance.output.forward
        constant = problem.best_constant
        # Halfway to the constant, every target is inside the domain: even a count of zero.
        raw_spread = 2 * to_raw((problem.targets + constant) / 2).std(axis=0)
        return cls(
            scaler.mean_,
            scaler.scale_,
            torch.tensor(to_raw(constant)),
            torch.tensor(raw_spread),
            problem.deviance,
        )

    def standardise(self, inputs: Floats) -> Tensor:
        return torch.from_numpy((inputs - self.input_mean) / self.input_spread)

    def predictions(self, outputs: Tensor) -> Tensor:
        """In double precision, where post-processing cannot round to the edge of the domain."""
        mean, spread = self.raw_mean.to(outputs.device), self.raw_spread.to(outputs.device)
        return self.deviance.post_process(torch.addcmul(mean, outputs.double(), spread))
