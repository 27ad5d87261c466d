"""Trains a model's ensembles one after another, on one pass of the encoder."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
import torch

from ssp.compute.devices import to_numpy
from ssp.compute.runtime import Runtime
from ssp.compute.threads import torch_threads
from ssp.core.records import Chain
from ssp.encoders import EncoderSpec, open_encoder
from ssp.model.ensemble import WINDOW, Ensemble
from ssp.storage.files import PathLike
from ssp.training.checkpoint import Checkpoint
from ssp.training.corpus import Corpus, Piece, labelled_pieces, unlabelled_pieces
from ssp.training.features import Features
from ssp.training.plans import Plan, names_of
from ssp.training.processes import ProcessGroup, join_process_group
from ssp.training.recipe import METHODS, Recipe, Settings, default_recipe
from ssp.training.search import TRIAL_RESIDUES, TRIAL_UNLABELLED, Scaling, choose_scaling
from ssp.training.trainer import Epoch, Trainer, best_epoch

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    """A plan, its chains with their folds, and any reasons why its estimate will be a lower bound."""

    plan: Plan
    dealt: Sequence[tuple[Chain, int]]
    lower_bound: list[str]


def train_ensembles(
    jobs: Sequence[Job],
    unseen: Sequence[str],
    spec: EncoderSpec,
    settings: Settings,
    runtime: Runtime,
    checkpoint_path: PathLike | None,
) -> list[Ensemble]:
    group, runtime = join_process_group(runtime)
    stages = [_Stage(f"ensemble {index}", job, unseen, spec, settings, group) for index, job in enumerate(jobs)]
    with torch_threads(runtime.thread_count):
        encoder = open_encoder(spec, runtime)
        run = [encoder.identity, *unseen, *(part for each in stages for part in each.identity())]
        checkpoint = None if checkpoint_path is None else Checkpoint(checkpoint_path, run)
        sequences = [piece.sequence for stage in stages for piece in stage.labelled + stage.for_ambiguity]
        features = Features(encoder, sequences, group)
        return [stage.train(features, checkpoint) for stage in stages]


class _Stage:
    """The training of one ensemble: trials that choose its recipe, then the run that is kept."""

    def __init__(
        self, name: str, job: Job, unseen: Sequence[str], spec: EncoderSpec, settings: Settings, group: ProcessGroup
    ) -> None:
        self.name, self.job, self.spec, self.settings, self.group = name, job, spec, settings, group
        self.targets, self.start = job.plan
        self.method = METHODS[settings.method]
        self.labelled = [
            piece for chain, fold in job.dealt for piece in labelled_pieces(chain, self.targets, fold, spec.overlap)
        ]
        self.residues = sum(piece.scored for piece in self.labelled)
        if self.method.cross_validated:
            self.for_ambiguity = [
                piece for sequence in unseen for piece in unlabelled_pieces(sequence, len(self.targets), spec.overlap)
            ]
        else:
            # On the shared fold, member error less ambiguity is exactly the pool's validation error.
            self.for_ambiguity = [piece for piece in self.labelled if piece.fold == 0]

    def identity(self) -> Iterator[object]:
        """All of this stage that determines its result."""
        yield from (self.settings, self._default_recipe(self.residues), self.targets)
        yield from self.start.weights.values() if self.start else ()
        for piece in self.labelled:
            yield from piece

    def train(self, features: Features, checkpoint: Checkpoint | None) -> Ensemble:
        logger.info(
            f"Training {names_of(self.targets)} on {self.residues:,} residues of {len(self.job.dealt):,} chains."
        )
        recipe = self._default_recipe(self.residues)
        trials: list[dict[str, Any]] = []
        if self.settings.searches:
            scaling, trials = self._search(features, checkpoint)
            recipe = scaling.apply(recipe)
            logger.info("Chose %d epochs and weight decay %.3g.", recipe.epochs, recipe.weight_decay)
        trainer = self._trainer(recipe, features, Corpus(self.labelled, features), Corpus(self.for_ambiguity, features))
        best, history = trainer.run(checkpoint, self.name)
        training = {
            "recipe": asdict(recipe),
            "chains": len(self.job.dealt),
            "residues": self.residues,
            "device": features.encoder.device,
            "precision": features.encoder.precision,
            "kept": best_epoch(history)._asdict(),
            "history": [epoch._asdict() for epoch in history],
            "trials": trials,
            "lower_bound": self.job.lower_bound,
        }
        _report(best_epoch(history), self.job.lower_bound)
        # Rounded as the file stores them, so that a model predicts the same before and after it is saved.
        weights = {name: to_numpy(weight.half().float()) for name, weight in best.items()}
        return Ensemble(weights, self.targets, self.method.pool, training, features.encoder.ensemble_defaults.decoded)

    def _search(self, features: Features, checkpoint: Checkpoint | None) -> tuple[Scaling, list[dict[str, Any]]]:
        sample = Corpus(_sample(self.labelled, TRIAL_RESIDUES, self.settings.seed), features)
        for_ambiguity = Corpus(_sample(self.for_ambiguity, TRIAL_UNLABELLED, self.settings.seed), features)
        trials = []

        def estimate_of(scaling: Scaling) -> float:
            recipe, stage = scaling.apply(self._default_recipe(sample.scored)), f"{self.name} {scaling}"
            estimate = checkpoint.progress(stage) if checkpoint else None
            if estimate is None:
                estimate = self._trainer(recipe, features, sample, for_ambiguity).lowest_estimate()
                if checkpoint and self.group.rank == 0:
                    checkpoint.save_progress(estimate, stage)
            trial = {"residues": sample.scored, "epochs": recipe.epochs, "weight_decay": recipe.weight_decay}
            trials.append(trial | {"estimate": estimate})
            logger.info("Trial on %d residues, %d epochs, weight decay %.3g: estimate %.4f", *trials[-1].values())
            return estimate

        # A sample's gain from more steps says little of large data, which has many already.
        return choose_scaling(estimate_of, may_lengthen=sample.scored == self.residues), trials

    def _default_recipe(self, residues: int) -> Recipe:
        recipe = default_recipe(self.spec.name, residues, self.settings)
        return replace(recipe, rate=recipe.rate / 4) if self.start else recipe

    def _trainer(self, recipe: Recipe, features: Features, labelled: Corpus, for_ambiguity: Corpus) -> Trainer:
        encoder = features.encoder
        classes = sum(map(len, self.targets))
        initial = self.start.weights if self.start else _random_weights(recipe, encoder.width, classes)
        weights = {name: torch.tensor(array, device=encoder.device) for name, array in initial.items()}
        return Trainer(recipe, Ensemble(weights, self.targets), labelled, for_ambiguity, self.group)


def _report(kept: Epoch, lower_bound: list[str]) -> None:
    estimates = ", ".join(f"{estimate:.4f} for {name}" for name, estimate in kept.by_target.items())
    caveat = f" That is a lower bound: {'; '.join(lower_bound)}." if lower_bound else ""
    logger.info("Kept epoch %d: estimated error %s.%s", kept.epoch, estimates, caveat)


def _sample(pieces: Sequence[Piece], residues: int, seed: int) -> list[Piece]:
    """Random pieces with about this many scored residues, in their order and with their folds."""
    order = np.random.default_rng(seed).permutation(len(pieces)).tolist()
    enough = np.cumsum([pieces[index].scored for index in order]).searchsorted(residues) + 1
    one_of_each_fold = {piece.fold: index for index, piece in enumerate(pieces) if piece.scored}
    return [pieces[index] for index in sorted({*order[:enough], *one_of_each_fold.values()})]


def _random_weights(recipe: Recipe, width: int, classes: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(recipe.seed)
    members = METHODS[recipe.method].members
    layers = {"projection": (recipe.projection, width)} if recipe.projection else {}
    layers |= {
        "hidden": (recipe.hidden, WINDOW * (recipe.projection or width)),
        "output": (classes, recipe.hidden),
    }
    weights = {}
    for name, (units, inputs) in layers.items():
        weights[name] = rng.standard_normal((members, units, inputs), np.float32) * inputs**-0.5
        weights[f"{name}_bias"] = np.zeros((members, units), np.float32)
    return weights
