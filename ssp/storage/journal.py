"""A job's finished work, kept in the cache so that a run which is stopped loses little of it.

The file is a row of records: a key, a size, a checksum of the key and the data, and the data.
"""

import hashlib
import logging
import os
import shutil
import struct
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic
from typing import BinaryIO

from xxhash import xxh3_64_intdigest, xxh3_128

from ssp.storage.cache import CacheEntry, entry_folder, size_limit
from ssp.storage.devices import is_stream
from ssp.storage.locks import locked
from ssp.storage.staging import remove_scratch

logger = logging.getLogger(__name__)

# A shorter job never touches the disk.
GRACE_SECONDS = 1.0
# A shorter job is not worth a warning that it cannot be resumed.
WARNING_SECONDS = 10.0

_HEADER = struct.Struct("<16sQQ")
_SPARE_BYTES = 50_000_000


class Journal:
    """Threads can share it. No fault of its file fails the job, which then only cannot be resumed.

    Parameters
    ----------
    job
        Tells this job from all others. One run of a job at a time has the journal, and any other goes without.
    inputs
        If the content of one of these files has changed, the journal starts afresh.
    outputs, run
        The job's outputs, and the mark in the names of this run's scratch files. A later run deletes those.
    """

    def __init__(self, job: object, inputs: Sequence[str], outputs: Sequence[str], run: str) -> None:
        self._job, self._inputs, self._outputs, self._run = job, inputs, outputs, run
        self._folder = entry_folder("journals", "job", job)
        self._lock, self._held = threading.Lock(), ExitStack()
        self._file: BinaryIO | None = None
        self._places: dict[bytes, int] = {}
        self._began = monotonic()
        self._warning = ""
        self._tried = self._full = self._has_resumed = False
        if os.path.isdir(self._folder):  # noqa: PTH112, which never raises
            self.begin()

    def begin(self) -> None:
        """Keep work from now on, however short the job."""
        with self._lock:
            if self._tried:
                return
            self._tried = True
            try:
                self._open()
            except BlockingIOError:
                self._warning = "This run cannot be resumed if it stops, since the same job is running already."
            except OSError as error:
                self._give_up(error.strerror)

    def read(self, key: bytes) -> bytes | None:
        """What an earlier run kept under these 16 bytes. None if it kept nothing, or that is damaged."""
        with self._lock, suppress(OSError, struct.error):
            if self._file and key in self._places:
                self._file.seek(self._places[key])
                _, size, checksum = _HEADER.unpack(self._file.read(_HEADER.size))
                if _checksum(key, data := self._file.read(size)) == checksum:
                    if not self._has_resumed:
                        logger.info("Resuming the work of an earlier run.")
                    self._has_resumed = True
                    return data
        return None

    def write(self, key: bytes, parts: Iterable[bytes | memoryview]) -> None:
        """The parts are read only if they are kept."""
        if monotonic() - self._began >= GRACE_SECONDS:
            self.begin()
        data = b"".join(parts if self._file and not self._full else ())
        header = _HEADER.pack(key, len(data), _checksum(key, data))
        with self._lock:
            try:
                if self._file and (data or self._full):
                    self._append(self._file, header, data)
            except OSError as error:
                self._give_up(error.strerror)
            if self._warning and monotonic() - self._began >= WARNING_SECONDS:
                logger.warning(self._warning)
                self._warning = ""

    def close(self, *, finished: bool) -> None:
        with self._lock, suppress(OSError), self._held:
            self._tried = True  # a thread may yet finish its batch
            if finished and self._file:
                self._delete()
            self._file = None

    def _open(self) -> None:
        self._held.enter_context(CacheEntry("journals", "job", self._job))
        self._held.enter_context(locked(self._folder / ".running", wait=False))
        for mark in self._folder.glob("*.run"):
            remove_scratch(mark.stem, self._outputs)
            mark.unlink()
        (self._folder / f"{self._run}.run").touch()
        path = self._folder / f"{_content_digest(self._inputs)}.journal"
        for outdated in set(self._folder.glob("*.journal")) - {path}:
            logger.info("An input has changed since the earlier run, so this one starts afresh.")
            outdated.unlink()
        path.touch(0o600)
        self._file = self._held.enter_context(path.open("r+b"))
        self._places = _index(self._file)

    def _append(self, file: BinaryIO, header: bytes, data: bytes) -> None:
        size = file.seek(0, os.SEEK_END) + len(data)
        # The outputs may be on the same disk, and must not fail for room that the journal has taken.
        if shutil.disk_usage(self._folder).free < size + _SPARE_BYTES:
            self._give_up("the disk is nearly full")
        elif self._full:
            return
        elif size > size_limit():
            self._full = True
            self._warning = "The journal has reached SSP_CACHE_LIMIT, so work from here on cannot be resumed."
        else:
            file.writelines([header, data])
            file.flush()

    def _give_up(self, reason: str | None) -> None:
        self._warning = f"This job cannot be resumed if it stops: {self._folder.parents[1]}: {reason}."
        if self._file:
            self._delete()

    def _delete(self) -> None:
        with suppress(OSError):  # closing writes again what could not be written
            if self._file:
                self._file.close()
        self._file = None
        shutil.rmtree(self._folder, ignore_errors=True)


def _checksum(key: bytes, data: bytes) -> int:
    return xxh3_64_intdigest(data, seed=xxh3_64_intdigest(key))


def _index(file: BinaryIO) -> dict[bytes, int]:
    """Where each record starts. One that was cut short is cut off."""
    places = {}
    start, end = 0, file.seek(0, os.SEEK_END)
    while start + _HEADER.size <= end:
        file.seek(start)
        key, size, _ = _HEADER.unpack(file.read(_HEADER.size))
        if start + _HEADER.size + size > end:
            break
        places[key] = start
        start += _HEADER.size + size
    file.truncate(start)
    return places


def _content_digest(paths: Sequence[str]) -> str:
    """Not of their times: a file that is copied to a node anew is the same input."""
    digest = xxh3_128()
    for path in paths:
        if not is_stream(path) and Path(path).is_file():
            with Path(path).open("rb") as file:
                digest.update(hashlib.file_digest(file, xxh3_128).digest())
    return digest.hexdigest()
