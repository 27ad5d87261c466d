"""The training loop: members learn in step, and the epoch with the lowest estimated error is kept (§11.1)."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ssp.compute.devices import training_type
from ssp.compute.progress import progress
from ssp.meta.opinion_pool import estimated_error, log_opinion_pool, member_mean
from ssp.model.ensemble import Ensemble
from ssp.training.checkpoint import Checkpoint
from ssp.training.corpus import UNSCORED, Batch, Corpus, Shard
from ssp.training.processes import Team
from ssp.training.recipe import METHODS, Recipe
from ssp.training.schedules import schedule_of

logger = logging.getLogger(__name__)

_CHECK_STRETCH = 64


class Epoch(NamedTuple):
    epoch: int
    member_error: float
    ambiguity: float
    estimate: float


class Trainer:
    def __init__(self, recipe: Recipe, ensemble: Ensemble, labelled: Corpus, unlabelled: Corpus, team: Team) -> None:
        self.recipe, self.ensemble, self.team = recipe, ensemble, team
        self.labelled, self.unlabelled = labelled, unlabelled
        self.method = METHODS[recipe.method]
        self.schedule = schedule_of(recipe)
        self.weights = [weight.requires_grad_() for weight in ensemble.weights.values()]
        self.device = self.weights[0].device
        self.dtype = training_type(self.device.type)
        self.optimiser = self.schedule.optimiser(self.weights)
        self.held_out = torch.arange(self.method.members, device=self.device) * self.method.cross_validated

    def run(self, checkpoint: Checkpoint | None) -> tuple[dict[str, Tensor], list[Epoch]]:
        """The best weights, and the errors at each check."""
        best = {name: weight.detach().clone() for name, weight in self.ensemble.weights.items()}
        state = self.ensemble.weights | {f"best {name}": weight for name, weight in best.items()}
        history = [Epoch(*row) for row in (checkpoint and checkpoint.restore(state, self.optimiser)) or []]
        if history:
            logger.info("Resuming after epoch %d.", history[-1].epoch)
        while not (history and self._finished(history)):
            done = history[-1].epoch if history else 0
            until = min(done + self.schedule.check_every, self.recipe.epochs)
            for epoch in range(done, until):
                self._train_epoch(epoch)
            history.append(self._check(until))
            if best_epoch(history) is history[-1]:
                for name, weight in self.ensemble.weights.items():
                    best[name].copy_(weight.detach())
            if checkpoint and self.team.leads:
                checkpoint.save(state, self.optimiser, history)
            logger.info("Epoch %d: member error %.4f, ambiguity %.4f, estimate %.4f", *history[-1])
        return best, history

    def _finished(self, history: list[Epoch]) -> bool:
        latest = history[-1]
        return latest.epoch == self.recipe.epochs or self.schedule.gives_up(
            latest.estimate, best_epoch(history).estimate
        )

    def _train_epoch(self, epoch: int) -> None:
        # Randomness depends on the seed and the epoch alone, so a resumed run repeats an unbroken one.
        rng = np.random.default_rng([self.recipe.seed, epoch])
        noise = torch.Generator(self.device).manual_seed(int(rng.integers(2**62)) + self.team.rank)
        stretch = self.recipe.stretch
        per_batch = max(self.team.size, self.schedule.batch(epoch) // stretch)
        done = 0.0
        with progress(f"Epoch {epoch + 1}", self.labelled.scored, "residues") as advance:
            for shard in self.labelled.shards(rng):
                starts = rng.permutation(shard.stretch_starts(stretch, offset=int(rng.integers(stretch))))
                steps = torch.as_tensor(starts, device=self.device).tensor_split(max(1, round(len(starts) / per_batch)))
                for chosen in steps:
                    self.optimiser.param_groups[0]["lr"] = self.schedule.rate(epoch + done / self.labelled.scored)
                    self.step(self._with_dropout(shard.batch(self.team.share(chosen), stretch), noise))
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
        learns = (batch.labels != UNSCORED) & (batch.folds != self.held_out[:, None])
        errors = self._errors(self._opinions(self.ensemble, batch), batch.labels)
        self.optimiser.zero_grad()
        ((errors * learns).sum() / (len(batch.labels) * self.team.size)).backward()
        self.team.add_up([weight.grad for weight in self.weights if weight.grad is not None])
        self.optimiser.step()

    def _opinions(self, ensemble: Ensemble, batch: Batch) -> Tensor:
        # The last bias stays in float32, which carries the softmax and the errors with it.
        weights = {name: weight.to(self.dtype) for name, weight in ensemble.weights.items()}
        weights["output_bias"] = ensemble.weights["output_bias"]
        return Ensemble(weights, ensemble.targets).log_probabilities(batch.features.to(self.dtype), batch.present)[0]

    def _errors(self, opinions: Tensor, labels: Tensor) -> Tensor:
        """(members, residues)"""
        by_state = opinions.mT
        truth = labels == torch.arange(by_state.shape[1], device=self.device)[:, None]
        if self.method.error == "kl":
            return -(by_state * truth).sum(dim=1)
        return _squared_error(truth.float(), by_state.exp())

    def _ambiguities(self, opinions: Tensor) -> Tensor:
        """(residues,)"""
        if self.method.error == "kl":
            return log_opinion_pool(opinions).ambiguity
        probabilities = opinions.mT.exp()
        return member_mean(_squared_error(member_mean(probabilities), probabilities))

    @torch.no_grad()
    def _check(self, epoch: int) -> Epoch:
        """Each member's error on its own fold, and the ambiguity on the unlabelled sequences."""
        members = self.method.members
        sums, counts = torch.zeros(2, members + 1, device=self.device)
        rng = np.random.default_rng(0)
        for shard in self.labelled.shards(rng):
            for member, fold in enumerate(self.held_out.tolist()):
                for batch, counted in self._batches_of_fold(shard, fold):
                    errors = self._errors(self._opinions(self.ensemble.member(member), batch), batch.labels)
                    sums[member] += (errors[0] * counted).sum()
                    counts[member] += counted.sum()
        for shard in self.unlabelled.shards(rng):
            for batch, counted in self._batches_of_fold(shard, 0):
                sums[members] += (self._ambiguities(self._opinions(self.ensemble, batch)) * counted).sum()
                counts[members] += counted.sum()
        self.team.add_up([sums, counts])
        means = (sums / counts).cpu()
        errors, ambiguity = means[:members], float(means[members])
        return Epoch(epoch, float(errors.mean()), ambiguity, estimated_error(errors, ambiguity))

    def _batches_of_fold(self, shard: Shard, fold: int) -> Iterator[tuple[Batch, Tensor]]:
        starts = torch.as_tensor(
            self.team.share(shard.stretch_starts(_CHECK_STRETCH, fold=fold)).copy(), device=self.device
        )
        for chosen in starts.split(64 if self.device.type == "cpu" else 1024) if len(starts) else ():
            batch = shard.batch(chosen, _CHECK_STRETCH)
            yield batch, (batch.labels != UNSCORED) & (batch.folds == fold)


def best_epoch(history: list[Epoch]) -> Epoch:
    return min(history, key=lambda epoch: epoch.estimate)


def _squared_error(targets: Tensor, probabilities: Tensor) -> Tensor:
    """Definition 8: halved, and averaged over the states, which are the last axis but one."""
    return (targets - probabilities).square().mean(dim=-2) / 2
