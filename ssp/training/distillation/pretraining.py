"""Trains a compact encoder, from random weights, to imitate an ESM-2 model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ssp.compute.pieces import cut
from ssp.compute.runtime import Runtime
from ssp.compute.threads import torch_threads
from ssp.core.errors import InputError, import_extra
from ssp.encoders import EncoderSpec
from ssp.encoders.compact import CompactEncoder
from ssp.model.catalogue import find_model
from ssp.read.proteins import as_proteins_or_file
from ssp.storage.files import PathLike


def pretrain(
    proteins: PathLike | Iterable[Any],
    teacher: PathLike = "esm2-650m",
    *,
    epochs: int = 10,
    rows: int | None = None,
    seed: int = 0,
    checkpoint: PathLike | None = None,
    **runtime_options: Any,
) -> EncoderSpec:
    """Distil a compact encoder from an ESM-2 model.

    Parameters
    ----------
    proteins
        A file of sequences, or the sequences. They need no labels, and millions of residues to be of use.
    teacher
        An ESM-2 model's name or file.
    rows
        A step takes this many rows of about 1,000 residues. By default it follows the size of the run.

    The other keywords are those of :func:`ssp.train`.

    Examples
    --------
    >>> proteins = list(ssp.read_fasta("data/unlabelled.fasta.gz"))[:6]
    >>> ssp.write_encoder(ssp.pretrain(proteins, teacher="esm2-8m", epochs=1), "encoder.h5")
    """
    import_extra("torch", "train")
    from ssp.training.checkpoint import Checkpoint
    from ssp.training.distillation.rows import ROW, pack_rows
    from ssp.training.distillation.student import OVERLAP, Plan, Student, distil
    from ssp.training.distillation.teacher import Teacher
    from ssp.training.features import Features
    from ssp.training.processes import join_process_group

    sequences = list(dict.fromkeys(cut((protein.sequence for protein in as_proteins_or_file(proteins)), OVERLAP)))
    if (residues := sum(map(len, sequences))) < ROW:
        raise InputError(f"pretraining needs at least {ROW} residues, and millions to be of use")
    # Short runs need small batches to get enough steps.
    plan = Plan(epochs, rows or min(Plan.rows, max(4, epochs * residues // (5000 * ROW))), seed=seed)
    group, runtime = join_process_group(Runtime(**runtime_options))
    with torch_threads(runtime.thread_count):
        source = Teacher(find_model(teacher), sequences, runtime)
        state = None if checkpoint is None else Checkpoint(checkpoint, [plan, source.identity, *sequences])
        data = pack_rows(sequences, plan.shape, Features(source, sequences, group))
        student = Student(plan, source.parts, runtime.device)
        distil(student, data, group, state)
    spec = student.encoder()
    return replace(spec, scales=CompactEncoder(spec, Runtime("cpu", runtime.threads)).calibrate())
