"""Trains a compact encoder to imitate an ESM-2 model, or on labels alone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ssp.compute.pieces import cut
from ssp.compute.runtime import Runtime
from ssp.compute.threads import torch_threads
from ssp.core.errors import InputError, import_extra
from ssp.core.records import Chain, fingerprints_of
from ssp.core.targets import Target
from ssp.encoders import EncoderSpec
from ssp.encoders.compact import CompactEncoder
from ssp.encoders.compact_network import Shape
from ssp.model.catalogue import DEFAULT, find_encoder, find_model
from ssp.read.dataset import read_dataset
from ssp.read.proteins import as_proteins_or_file
from ssp.storage.files import PathLike, display_name
from ssp.training.plans import subject_of

_MOST_NEW_LAYERS = 100
# Labels say far less than a teacher, so the encoder moves gently. Mutants need a teacher's profile.
_WITHOUT_TEACHER: dict[str, Any] = {"rate": 3e-4, "head_rate": 1e-2, "mutation": 0}


def pretrain(
    proteins: PathLike | Iterable[Any],
    teacher: PathLike | None = "esm2-650m",
    *,
    labelled: PathLike | None = None,
    start_from: PathLike | None = None,
    add_layers: int = 0,
    epochs: int = 10,
    rows: int | None = None,
    seed: int = 0,
    fingerprints: bool = False,
    checkpoint: PathLike | None = None,
    **runtime_options: Any,
) -> EncoderSpec:
    """Distil a compact encoder from an ESM-2 model.

    Parameters
    ----------
    proteins
        A file of sequences, or the sequences. They need no labels, and millions of residues to be of use.
    teacher
        An ESM-2 model's name or file. With None, and no proteins, ``start_from`` is fine-tuned on ``labelled`` alone.
    labelled
        A table of further chains, with true labels for some of the teacher's targets.
    start_from
        A compact encoder to go on from, or a model that holds one. By default the weights start at random.
    add_layers
        Makes the trunk deeper by so many layers, which at first change nothing.
    rows
        A step takes this many rows of about 1,000 residues. By default it follows the size of the run.
    fingerprints
        Keep a hash of each labelled chain.

    The other keywords are those of :func:`ssp.train`.

    Examples
    --------
    >>> proteins = list(ssp.read_fasta("data/unlabelled.fasta.gz"))[:6]
    >>> ssp.write_encoder(ssp.pretrain(proteins, teacher="esm2-8m", epochs=1), "encoder.h5")
    """
    import_extra("torch", "train")
    from ssp.training.checkpoint import Checkpoint
    from ssp.training.corpus import labelled_pieces
    from ssp.training.distillation.rows import ROW, pack_rows
    from ssp.training.distillation.student import OVERLAP, Plan, Student, distil
    from ssp.training.distillation.teacher import Teacher
    from ssp.training.features import Features
    from ssp.training.processes import join_process_group

    start = None if start_from is None else _compact_encoder(start_from)
    shape = _deepened(Shape(**start.architecture) if start else Shape(), add_layers)
    model = find_model(DEFAULT if teacher is None else teacher)
    unlabelled = list(cut((protein.sequence for protein in as_proteins_or_file(proteins)), OVERLAP))
    if teacher is None and (unlabelled or start is None or labelled is None):
        raise InputError("without a teacher, give labelled chains and an encoder to start from, and no other sequences")
    chains = [] if labelled is None else _read_labelled(labelled, model.targets)
    pieces = [piece for chain in chains for piece in labelled_pieces(chain, model.targets, 0, OVERLAP)]
    sequences = list(dict.fromkeys([*unlabelled, *(piece.sequence for piece in pieces)]))
    if (residues := sum(map(len, sequences))) < ROW:
        raise InputError(f"pretraining needs at least {ROW} residues, and millions to be of use")
    # Short runs need small batches to get enough steps.
    plan = Plan(epochs, rows or min(Plan.rows, max(4, epochs * residues // (5000 * ROW))), seed=seed, shape=shape)
    group, runtime = join_process_group(Runtime(**runtime_options))
    with torch_threads(runtime.thread_count):
        if teacher is None:
            source, plan, parts = None, replace(plan, **_WITHOUT_TEACHER), [*map(len, model.targets), 0, 0]
        else:
            source = Teacher(model, sequences, runtime)
            parts = source.parts
        run = [
            plan,
            source and source.identity,
            start and start.revision,
            *sequences,
            *(piece.labels for piece in pieces),
        ]
        state = None if checkpoint is None else Checkpoint(checkpoint, run)
        student = Student(plan, parts, runtime.device, start)
        features = None if source is None else Features(source, sequences, group)
        data = pack_rows(sequences, shape, features, pieces, student.classes, runtime.device)
        distil(student, data, group, state)
    spec = _with_origin(student.encoder(), start, chains, fingerprints)
    return replace(spec, scales=CompactEncoder(spec, Runtime("cpu", runtime.threads)).calibrate())


def _compact_encoder(name: PathLike) -> EncoderSpec:
    if (spec := find_encoder(name)).name != "compact":
        raise InputError(f"{name}: pretraining can start only from a compact encoder, not from {spec.name}")
    return spec


def _deepened(shape: Shape, layers: int) -> Shape:
    if not 0 <= layers <= _MOST_NEW_LAYERS:
        raise InputError(f"from 0 to {_MOST_NEW_LAYERS} layers can be added, not {layers}")
    return replace(shape, trunk_depth=shape.trunk_depth + layers)


def _read_labelled(path: PathLike, targets: Sequence[Target]) -> list[Chain]:
    chains = read_dataset(path, labels=targets, skip_missing=True)
    if strays := [labels.target for labels in chains[0].observed if labels.target not in targets]:
        raise InputError(f"{display_name(path)}: pretraining needs eight states, but a row has only {strays[0].name}")
    return chains


def _with_origin(spec: EncoderSpec, start: EncoderSpec | None, chains: list[Chain], fingerprints: bool) -> EncoderSpec:
    """Records which labels the encoder has learned, in this run or before it."""
    before = start or EncoderSpec(spec.name, revision="")
    subjects = {subject_of(labels.target) for chain in chains for labels in chain.observed}
    origin = {"start": before.revision, "labels": sorted(subjects.union(before.training.get("labels", ())))}
    hashes = np.union1d(before.trained_on, fingerprints_of(chains if fingerprints else []))
    return replace(spec, training=spec.training | origin, trained_on=hashes)
