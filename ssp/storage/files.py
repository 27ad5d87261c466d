"""Opening users' files, and writing results whole or not at all."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO, TypeAlias, cast

from ssp.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_GZIP_MAGIC = b"\x1f\x8b"


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def same_file(first: PathLike, second: PathLike) -> bool:
    """Neither has to exist. ``-`` is a standard stream, and no file."""
    return "-" not in (first, second) and os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Read UTF-8 text, gzipped or not, with any line ends. ``-`` is standard input."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from error
        gzipped = cast(io.BufferedReader, raw).peek(2)[:2] == _GZIP_MAGIC
        text = io.TextIOWrapper(gzip.GzipFile(fileobj=raw) if gzipped else raw, encoding="utf-8-sig")
        stack.callback(text.detach)  # standard input is not ours to close
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InputError(f"{name}: not UTF-8 text; save it as plain text in UTF-8") from error
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{name}: the gzip data is cut short or damaged") from error


def bounded_lines(stream: TextIO, name: str, limit: int) -> Iterator[str]:
    """A file without line breaks is refused before it fills the memory."""
    for number, line in enumerate(iter(lambda: stream.readline(limit + 1), ""), start=1):
        if len(line) > limit:
            raise InputError(f"{name}, line {number}: longer than the limit of {limit:,} characters")
        yield line


def _new_scratch(path: PathLike) -> Path:
    """An empty file beside ``path``, no more widely readable than the file that it will replace."""
    target = Path(path).resolve()
    scratch = target.with_name(f".ssp-{os.urandom(6).hex()}.partial")
    try:
        scratch.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    return scratch


def check_writable(path: PathLike) -> None:
    """Fail before a long job, rather than after it."""
    _new_scratch(path).unlink()


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch file that replaces ``path`` if the block succeeds. An unwritable place fails on entry."""
    if Path(path).is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a pipe or a device must be written to, not replaced
        return
    scratch = _new_scratch(path)
    try:
        yield scratch
        with scratch.open("ab") as written:
            os.fsync(written.fileno())  # or a power cut could keep the new name and lose the data
        scratch.replace(Path(path).resolve())
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def write_text(path: PathLike) -> Iterator[TextIO]:
    """Write UTF-8 text atomically, gzipped if the name ends in ``.gz``. ``-`` is standard output."""
    if path == "-":
        yield sys.stdout
        sys.stdout.flush()
        return
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    with atomic_path(path) as scratch, opener(scratch, "wt", encoding="utf-8", newline="") as text:
        yield cast(TextIO, text)
