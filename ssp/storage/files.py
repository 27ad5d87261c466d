"""Opening users' files, and writing results whole or not at all."""

import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from ssp.core.errors import InputError
from ssp.storage.devices import OutputFile, is_stream, naming_write_errors
from ssp.storage.staging import open_stages, stage_for

type PathLike = str | os.PathLike[str]

# xopen is slow to import, so it is called only for a file that starts with one of these.
_COMPRESSED = re.compile(rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9]1)|(?P<xz>\xfd7zXZ)|(?P<zst>\x28\xb5\x2f\xfd)")
_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst", ".zstd": "zst"}
_BUFFER_BYTES = 1 << 16


def display_name(path: PathLike) -> str:
    """Valid text, even where the file's name is not UTF-8."""
    return "standard input" if path == "-" else os.fsencode(path).decode(errors="backslashreplace")


def compression_of(path: PathLike) -> str | None:
    return _COMPRESSIONS.get(Path(path).suffix.lower())


def plain_suffix(path: PathLike) -> str:
    """In lower case, and without a compression's: ``.tsv`` for ``a.TSV.gz``."""
    return Path(Path(path).stem if compression_of(path) else path).suffix.lower()


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Read UTF-8 text, compressed or not, with any line ends. ``-`` is standard input.

    It is an error if the file changes meanwhile, or has changed since this run first read it.
    """
    name = display_name(path)
    with ExitStack() as stack:
        try:
            source = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from error
        data = _buffered(_unchanging(source, name))
        if compressed := _COMPRESSED.match(data.peek()):
            data = _buffered(_decompressing(data, str(compressed.lastgroup), name))
        try:
            yield io.TextIOWrapper(data, encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{name}: not UTF-8 text; save it as plain text in UTF-8") from error


def bounded_lines(stream: TextIO, name: str, limit: int) -> Iterator[str]:
    """A file without line breaks is refused before it fills the memory."""
    for number, line in enumerate(iter(lambda: stream.readline(limit + 1), ""), start=1):
        if len(line) > limit:
            raise InputError(f"{name}, line {number}: longer than the limit of {limit:,} characters")
        yield line


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch file that becomes ``path`` if the block succeeds, or is copied to it if that is a stream.

    That waits for the end of a ``publishing`` block that declared the path. An unwritable place fails on entry.
    """
    path = os.fspath(path)
    with stage_for(path) as stage:
        scratch = stage.scratch_file(path)
        with naming_write_errors(path, scratch):
            yield scratch
            stage.finished(scratch, path)


@contextmanager
def write_text(path: PathLike) -> Iterator[TextIO]:
    """Write UTF-8 text as :func:`atomic_path` would, compressed if the suffix says so. ``-`` is standard output."""
    if path == "-":
        with naming_write_errors("standard output"):
            yield sys.stdout
            sys.stdout.flush()
        return
    path = os.fspath(path)
    with ExitStack() as stack:
        place = path if is_stream(path) else stack.enter_context(atomic_path(path))
        yield stack.enter_context(text_writer(place, path))


@contextmanager
def text_writer(place: str | Path, path: str) -> Iterator[TextIO]:
    """Write straight to ``place`` the text that is meant for ``path``."""
    with ExitStack() as stack:
        data: Any = stack.enter_context(io.BufferedWriter(OutputFile(place, path), _BUFFER_BYTES))
        if compression := compression_of(path):
            from xopen import xopen

            data = stack.enter_context(xopen(data, "wb", compresslevel=6, threads=0, format=compression))
        yield stack.enter_context(io.TextIOWrapper(data, encoding="utf-8", errors="backslashreplace", newline=""))


class _Reader(io.RawIOBase):
    def __init__(self, readinto: Callable[[Any], int]) -> None:
        self.readinto = readinto  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True


def _buffered(readinto: Callable[[Any], int]) -> io.BufferedReader:
    return io.BufferedReader(_Reader(readinto), _BUFFER_BYTES)


def _unchanging(source: Any, name: str) -> Callable[[Any], int]:
    first = _state(source)
    if stages := open_stages():
        first = stages[0].inputs_seen.setdefault(name, first)

    def readinto(buffer: Any) -> int:
        try:
            count: int = source.readinto1(buffer)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from error
        if _state(source) != first:
            raise InputError(f"{name}: the file changed while ssp was reading it")
        return count

    return readinto


def _state(source: Any) -> object:
    with suppress(io.UnsupportedOperation):  # standard input may be an object in memory
        status = os.fstat(source.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_size, status.st_mtime_ns
    return None


def _decompressing(data: io.BufferedReader, compression: str, name: str) -> Callable[[Any], int]:
    from xopen import xopen

    plain: Any = xopen(data, "rb", threads=0, format=compression)

    def readinto(buffer: Any) -> int:
        try:
            return int(plain.readinto1(buffer))
        except InputError, MemoryError:
            raise
        except Exception as error:  # each codec has errors of its own
            format = {"gz": "gzip", "bz2": "bzip2", "zst": "zstd"}.get(compression, compression)
            raise InputError(f"{name}: the {format} data is cut short or damaged") from error

    return readinto
