"""The training loop: members learn in step, and the epoch with the lowest estimated error is kept (§11.1)."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ssp.compute.devices import to_numpy, training_type
from ssp.compute.progress import progress
from ssp.meta.opinion_pool import estimated_error
from ssp.model.ensemble import Ensemble
from ssp.training.checkpoint import Checkpoint
from ssp.training.corpus import UNSCORED, Batch, Corpus, Shard
from ssp.training.processes import ProcessGroup
from ssp.training.recipe import METHODS, Recipe
from ssp.training.schedules import schedule_of

logger = logging.getLogger(__name__)

_CHECK_STRETCH = 64
# A CPU adds up a batch's gradient in parts of this size, whose windows stay in its cache.
_CPU_RESIDUES = 1024


class Epoch(NamedTuple):
    """The errors at a check. Targets count by their shares of the labels; ``by_target`` has each one's estimate."""

    epoch: int
    member_error: float
    ambiguity: float
    estimate: float
    by_target: dict[str, float]


class Trainer:
    def __init__(
        self, recipe: Recipe, ensemble: Ensemble, labelled: Corpus, unlabelled: Corpus, group: ProcessGroup
    ) -> None:
        self.recipe, self.ensemble, self.group = recipe, ensemble, group
        self.labelled, self.unlabelled = labelled, unlabelled
        self.method = METHODS[recipe.method]
        self.schedule = schedule_of(recipe)
        self.weights = [weight.requires_grad_() for weight in ensemble.weights.values()]
        self.device = self.weights[0].device
        self.dtype = training_type(self.device.type)
        self.optimiser = self.schedule.optimiser(self.weights)
        self.held_out = torch.arange(self.method.members, device=self.device) * self.method.cross_validated

    def run(self, checkpoint: Checkpoint | None, stage: str) -> tuple[dict[str, Tensor], list[Epoch]]:
        """The best weights, and the errors at each check."""
        best = {name: weight.detach().clone() for name, weight in self.ensemble.weights.items()}
        state = self.ensemble.weights | {f"best {name}": weight for name, weight in best.items()}
        saved = checkpoint.restore(state, self.optimiser, stage) if checkpoint else None
        history = [Epoch(*row) for row in saved or []]
        if history:
            logger.info("Resuming after epoch %d.", history[-1].epoch)
        while not self._finished(history):
            done = history[-1].epoch if history else 0
            until = min(done + self.schedule.check_every, self.recipe.epochs)
            for epoch in range(done, until):
                self._train_epoch(epoch)
            history.append(self._check(until))
            if best_epoch(history) is history[-1]:
                for name, weight in self.ensemble.weights.items():
                    best[name].copy_(weight.detach())
            if checkpoint and self.group.rank == 0:
                checkpoint.save(state, self.optimiser, history, stage)
            logger.info("Epoch %d: member error %.4f, ambiguity %.4f, estimate %.4f", *history[-1][:4])
        return best, history

    def lowest_estimate(self) -> float:
        """The estimate of the epoch that :meth:`run` would keep, with nothing saved or logged."""
        estimates = []
        for epoch in range(self.recipe.epochs):
            self._train_epoch(epoch)
            estimates.append(self._check(epoch + 1).estimate)
        return min(estimates)

    def _finished(self, history: list[Epoch]) -> bool:
        if not history:
            return False
        latest = history[-1]
        return latest.epoch == self.recipe.epochs or self.schedule.gives_up(
            latest.estimate, best_epoch(history).estimate
        )

    def _train_epoch(self, epoch: int) -> None:
        # Randomness depends on the seed and the epoch alone, so a resumed run repeats an unbroken one.
        rng = np.random.default_rng([self.recipe.seed, epoch])
        noise = torch.Generator(self.device).manual_seed(int(rng.integers(2**62)) + self.group.rank)
        stretch = self.recipe.stretch
        per_batch = max(self.group.size, self.schedule.batch(epoch) // stretch)
        done = 0.0
        with progress(f"Epoch {epoch + 1}", self.labelled.scored, "residues") as advance:
            for shard in self.labelled.shards(rng):
                starts = rng.permutation(shard.stretch_starts(stretch, offset=int(rng.integers(stretch))))
                steps = torch.as_tensor(starts, device=self.device).tensor_split(max(1, round(len(starts) / per_batch)))
                for chosen in steps:
                    self.optimiser.param_groups[0]["lr"] = self.schedule.rate(epoch + done / self.labelled.scored)
                    self.step(self._with_dropout(shard.batch(self.group.share(chosen), stretch), noise))
                    done += shard.scored / len(steps)
                    advance(shard.scored // len(steps))

    def _with_dropout(self, batch: Batch, noise: torch.Generator) -> Batch:
        if not self.recipe.dropout:
            return batch
        # A feature is dropped from a whole stretch, or the window would recover it from the neighbours.
        stretches, _, width = batch.features.shape
        kept = torch.rand((stretches, 1, width), generator=noise, device=self.device) >= self.recipe.dropout
        return batch._replace(features=batch.features.mul_((kept / (1 - self.recipe.dropout)).half()))

    def step(self, batch: Batch) -> None:
        """All members see the batch, but a member's loss leaves out its own fold."""
        self.optimiser.zero_grad()
        for part in batch.split(_CPU_RESIDUES) if self.device.type == "cpu" else [batch]:
            learns = (part.labels != UNSCORED)[:, None] & (part.folds != self.held_out[:, None])
            errors = self._errors(self.ensemble, part)
            ((errors * learns).sum() / (len(batch.folds) * self.group.size)).backward()
        self.group.all_reduce([weight.grad for weight in self.weights if weight.grad is not None])
        self.optimiser.step()

    def _opinions(self, ensemble: Ensemble, batch: Batch) -> list[Tensor]:
        # The last bias stays in float32, which carries the softmax and the errors with it.
        weights = {name: weight.to(self.dtype) for name, weight in ensemble.weights.items()}
        weights["output_bias"] = ensemble.weights["output_bias"]
        return Ensemble(weights, ensemble.targets).log_probabilities(batch.features.to(self.dtype), batch.present)

    def _errors(self, ensemble: Ensemble, batch: Batch) -> Tensor:
        """(targets, members, residues). Where a residue is unscored, the error means nothing."""
        opinions = self._opinions(ensemble, batch)
        return torch.stack(list(map(self.method.error.of_classes, batch.labels.clamp_min(0), opinions, strict=True)))

    def _ambiguities(self, batch: Batch) -> Tensor:
        """(targets, residues)"""
        return torch.stack(list(map(self.method.error.ambiguity_of_logs, self._opinions(self.ensemble, batch))))

    @torch.no_grad()
    def _check(self, epoch: int) -> Epoch:
        """Each member's error on its own fold, and the ambiguity on the unlabelled sequences."""
        members, targets = self.method.members, self.ensemble.targets
        sums, counts = torch.zeros(2, members + 1, len(targets), device=self.device)
        rng = np.random.default_rng(0)
        for shard in self.labelled.shards(rng):
            for member, fold in enumerate(self.held_out.tolist()):
                for batch, counted in self._batches_of_fold(shard, fold):
                    sums[member] += (self._errors(self.ensemble.member(member), batch)[:, 0] * counted).sum(dim=1)
                    counts[member] += counted.sum(dim=1)
        for shard in self.unlabelled.shards(rng):
            for batch, counted in self._batches_of_fold(shard, 0):
                sums[members] += (self._ambiguities(batch) * counted).sum(dim=1)
                counts[members] += counted.sum(dim=1)
        self.group.all_reduce([sums, counts])
        means, counts = to_numpy(sums / counts.clamp_min(1)), to_numpy(counts[:members])
        figures, labels = {}, []
        for target, column, in_folds in zip(targets, means.T, counts.T, strict=True):
            # A rare target may have no label in some folds, or in any that is held out.
            if in_folds.any():
                errors, ambiguity = column[:members][in_folds > 0], float(column[members])
                figures[target.name] = (float(errors.mean()), ambiguity, estimated_error(errors, ambiguity))
                labels.append(in_folds.sum())
        member_error, ambiguity, estimate = np.average(list(figures.values()), axis=0, weights=labels).tolist()
        return Epoch(epoch, member_error, ambiguity, estimate, {name: each[-1] for name, each in figures.items()})

    def _batches_of_fold(self, shard: Shard, fold: int) -> Iterator[tuple[Batch, Tensor]]:
        starts = torch.as_tensor(
            self.group.share(shard.stretch_starts(_CHECK_STRETCH, fold=fold)).copy(), device=self.device
        )
        for chosen in (
            starts.split(2 * _CPU_RESIDUES // _CHECK_STRETCH if self.device.type == "cpu" else 1024)
            if len(starts)
            else ()
        ):
            batch = shard.batch(chosen, _CHECK_STRETCH)
            yield batch, (batch.labels != UNSCORED) & (batch.folds == fold)


def best_epoch(history: list[Epoch]) -> Epoch:
    return min(history, key=lambda epoch: epoch.estimate)
