"""Prediction on the workers of a Dask cluster, with the same results in the same order."""

import pkgutil
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

import ssp
from ssp.compute.packing import batches
from ssp.compute.threads import in_order
from ssp.core.errors import InputError, SetupError, import_extra
from ssp.encoders import encoder_type
from ssp.model.model import Model

# Enough work to hide a task's overhead, and little enough to repeat when a worker is lost.
_TASK_RESIDUES = 30_000
_CONNECT_SECONDS = 15


def predict_on_cluster(model: Model, address: str, sequences: Iterable[str]) -> Iterator[list[np.ndarray]]:
    """What ``Model.predict_pieces`` gives. Dask runs the tasks of a lost worker again elsewhere."""
    with closing(_Cluster(address)) as cluster:
        cluster.check_version()
        # Dask gives each task one thread.
        for_workers = Model(model.name, model.contents, replace(model.runtime, scheduler=None, threads=1))
        # The result of a task, not scattered data: the scheduler can make it again if every copy is lost.
        shared = cluster.submit(_received, for_workers)
        yield from in_order(
            lambda task: partial(cluster.result, cluster.submit(_predict_task, shared, task)),
            _tasks(sequences, encoder_type(model.contents.encoder).cpu_batch),
            in_flight=lambda: 2 + 3 * cluster.threads(),
        )


class _Cluster:
    """A Dask client whose every failure is one of ssp's errors."""

    def __init__(self, address: str) -> None:
        self._distributed = import_extra("distributed", "cluster")
        self._name = f"the cluster at {address}"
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
            return future.result()

    def threads(self) -> int:
        with self._explaining():
            return sum(self._client.nthreads().values())

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (InputError, SetupError):
            raise
        except Exception as error:  # Dask's own share no base class, and a closed client raises AttributeError
            if self._client.status != "running" or isinstance(error, self._distributed.comm.CommClosedError):
                raise SetupError(f"the connection to {self._name} was lost") from error
            raise SetupError(" ".join(f"{self._name} failed with {type(error).__name__}: {error}".split())) from error


def _tasks(sequences: Iterable[str], batch_residues: int) -> Iterator[str]:
    """Runs of the very batches that one process would form, so that even the rounding is the same."""
    batched = batches(sequences, batch_residues)
    while task := "\n".join(chain.from_iterable(islice(batched, _TASK_RESIDUES // batch_residues))):
        yield task


def _received(model: Model) -> Model:
    return model


def _predict_task(model: Model, sequences: str) -> list[np.ndarray]:
    return [rows for batch in model.predict_pieces(sequences.split()) for rows in batch]
