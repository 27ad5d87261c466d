"""From labelled chains to a model: checks, folds, features, then the loop."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch

from ssp.compute.packing import batches
from ssp.compute.runtime import Runtime, to_numpy
from ssp.compute.threads import torch_threads
from ssp.core.errors import InputError
from ssp.core.records import Chain, fingerprint
from ssp.core.targets import SS3, SS8, States
from ssp.encoders import EncoderSpec, open_encoder
from ssp.model.catalogue import DEFAULT, find_encoder, model_path
from ssp.model.ensemble import WINDOW, Ensemble
from ssp.model.file import ModelContents, read_model
from ssp.model.model import Model
from ssp.read.fasta import as_protein, read_fasta
from ssp.storage.files import PathLike
from ssp.storage.locations import bundled
from ssp.training.checkpoint import Checkpoint
from ssp.training.corpus import Corpus, labelled_pieces, unlabelled_pieces
from ssp.training.features import Features
from ssp.training.folds import chain_folds, usable_chains
from ssp.training.processes import join_team
from ssp.training.recipe import METHODS, Recipe, default_recipe
from ssp.training.trainer import Trainer, best_epoch

logger = logging.getLogger(__name__)

# Ambiguity needs no more residues than the members' errors have, within these bounds.
_FEWEST_UNLABELLED, _MOST_UNLABELLED = 10_000, 200_000


def train(
    chains: Iterable[Chain],
    encoder: PathLike | None = None,
    *,
    unlabelled: Iterable[Any] | None = None,
    epochs: int | None = None,
    seed: int = 0,
    method: str = "lop",
    schedule: str = "fast",
    start_from: PathLike | None = None,
    checkpoint: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    precision: str = "auto",
    esm_folder: PathLike | None = None,
) -> Model:
    """Train a cross-validation LOP ensemble (§11.1) on a frozen encoder.

    Parameters
    ----------
    encoder
        "sparse", "compact" (the default), "esm2-8m" and so on, or a file that holds an encoder.
    unlabelled
        Sequences on which to measure the ambiguity. By default, a bundled sample of Swiss-Prot.
    method : "lop", "simple-lop", "mse-lap", "kl-lap" or "single"
        The others are the controls of table 11.1.
    schedule : "fast" or "dissertation"
    start_from
        A model whose encoder is used, and whose ensemble is the starting point.
    checkpoint
        A file for the state of the run. If it is there already, the run resumes from it.

    The other keywords are those of :func:`ssp.load`.
    """
    chains = usable_chains(chains)
    folds = chain_folds(chains, seed)
    start = None if start_from is None else read_model(model_path(start_from))
    if start and encoder is not None:
        raise InputError("a model to start from brings its own encoder; name one or the other")
    spec = start.encoder if start else find_encoder(DEFAULT if encoder is None else encoder)
    if chains[0].alphabet == SS8 and (start.targets[0] == SS3 if start else spec.name == "sparse"):
        # Thirteen letters say too little for eight states, so the sparse members stay 260-50-3.
        chains = [replace(chain, observed=(chain.labels_of("ss3"),)) for chain in chains]
    recipe = default_recipe(spec.name, sum(chain.mask.count("1") for chain in chains), method, schedule, seed)
    if epochs is not None:
        recipe = replace(recipe, epochs=epochs)
    if start:
        _check_start(start, chains[0].alphabet, recipe)
        recipe = replace(recipe, rate=recipe.rate / 4)
    unseen = _unseen_sequences(unlabelled, chains, seed)
    runtime = Runtime(device, threads, precision, esm_folder)
    contents = fit(chains, folds, unseen, spec, recipe, runtime, start, checkpoint)
    return Model(f"retrained-{spec.name}", contents, runtime)


def fit(
    chains: Sequence[Chain],
    folds: Sequence[int],
    unseen: Sequence[str],
    spec: EncoderSpec,
    recipe: Recipe,
    runtime: Runtime,
    start: ModelContents | None = None,
    checkpoint: PathLike | None = None,
) -> ModelContents:
    team, runtime = join_team(runtime)
    method, alphabet = METHODS[recipe.method], chains[0].alphabet
    labelled = [
        piece for chain, fold in zip(chains, folds, strict=True) for piece in labelled_pieces(chain, fold, spec.overlap)
    ]
    if method.cross_validated:
        for_ambiguity = [piece for sequence in unseen for piece in unlabelled_pieces(sequence, spec.overlap)]
    else:
        # On the shared fold, member error less ambiguity is exactly the pool's validation error.
        for_ambiguity = [piece for piece in labelled if piece.fold == 0]

    with torch_threads(runtime.thread_count):
        encoder = open_encoder(spec, runtime)
        features = Features(encoder, [piece.sequence for piece in labelled + for_ambiguity], team)
        initial = start.ensembles[0].weights if start else _random_weights(recipe, encoder.width, len(alphabet))
        run = [recipe, spec.revision, spec.settings, encoder.precision, *chains, *unseen, *initial.values()]
        ensemble = Ensemble(
            {name: torch.tensor(array, device=runtime.device) for name, array in initial.items()}, (alphabet,)
        )
        trainer = Trainer(recipe, ensemble, Corpus(labelled, features), Corpus(for_ambiguity, features), team)
        best, history = trainer.run(None if checkpoint is None else Checkpoint(checkpoint, run))

    seen = np.array([fingerprint(chain.sequence) for chain in chains], np.uint64)
    training = {
        "recipe": asdict(recipe),
        "chains": len(chains),
        "residues": trainer.labelled.scored,
        "device": runtime.device,
        "precision": encoder.precision,
        "kept": best_epoch(history)._asdict(),
        "history": [epoch._asdict() for epoch in history],
    }
    # Rounded as the file stores them, so that a model predicts the same before and after it is saved.
    weights = {name: to_numpy(weight.half().float()) for name, weight in best.items()}
    trained_on = np.union1d(seen, start.trained_on if start else seen)
    return ModelContents(spec, (Ensemble(weights, (alphabet,), method.pool, training),), trained_on)


def _check_start(start: ModelContents, alphabet: States, recipe: Recipe) -> None:
    if start.targets[0] != alphabet:
        raise InputError(
            f"the model to start from predicts {start.targets[0].letters}, but the data has {alphabet.letters}"
        )
    if start.ensembles[0].members != METHODS[recipe.method].members:
        raise InputError(
            f"the model to start from has {start.ensembles[0].members} members, which {recipe.method} has not"
        )


def _unseen_sequences(unlabelled: Iterable[Any] | None, chains: Sequence[Chain], seed: int) -> list[str]:
    """A random sample of the unlabelled sequences that no member trains on."""
    proteins = read_fasta(bundled("data/unlabelled.fasta.gz")) if unlabelled is None else map(as_protein, unlabelled)
    sequences = sorted({protein.sequence for protein in proteins} - {chain.sequence for chain in chains})
    if not sequences:
        raise InputError("every unlabelled sequence is also a training chain; ambiguity needs others")
    np.random.default_rng(seed).shuffle(sequences)
    labelled = sum(len(chain.sequence) for chain in chains)
    return next(batches(sequences, min(max(labelled, _FEWEST_UNLABELLED), _MOST_UNLABELLED)))


def _random_weights(recipe: Recipe, width: int, states: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(recipe.seed)
    members = METHODS[recipe.method].members
    layers = {"projection": (recipe.projection, width)} if recipe.projection else {}
    layers |= {
        "hidden": (recipe.hidden, WINDOW * (recipe.projection or width)),
        "output": (states, recipe.hidden),
    }
    weights = {}
    for name, (units, inputs) in layers.items():
        weights[name] = rng.standard_normal((members, units, inputs), np.float32) * inputs**-0.5
        weights[f"{name}_bias"] = np.zeros((members, units), np.float32)
    return weights
