"""Runs batches on several threads, in order, with a bounded amount of work in flight."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import chain, islice

threads_for_batch = ContextVar("the threads that the running batch has to itself", default=1)


def in_order[Item, Result](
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


def threaded_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """A lazy ``map`` on this many threads in all.

    Whole batches scale better than the products inside one, so those get only the threads that are left over.
    """
    remaining = iter(items)
    first = list(islice(remaining, threads))
    workers = max(1, len(first))

    def run(item: Item) -> Result:
        token = threads_for_batch.set(threads // workers)
        try:
            with torch_threads(threads // workers):
                return function(item)
        finally:
            threads_for_batch.reset(token)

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
