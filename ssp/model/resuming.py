"""Jobs that go on where they stopped.

A batch's results are kept under a hash of all that they depend on. The next run reads its inputs and writes its
outputs from the start, as any run does, but looks each batch up before computing it.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice, tee
from typing import Any

import numpy as np
from xxhash import xxh3_128_digest

from ssp.compute.executors import Executor, Threads
from ssp.compute.packing import batches
from ssp.core.prediction import Origin
from ssp.model.jobs import ModelJob
from ssp.storage.devices import is_stream
from ssp.storage.files import PathLike
from ssp.storage.graphs import code_digest
from ssp.storage.journal import Journal
from ssp.storage.staging import marked_scratch

_REMOTE_BATCH_RESIDUES = 8192


class _Block:
    """A ``resumable`` block. Its journal is found when its first sequence is known."""

    def __init__(self, name: str, inputs: Iterable[PathLike], outputs: Iterable[PathLike], run: str) -> None:
        self.name, self.run, self.process = name, run, os.getpid()
        self.inputs, self.outputs = [os.fspath(path) for path in inputs], [os.fspath(path) for path in outputs]
        self.journal: Journal | None = None

    def find_journal(self, first_sequence: str) -> Journal:
        if not self.journal:
            # Many jobs may read a pipe with the same command, and only what comes through it tells them apart.
            piped = first_sequence if any(map(is_stream, self.inputs)) else ""
            job = (self.name, os.path.realpath("."), self.inputs, self.outputs, piped)
            self.journal = Journal(job, self.inputs, self.outputs, self.run)
        return self.journal


_open_block: ContextVar[_Block | None] = ContextVar("the open resumable block", default=None)


@contextmanager
def resumable(name: str, inputs: Iterable[PathLike] = (), outputs: Iterable[PathLike] = ()) -> Iterator[None]:
    """Keep what models compute in this block until it succeeds, so that a second run goes on where the first stopped.

    Parameters
    ----------
    name
        Tells the job from others in the same working folder.
    inputs
        If one of these files changes, the job starts afresh. A result is never reused for another sequence, model
        or precision in any case.
    outputs
        What a killed run left half-written of these is deleted.

    Examples
    --------
    >>> with ssp.resumable("examples", inputs=["data/examples.fasta"], outputs=["all.tsv"]):
    ...     predictions = ssp.load("classic").predict_many(ssp.read_proteins("data/examples.fasta"))
    ...     ssp.write_predictions(predictions, "all.tsv")
    """
    with marked_scratch() as run:
        block = _Block(name, inputs, outputs, run)
        token, finished = _open_block.set(block), False
        try:
            yield
            finished = True
        finally:
            _open_block.reset(token)
            if block.journal:
                block.journal.close(finished=finished)


def run_job(executor: Executor, job: ModelJob, sequences: Iterable[str]) -> Iterator[list[Any]]:
    """``executor.run``, through the journal of the ``resumable`` block that is open, if any."""
    block, remaining = _open_block.get(), iter(sequences)
    if not block or block.process != os.getpid():
        yield from executor.run(job, remaining)
    elif first := next(remaining, None):
        journal, remaining = block.find_journal(first), chain([first], remaining)
        if isinstance(executor, Threads):
            yield from executor.run(_Journalled(job, journal, job.origin()), remaining)
        else:
            yield from _run_remotely(executor, job, journal, remaining)


class _Journalled:
    """A job whose threads keep each batch as they finish it, though it may have to wait for its turn to be written."""

    def __init__(self, job: ModelJob, journal: Journal, origin: Origin) -> None:
        self.job, self.journal, self.origin = job, journal, origin

    def batching(self) -> tuple[int, int]:
        return self.job.batching()

    def run_batch(self, sequences: Sequence[str]) -> list[Any]:
        return self.recall(sequences) or self.keep(sequences, self.job.run_batch(sequences))

    def recall(self, sequences: Sequence[str]) -> list[Any] | None:
        data = self.journal.read(self._key(sequences))
        return self.job.restored(sequences, np.frombuffer(data, "<f4"), self.origin) if data else None

    def keep(self, sequences: Sequence[str], results: list[Any]) -> list[Any]:
        arrays = (np.ascontiguousarray(each, "<f4").data for each in self.job.arrays(results))
        self.journal.write(self._key(sequences), arrays)
        return results

    def _key(self, sequences: Sequence[str]) -> bytes:
        work = [type(self.job).__name__, self.job.model.contents.digest, *self.origin, code_digest()]
        return xxh3_128_digest("\n".join([*work, *sequences]).encode())


class _AskingOrigin:
    def __init__(self, job: ModelJob) -> None:
        self.job = job

    def batching(self) -> tuple[int, int]:
        return 1, 1

    def run_batch(self, sequences: Sequence[str]) -> list[Origin]:
        return [self.job.origin()]


def _run_remotely(executor: Executor, job: ModelJob, journal: Journal, sequences: Iterator[str]) -> Iterator[list[Any]]:
    """Workers cannot reach the journal, so results are kept as they come back, and recalled up to the first gap."""
    ((origin,),) = executor.run(_AskingOrigin(job), ["A"])
    journalled = _Journalled(job, journal, origin)
    journal.begin()
    remaining = batches(sequences, _REMOTE_BATCH_RESIDUES)
    for gap in remaining:
        if not (recalled := journalled.recall(gap)):
            break
        yield recalled
    else:
        return
    sent, awaited = tee(chain([gap], remaining))
    results = chain.from_iterable(executor.run(job, chain.from_iterable(sent)))
    for batch in awaited:
        yield journalled.keep(batch, list(islice(results, len(batch))))
