"""Running mkdssp and MMseqs2, and leaving neither running."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from ssp.core.errors import SetupError

# How soon a thread notices that its pool has been left.
_POLL_SECONDS = 0.1
_pool_left: ContextVar[threading.Event | None] = ContextVar("pool_left", default=None)


class ProgramError(SetupError):
    """A program started, but failed or hung."""


@dataclass(frozen=True)
class Program:
    """A command, and the name of its package in Debian and conda."""

    command: str
    package: str

    @property
    def advice(self) -> str:
        return (
            f"install it with `apt-get install {self.package}` "
            f"or `conda install -c conda-forge -c bioconda {self.package}`"
        )

    def locate(self) -> Path:
        if path := shutil.which(self.command):
            return Path(path).absolute()
        raise SetupError(f"{self.command} is not on the PATH; {self.advice}")

    def run(self, arguments: str, folder: str | Path | None = None, timeout: float | None = None) -> str:
        """The standard output. Inputs lie in ``folder`` under our own names, so no user's text is passed."""
        with subprocess.Popen(
            [self.locate(), *arguments.split()],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, errors = self._wait(process, timeout)
            except BaseException:
                _kill(process)
                raise
        if process.returncode:
            last_words = " ".join((errors or output).split())[-200:]
            raise ProgramError(f"{self.command} failed with status {process.returncode}: {last_words}")
        return output

    def _wait(self, process: subprocess.Popen[str], timeout: float | None) -> tuple[str, str]:
        left, waited = _pool_left.get(), 0.0
        while timeout is None or waited < timeout:
            if left and left.is_set():
                raise CancelledError
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=_POLL_SECONDS)
            waited += _POLL_SECONDS
        raise ProgramError(f"{self.command} did not finish in {timeout:.0f} seconds")


@contextmanager
def program_threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads whose programs are killed when the block is left. A signal itself reaches only the main thread."""
    left = threading.Event()
    pool = ThreadPoolExecutor(count, initializer=_pool_left.set, initargs=(left,))
    try:
        yield pool
    finally:
        left.set()
        pool.shutdown(cancel_futures=True)


def _kill(process: subprocess.Popen[str]) -> None:
    """With its own children, since the command may be a script."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


MKDSSP = Program("mkdssp", "dssp")
MMSEQS = Program("mmseqs", "mmseqs2")
