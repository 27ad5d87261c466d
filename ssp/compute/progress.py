"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then.

The library shows none unless the command line turns it on.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

logger = logging.getLogger(__name__)

enabled = ContextVar("progress enabled", default=False)

# The wait between lines doubles, so that a job of minutes shows some and one of days stays readable.
_FIRST_WAIT_SECONDS = 10
_LONGEST_WAIT_SECONDS = 300


@contextmanager
def progress(description: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with each amount of work done."""
    if not enabled.get():
        yield lambda amount: None
    elif not sys.stderr.isatty():
        yield _Lines(description, total, unit).advance
    else:
        from tqdm import tqdm

        with tqdm(desc=description, total=total, unit=f" {unit}", unit_scale=True, delay=1, leave=False) as bar:
            yield bar.update


class _Lines:
    def __init__(self, description: str, total: int | None, unit: str) -> None:
        self._description, self._total, self._unit = description, total, unit
        self._done, self._began = 0, monotonic()
        self._due = self._began + _FIRST_WAIT_SECONDS

    def advance(self, amount: int) -> None:
        self._done += amount
        if (now := monotonic()) < self._due:
            return
        seconds = round(now - self._began)
        self._due = now + min(seconds, _LONGEST_WAIT_SECONDS)
        share = f" of {self._total:,} ({self._done / self._total:.0%})" if self._total else ""
        clock = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        logger.info(f"{self._description}: {self._done:,} {self._unit}{share} after {clock}.")
