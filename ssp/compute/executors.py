"""Who runs a job's batches. A model is given an executor, and knows nothing more of threads or clusters."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from ssp.compute.packing import batches
from ssp.compute.threads import threaded_map


class Job(Protocol):
    def batching(self) -> tuple[int, int]:
        """The residues in a batch, and how many threads to use."""

    def run_batch(self, sequences: Sequence[str]) -> list[Any]:
        """A result for each sequence."""


class Executor(Protocol):
    def run(self, job: Job, sequences: Iterable[str]) -> Iterator[list[Any]]:
        """Lists of the sequences' results, lazily and in order."""


class Threads:
    """This process's threads; at most ``limit`` of them."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit

    def run(self, job: Job, sequences: Iterable[str]) -> Iterator[list[Any]]:
        residues, threads = job.batching()
        yield from threaded_map(job.run_batch, batches(sequences, residues), min(threads, self._limit or threads))
