"""Prediction on the workers of a Dask cluster, with the same results in the same order."""

import uuid
import weakref
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from ssp.encoders import encoder_type
from ssp.errors import SetupError, import_extra
from ssp.model import Model
from ssp.packing import batches
from ssp.parallel import in_order

# Enough work to hide a task's overhead, and little enough to repeat when a worker is lost.
_TASK_RESIDUES = 30_000
_CONNECT_SECONDS = 15


def predict_on_cluster(model: Model, sequences: Iterable[str]) -> Iterator[list[np.ndarray]]:
    """What ``Model.predict_pieces`` gives. Dask runs the tasks of a lost worker again elsewhere."""
    distributed = import_extra("distributed", "cluster")
    address = model.runtime.scheduler
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot reach a Dask scheduler at {address}") from error
    # Dask gives each task one thread.
    for_workers = Model(model.name, model.contents, replace(model.runtime, scheduler=None, threads=1))
    # Also runs at exit. A stream left unread is closed only after Dask's thread has gone, which would hang.
    close = weakref.finalize(client, client.close)
    try:
        # The result of a task, not scattered data: the scheduler can make it again if every copy is lost.
        shared = client.submit(_received, for_workers, key=f"ssp-model-{uuid.uuid4().hex}")
        yield from in_order(
            lambda task: client.submit(_predict_task, shared, task, pure=False),
            _tasks(sequences, encoder_type(model.contents.encoder).cpu_batch),
            in_flight=lambda: 2 + 3 * sum(client.nthreads().values()),
        )
    except (distributed.KilledWorker, CancelledError, distributed.comm.CommClosedError) as error:
        raise SetupError(f"the cluster at {address} gave up: {error}") from error
    finally:
        close()


def _tasks(sequences: Iterable[str], batch_residues: int) -> Iterator[str]:
    """Runs of the very batches that one process would form, so that even the rounding is the same."""
    batched = batches(sequences, batch_residues)
    while task := "\n".join(chain.from_iterable(islice(batched, _TASK_RESIDUES // batch_residues))):
        yield task


def _received(model: Model) -> Model:
    return model


def _predict_task(model: Model, sequences: str) -> list[np.ndarray]:
    return [rows for batch in model.predict_pieces(sequences.split()) for rows in batch]
