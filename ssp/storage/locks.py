"""Locks between processes, which end with their holder, even under SIGKILL."""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Lock a file, which is made if need be, and which an exclusive holder may delete.

    Without ``wait``, a lock that is taken raises BlockingIOError. Where the system has no locks, the block just runs.
    """
    while True:
        with path.open("a+b") as file:
            _lock(file.fileno(), shared, wait)
            try:
                current = os.path.samestat(os.fstat(file.fileno()), path.stat())
            except FileNotFoundError:
                current = False
            if current:
                yield
                return


def _lock(descriptor: int, shared: bool, wait: bool) -> None:
    if sys.platform == "win32":
        return
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        raise
    except OSError:
        return  # some cluster file systems are mounted without locks


@contextmanager
def folder_locked(folder: Path) -> Iterator[None]:
    """One process at a time in a folder, which need not exist yet. No file is left behind."""
    if not folder.is_dir():
        with _passing_lock(folder.parent / f".ssp-lock-{zlib.crc32(os.fsencode(folder.name)):x}.partial"):
            if not folder.is_dir():
                yield
                return
    with _passing_lock(folder / ".ssp-lock.partial"):
        yield


@contextmanager
def _passing_lock(path: Path) -> Iterator[None]:
    with locked(path):
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
