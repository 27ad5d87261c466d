"""Prediction on the workers of a Dask cluster, with the same results in the same order."""

import logging
import pkgutil
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import ssp
from ssp.compute.executors import Job, Threads
from ssp.compute.packing import batches
from ssp.compute.threads import in_order
from ssp.core.errors import InputError, SetupError, import_extra

logger = logging.getLogger(__name__)

# Enough work to hide a task's overhead, and little enough to repeat when a worker is lost.
_TASK_RESIDUES = 30_000
_CONNECT_SECONDS = 15
_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class DaskCluster:
    """An executor whose tasks run on a cluster's workers. Dask runs those of a lost worker again elsewhere."""

    address: str

    def run(self, job: Job, sequences: Iterable[str]) -> Iterator[list[Any]]:
        with closing(_Connection(self.address)) as cluster:
            cluster.check_version()
            # The result of a task, not scattered data: the scheduler can make it again if every copy is lost.
            shared = cluster.submit(_received, job)
            yield from in_order(
                lambda task: partial(cluster.result, cluster.submit(_run_task, shared, "\n".join(task))),
                batches(sequences, _TASK_RESIDUES),
                in_flight=lambda: 2 + 3 * cluster.threads(),
            )


class _Connection:
    """A Dask client whose every failure is one of ssp's errors."""

    def __init__(self, address: str) -> None:
        self._distributed = import_extra("distributed", "cluster")
        self._name = f"the cluster at {address}"
        self._has_warned = False
        try:
            self._client = self._distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot reach a Dask scheduler at {address}") from error
        # Also runs at exit. A stream left unread is closed only after Dask's thread has gone, which would hang.
        self.close = weakref.finalize(self._client, self._client.close)

    def check_version(self) -> None:
        """Asked through the standard library, since a worker without ssp dies of unpickling any of it."""
        theirs = self.result(self.submit(pkgutil.resolve_name, "ssp:__version__"))
        if theirs != ssp.__version__:
            raise SetupError(f"{self._name} has ssp {theirs}, and this is {ssp.__version__}; install the same on both")

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._explaining():
            return self._client.submit(function, *arguments, key=f"ssp-{uuid.uuid4().hex}")

    def result(self, future: Any) -> Any:
        with self._explaining():
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=_PATIENCE_SECONDS)
                if not (self._has_warned or self.threads()):
                    logger.warning("Waiting for a worker to join %s.", self._name)
                    self._has_warned = True

    def threads(self) -> int:
        with self._explaining():
            return sum(self._client.nthreads().values())

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except InputError, SetupError:
            raise
        except Exception as error:  # Dask's own share no base class, and a closed client raises AttributeError
            if self._client.status != "running" or isinstance(error, self._distributed.comm.CommClosedError):
                raise SetupError(f"the connection to {self._name} was lost") from error
            raise SetupError(" ".join(f"{self._name} failed with {type(error).__name__}: {error}".split())) from error


def _received(job: Job) -> Job:
    return job


def _run_task(job: Job, sequences: str) -> list[Any]:
    """Dask gives each task one thread."""
    return [result for batch in Threads(limit=1).run(job, sequences.split()) for result in batch]
