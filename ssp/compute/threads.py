"""Runs batches on several threads, in order, with a bounded amount of work in flight."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    submit: Callable[[Item], Callable[[], Result]], items: Iterable[Item], in_flight: Callable[[], int]
) -> Iterator[Result]:
    """``submit`` starts an item, and returns a way to wait for its result. At most ``in_flight()`` are unfinished."""
    pending: deque[Callable[[], Result]] = deque()
    for item in items:
        pending.append(submit(item))
        while len(pending) >= in_flight():
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def threaded_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """A lazy ``map`` on this many threads in all.

    Whole batches scale better than the products inside one, so torch gets only the threads that are left over.
    """
    remaining = iter(items)
    first = list(islice(remaining, threads))
    workers = max(1, len(first))

    def run(item: Item) -> Result:
        with _SINGLE_THREADED_BLAS, torch_threads(threads // workers):
            return function(item)

    if workers == 1:
        yield from map(run, chain(first, remaining))
        return
    pool = ThreadPoolExecutor(workers, thread_name_prefix="ssp")
    try:
        yield from in_order(lambda item: pool.submit(run, item).result, chain(first, remaining), lambda: 3 * workers)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Limit torch's threads, if torch is in use."""
    with ExitStack() as stack:
        if (torch := sys.modules.get("torch")) and hasattr(torch, "set_num_threads"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(count)
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _SingleThreadedBlas:
    """BLAS has one thread setting for the process: the first to enter lowers it, the last to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _blas().limit(limits=1)
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_SINGLE_THREADED_BLAS = _SingleThreadedBlas()
