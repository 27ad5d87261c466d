"""From labelled chains to a model: what to train, on which folds, and what the model then holds."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ssp.compute.runtime import Runtime
from ssp.core.errors import InputError, import_extra
from ssp.core.records import Chain, fingerprints_of
from ssp.encoders import ENCODERS, EncoderSpec
from ssp.model.catalogue import DEFAULT, find_encoder, find_model
from ssp.model.file import ModelContents
from ssp.model.model import Model
from ssp.storage.files import PathLike
from ssp.training.folds import Families, deal_folds, find_families
from ssp.training.plans import Plan, names_of, plan_ensembles, subject_of, targets_of
from ssp.training.recipe import METHODS, Settings
from ssp.training.unlabelled import sample_unlabelled

logger = logging.getLogger(__name__)


def train(
    chains: Iterable[Chain],
    encoder: PathLike | None = None,
    *,
    ensembles: Iterable[Sequence[str]] = (),
    unlabelled: PathLike | Iterable[Any] | None = None,
    epochs: int | None = None,
    member_size: tuple[int, int] | None = None,
    seed: int = 0,
    method: str = "lop",
    schedule: str = "fast",
    start_from: PathLike | None = None,
    fingerprints: bool = False,
    checkpoint: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    precision: str = "auto",
    esm_folder: PathLike | None = None,
) -> Model:
    """Train cross-validation LOP ensembles (§11.1) on a frozen encoder, for every target of the chains.

    Parameters
    ----------
    chains : iterable of Chain
        A chain may lack some of the targets.
    encoder : str or path, optional
        "sparse", "compact" (the default), "esm2-8m" and so on, or a file that holds an encoder.
    ensembles : lists of names, optional
        Targets that share an ensemble, such as ``[["rsa", "phi", "psi"]]``. Each other target has its own.
    unlabelled : path or iterable of proteins, optional
        Where the ambiguity is measured. By default, on a bundled sample of Swiss-Prot.
    epochs : int, optional
        By default, each ensemble's estimate of its own error chooses its epochs and its weight decay.
    member_size : (int, int), optional
        The units in a new member's projection and in its hidden layer. By default they follow the encoder.
    seed : int
    method : "lop", "simple-lop", "mse-lap", "kl-lap" or "single"
        The others are the controls of table 11.1.
    schedule : "fast" or "dissertation"
    start_from : str or path, optional
        A model that gives the encoder. Of its targets, those that the chains have are fine-tuned and the rest are kept.
    fingerprints : bool
        Keep a hash of each training sequence, by which anyone who has the model can tell whether it saw a sequence.
    checkpoint : path, optional
        A file for the state of the run. If it is there already, the run resumes from it.
    device, threads, precision, esm_folder
        As for :func:`ssp.load`.

    Returns
    -------
    Model

    Examples
    --------
    >>> model = ssp.train(ssp.read_dataset("data/labelled.tsv"), "sparse", epochs=1)
    >>> [target.name for target in model.targets]
    ['ss3']
    """
    import_extra("torch", "train")
    from ssp.training.run import Job, train_ensembles

    settings = Settings(method, schedule, seed, epochs, member_size)
    runtime = Runtime(device, threads, precision, esm_folder)
    start = None if start_from is None else find_model(start_from)
    if start and encoder is not None:
        raise InputError("a model to start from brings its own encoder; name one or the other")
    spec = start.encoder if start else find_encoder(DEFAULT if encoder is None else encoder)

    chains = [chain for chain in chains if any("1" in labels.mask for labels in chain.observed)]
    planned = plan_ensembles(targets_of(chains), ensembles, start.ensembles if start else ())
    plans = [_checked(each, spec.name, method) for each in planned if isinstance(each, Plan)]
    if kept := [target.name for each in planned if not isinstance(each, Plan) for target in each.targets]:
        logger.info("The data has no %s: the model keeps what it predicts of them.", ", ".join(kept))
    unseen = sample_unlabelled(unlabelled, chains, seed)
    families = find_families(chains, threads)
    jobs = []
    for plan in plans:
        dealt = deal_folds(chains, families, plan.targets, seed)
        own = fingerprints_of(chain for chain, _ in dealt)
        jobs.append(Job(plan, dealt, _lower_bound_reasons(plan, own, families, spec, start)))

    trained = iter(train_ensembles(jobs, unseen, spec, settings, runtime, checkpoint))
    hashes = np.array([], np.uint64)
    if fingerprints:
        hashes = np.union1d(fingerprints_of(chains), start.trained_on if start else hashes)
    contents = ModelContents(spec, tuple(next(trained) if isinstance(each, Plan) else each for each in planned), hashes)
    return Model(f"retrained-{spec.name}", contents, runtime)


def _checked(plan: Plan, encoder: str, method: str) -> Plan:
    if plan.start and plan.start.members != METHODS[method].members:
        raise InputError(
            f"the model to start from has {plan.start.members} members for {names_of(plan.targets)}, "
            f"which {method} has not"
        )
    if ENCODERS[encoder].ensemble_defaults.coarse and not plan.start:
        return Plan(tuple(target.coarser.target if target.coarser else target for target in plan.targets))
    return plan


def _lower_bound_reasons(
    plan: Plan, fingerprints: np.ndarray, families: Families, encoder: EncoderSpec, start: ModelContents | None
) -> list[str]:
    """Why the members' own folds may not be new to them, which makes the estimate too low."""
    reasons = []
    if not families.complete:
        reasons.append("without a cluster column or MMseqs2, relatives may be in different folds")
    if start and plan.start:
        if not len(start.trained_on):
            reasons.append("the starting model has no fingerprints, and may have seen these chains")
        elif seen := np.isin(fingerprints, start.trained_on).sum():
            reasons.append(f"the starting model has seen {seen:,} of these chains")
    learned = {subject_of(target) for target in plan.targets} & set(encoder.training.get("labels", ()))
    if learned and (seen := np.isin(fingerprints, encoder.trained_on).sum()):
        reasons.append(f"the encoder has learned the labels of {seen:,} of these chains")
    return reasons
