"""The compact encoder in training: its loss, and the loop that lowers it."""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import torch
from torch import Tensor

from ssp.compute.devices import is_fast_in_bfloat16, to_numpy
from ssp.compute.progress import progress
from ssp.compute.torch_layers import TorchLayers
from ssp.core.digest import digest
from ssp.core.targets import SS8
from ssp.encoders import EncoderSpec
from ssp.encoders.compact_network import Shape, forward
from ssp.training.checkpoint import Checkpoint
from ssp.training.distillation.muon import Muon
from ssp.training.distillation.rows import Rows
from ssp.training.processes import ProcessGroup
from ssp.training.schedules import warm_then_decay

logger = logging.getLogger(__name__)

OVERLAP = 96
_DECODER_WIDTH = 384
# Between checkpoints: about a minute on a GPU, and a few on a CPU.
_GPU_CHECKPOINT_ROWS, _CPU_CHECKPOINT_ROWS = 500_000, 4000


@dataclass(frozen=True)
class Plan:
    epochs: int
    rows: int = 96  # in a batch
    rate: float = 3e-3
    head_rate: float = 3e-3
    weight_decay: float = 0.1
    mutation: float = 0.6  # the largest share of a row's residues that are drawn again; it falls to 0 over the run
    hidden_weight: float = 1.0  # of the hidden-state loss, against that of the states
    seed: int = 0
    shape: Shape = field(default_factory=Shape)

    def mutation_at(self, done: float) -> float:
        return self.mutation * (1 - done)


class Student:
    """The encoder, and two heads that are thrown away afterwards."""

    def __init__(self, plan: Plan, parts: Sequence[int], device: str, start: EncoderSpec | None = None) -> None:
        """The layers that ``start`` lacks are new, and at first change nothing.

        ``parts`` are the teacher's. Without a teacher, the last two are 0.
        """
        self.plan, self.parts = plan, list(parts)
        *self.classes, components, _ = parts
        self.in_bfloat16 = is_fast_in_bfloat16(device)
        width = plan.shape.width
        heads = {"states": (width, sum(self.classes))}
        if components:
            heads |= {"decoder": (width, _DECODER_WIDTH), "hidden": (_DECODER_WIDTH, components)}
        rng = np.random.default_rng(plan.seed)
        self.weights = {}
        for name, (inputs, outputs) in (plan.shape.matrices() | heads).items():
            # Each residual branch starts at zero, so depth costs nothing early on. So does the head for the
            # states, whose random gradients would harm what `start` has learned.
            scale = 0 if name.endswith(".out") or (start and name == "states") else inputs**-0.5
            matrix = rng.standard_normal((inputs, outputs), np.float32) * scale
            if start and name in start.weights:
                matrix = start.weights[name].astype(np.float32)
            self.weights[name] = torch.tensor(matrix, device=device, requires_grad=True)
        self.groups = [[self.weights[name] for name in names] for names in (plan.shape.matrices(), heads)]

    def features(self, letters: Tensor, chains: Tensor) -> Tensor:
        return forward(TorchLayers(self.weights, letters.device.type), self.plan.shape, letters, chains)

    def loss(self, data: Rows, mutation: Tensor | float) -> Tensor:
        """A mutant of each sequence should give the teacher's view of the original.

        Substitutes come from the teacher's own profile, so mutants resemble homologues, which share a structure.
        """
        *probabilities, hidden, substitutes = data.targets.float().split(self.parts, dim=-1)
        draws = torch.rand((2, *data.letters.shape), device=hidden.device)
        drawn = (substitutes.cumsum(dim=-1)[..., :-1] < draws[0, ..., None]).sum(dim=-1)
        share = mutation * torch.rand((len(hidden), 1), device=hidden.device)
        with torch.autocast(hidden.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            features = self.features(torch.where(draws[1] < share, drawn, data.letters), data.chains)
            logits = features @ self.weights["states"]
            errors = self._hidden_errors(features, hidden) if "hidden" in self.weights else 0
        for wanted, own in zip(probabilities, logits.float().split(self.classes, dim=-1), strict=True):
            # The many bins of numbers and angles would otherwise outweigh the states.
            weight = min(1, len(SS8) / own.shape[-1])
            errors = errors - weight * (wanted * own.log_softmax(dim=-1)).sum(dim=-1)
        present = data.chains > 0
        return (errors * present).sum() / present.sum()

    def _hidden_errors(self, features: Tensor, hidden: Tensor) -> Tensor:
        decoded = (features @ self.weights["decoder"]).relu() @ self.weights["hidden"]
        return self.plan.hidden_weight * (decoded - hidden).square().mean(dim=-1)

    def encoder(self) -> EncoderSpec:
        weights = {name: to_numpy(self.weights[name].half()) for name in self.plan.shape.matrices()}
        training = asdict(self.plan)
        return EncoderSpec("compact", digest(weights), OVERLAP, training.pop("shape"), weights, training=training)


def distil(student: Student, data: Rows, group: ProcessGroup, checkpoint: Checkpoint | None) -> None:
    plan, device = student.plan, data.targets.device
    weights = list(student.weights.values())
    optimiser = Muon(student.groups, plan.weight_decay)
    loss_of = torch.compile(student.loss, dynamic=False) if device.type == "cuda" else student.loss
    rows = max(group.size, min(plan.rows, len(data.letters)))
    steps = max(1, len(data.letters) // rows)
    total = plan.epochs * steps
    interval = math.ceil((_GPU_CHECKPOINT_ROWS if device.type == "cuda" else _CPU_CHECKPOINT_ROWS) / rows)
    resumed = (checkpoint and checkpoint.restore(student.weights, optimiser)) or 0
    if resumed:
        logger.info("Resuming after step %d.", resumed)
    with (
        progress("Pretraining", total - resumed, "steps") as advance,
        torch.random.fork_rng([device] if device.type == "cuda" else []),
    ):
        for first in range(resumed, total, interval):
            torch.manual_seed(int(np.random.default_rng([plan.seed, first, group.rank]).integers(2**62)))
            last = min(first + interval, total)
            summed = torch.zeros((), device=device)
            for step in range(first, last):
                epoch, index = divmod(step, steps)
                if index == 0 or step == first:
                    order = np.random.default_rng([plan.seed, epoch]).permutation(len(data.letters))
                    chosen = torch.as_tensor(np.resize(order, (steps, rows)), device=device)
                # A tensor, since torch.compile would start again for each new float.
                mutation = torch.full((), plan.mutation_at(step / total), device=device)
                loss = loss_of(data.select(group.share(chosen[index]), shift=step % plan.shape.stride), mutation)
                optimiser.zero_grad()
                loss.backward()
                group.all_reduce([weight.grad for weight in weights if weight.grad is not None])
                for matrices, rate in zip(optimiser.param_groups, (plan.rate, plan.head_rate), strict=True):
                    matrices["lr"] = rate * warm_then_decay(step / total)
                optimiser.step()
                summed += loss.detach()
                advance(1)
            if checkpoint and group.rank == 0:
                checkpoint.save(student.weights, optimiser, last)
            logger.info("Step %d of %d: loss %.4f", last, total, summed / (last - first))
