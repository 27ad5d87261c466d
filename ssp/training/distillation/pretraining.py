"""Trains the compact encoder, from random weights, to imitate an ESM-2 model."""

import hashlib
import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ssp.compute.devices import is_fast_in_bfloat16
from ssp.compute.pieces import cut
from ssp.compute.progress import progress
from ssp.compute.runtime import Runtime, to_numpy
from ssp.compute.threads import torch_threads
from ssp.core.errors import InputError
from ssp.encoders import EncoderSpec
from ssp.encoders.compact_network import LETTERS, Shape, forward
from ssp.model.catalogue import model_path
from ssp.model.file import read_model
from ssp.read.fasta import as_protein
from ssp.storage.files import PathLike
from ssp.training.checkpoint import Checkpoint
from ssp.training.distillation.muon import Muon
from ssp.training.distillation.rows import ROW, Lessons, prepare_lessons
from ssp.training.distillation.teacher import Teacher
from ssp.training.features import Features
from ssp.training.processes import ProcessGroup, join_process_group
from ssp.training.schedules import warm_then_decay

logger = logging.getLogger(__name__)

_OVERLAP = 96
_DECODER_WIDTH = 384
# Between checkpoints: about a minute on a GPU, and a few on a CPU.
_GPU_CHECKPOINT_ROWS, _CPU_CHECKPOINT_ROWS = 500_000, 4000


@dataclass(frozen=True)
class Plan:
    epochs: int
    rows: int = 96  # in a batch
    rate: float = 3e-3
    weight_decay: float = 0.1
    mutation: float = 0.6  # the largest share of a row's residues that are drawn again; it falls to 0 over the run
    hidden_weight: float = 1.0  # of the hidden-state loss, against that of the states
    seed: int = 0
    shape: Shape = field(default_factory=Shape)


class Student:
    """The encoder, and two heads that are thrown away afterwards."""

    def __init__(self, plan: Plan, parts: Sequence[int], device: str) -> None:
        self.plan, self.parts = plan, list(parts)
        self.in_bfloat16 = is_fast_in_bfloat16(device)
        width = plan.shape.width
        heads = {
            "states": (width, parts[0]),
            "decoder": (width, _DECODER_WIDTH),
            "hidden": (_DECODER_WIDTH, parts[1]),
        }
        rng = np.random.default_rng(plan.seed)
        self.weights = {}
        for name, (inputs, outputs) in (plan.shape.matrices() | heads).items():
            # Each residual branch starts at zero, so depth costs nothing early on.
            scale = 0 if name.endswith(".out") else inputs**-0.5
            matrix = rng.standard_normal((inputs, outputs), np.float32) * scale
            self.weights[name] = torch.tensor(matrix, device=device, requires_grad=True)

    def features(self, letters: Tensor, chains: Tensor) -> Tensor:
        one_hot = (letters[..., None] == torch.arange(LETTERS, device=letters.device)) & (chains > 0)[..., None]
        return forward(self.weights, self.plan.shape, one_hot.float(), chains, [slice(None)])

    def loss(self, lessons: Lessons, mutation: Tensor | float) -> Tensor:
        """A mutant of each sequence should give the teacher's view of the original.

        Substitutes come from the teacher's own profile, so mutants resemble homologues, which share a structure.
        """
        states, hidden, substitutes = lessons.taught.float().split(self.parts, dim=-1)
        draws = torch.rand((2, *lessons.letters.shape), device=states.device)
        drawn = (substitutes.cumsum(dim=-1)[..., :-1] < draws[0, ..., None]).sum(dim=-1)
        share = mutation * torch.rand((len(states), 1), device=states.device)
        with torch.autocast(states.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            features = self.features(torch.where(draws[1] < share, drawn, lessons.letters), lessons.chains)
            logits = features @ self.weights["states"]
            decoded = (features @ self.weights["decoder"]).relu() @ self.weights["hidden"]
        cross_entropy = -(states * logits.float().log_softmax(dim=-1)).sum(dim=-1)
        errors = cross_entropy + self.plan.hidden_weight * (decoded - hidden).square().mean(dim=-1)
        present = lessons.chains > 0
        return (errors * present).sum() / present.sum()

    def encoder(self) -> EncoderSpec:
        weights = {name: to_numpy(self.weights[name].half()) for name in self.plan.shape.matrices()}
        revision = hashlib.sha256(b"".join(map(bytes, weights.values()))).hexdigest()[:16]
        return EncoderSpec("compact", revision, _OVERLAP, asdict(self.plan), weights)


def distil(student: Student, lessons: Lessons, group: ProcessGroup, checkpoint: Checkpoint | None) -> None:
    plan, device = student.plan, lessons.taught.device
    weights = list(student.weights.values())
    optimiser = Muon(weights, plan.weight_decay)
    loss_of = torch.compile(student.loss, dynamic=False) if device.type == "cuda" else student.loss
    rows = max(group.size, min(plan.rows, len(lessons.letters)))
    steps = max(1, len(lessons.letters) // rows)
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
                    order = np.random.default_rng([plan.seed, epoch]).permutation(len(lessons.letters))
                    chosen = torch.as_tensor(np.resize(order, (steps, rows)), device=device)
                # A tensor, since torch.compile would start again for each new float.
                mutation = torch.full((), plan.mutation * (1 - step / total), device=device)
                loss = loss_of(lessons.rows(group.share(chosen[index]), shift=step % plan.shape.stride), mutation)
                optimiser.zero_grad()
                loss.backward()
                group.all_reduce([weight.grad for weight in weights if weight.grad is not None])
                optimiser.param_groups[0]["lr"] = plan.rate * warm_then_decay(step / total)
                optimiser.step()
                summed += loss.detach()
                advance(1)
            if checkpoint and group.rank == 0:
                checkpoint.save(student.weights, optimiser, last)
            logger.info("Step %d of %d: loss %.4f", last, total, summed / (last - first))


def pretrain(
    proteins: Iterable[Any],
    teacher: PathLike = "esm2-650m",
    *,
    epochs: int = 10,
    rows: int | None = None,
    seed: int = 0,
    checkpoint: PathLike | None = None,
    **runtime_options: Any,
) -> EncoderSpec:
    """Distil a compact encoder from ``teacher``, an ESM-2 model's name or file. The proteins need no labels.

    A step takes ``rows`` rows of about 1,000 residues. The other keywords are those of :func:`ssp.train`.
    """
    sequences = list(dict.fromkeys(cut((as_protein(protein).sequence for protein in proteins), _OVERLAP)))
    if (residues := sum(map(len, sequences))) < ROW:
        raise InputError(f"pretraining needs at least {ROW} residues, and millions to be of use")
    # Short runs need small batches to get enough steps.
    plan = Plan(epochs, rows or min(Plan.rows, max(4, epochs * residues // (5000 * ROW))), seed=seed)
    group, runtime = join_process_group(Runtime(**runtime_options))
    with torch_threads(runtime.thread_count):
        source = Teacher(read_model(model_path(teacher)), sequences, runtime)
        lessons = prepare_lessons(sequences, plan.shape, Features(source, sequences, group))
        student = Student(plan, source.parts, runtime.device)
        run = [plan, source.spec.settings, source.precision, *sequences]
        distil(student, lessons, group, None if checkpoint is None else Checkpoint(checkpoint, run))
    return student.encoder()
