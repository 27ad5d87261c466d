"""The cache: private folders of what can be computed again. The least recently used go when it outgrows its limit."""

import hashlib
import os
import re
import shutil
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self, get_args

from ssp.core.errors import InputError
from ssp.storage.locations import cache_folder
from ssp.storage.locks import locked

Section = Literal["features", "graphs", "journals"]

_DEFAULT_LIMIT = "20GB"
_SIZE = re.compile(r"\s*([0-9]+\.?[0-9]*)\s*(?:([KMGT])B?)?\s*", re.IGNORECASE)
# SSP_CACHE may name a folder that holds other things. Only folders named like this are ours to delete.
_ENTRY_PATTERN = "*-" + "[0-9a-f]" * 16
_LOCK = ".in-use"


class CacheEntry:
    """A folder in the cache, which nothing evicts until :meth:`close`, or until this object is collected.

    Parameters
    ----------
    name, *identity
        The folder is named after ``name`` and a hash of ``identity``: all else that determines the content.
    must_write
        If the cache cannot be written to, use a temporary folder.

    Attributes
    ----------
    folder
        Write files into it with ``atomic_path`` or ``create_container``, since other processes may be reading.
    writable
        If false, ``folder`` may be missing, or may hold files that can still be read.
    """

    def __init__(self, section: Section, name: str, *identity: object, must_write: bool = False) -> None:
        self.folder = entry_folder(section, name, *identity)
        self.writable = True
        limit, held = size_limit(), ExitStack()
        self.close = weakref.finalize(self, _release, held, os.getpid())
        try:
            _make_private(self.folder)
            held.enter_context(locked(self.folder / _LOCK, shared=True))
            os.utime(self.folder / _LOCK)
            held.callback(_trim_if_grown, self.folder, set(self.folder.iterdir()), limit)
        except OSError:
            self.writable = must_write
            if must_write:
                import tempfile

                self.folder = Path(tempfile.mkdtemp(prefix="ssp-"))
                held.callback(shutil.rmtree, self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Usage(NamedTuple):
    last_used: float
    size: int
    folder: Path


def entry_folder(section: Section, name: str, *identity: object) -> Path:
    """Where that :class:`CacheEntry` is, or would be."""
    return cache_folder() / section / f"{name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}"


def size_limit() -> int:
    """In bytes."""
    text = os.environ.get("SSP_CACHE_LIMIT") or _DEFAULT_LIMIT
    if not (size := _SIZE.fullmatch(text)):
        raise InputError(f"SSP_CACHE_LIMIT is {text!r}; give a size such as 500MB or 20GB")
    return int(float(size[1]) * 1000 ** (1 + "KMGT".index((size[2] or "G").upper())))


def cache_usage() -> list[Usage]:
    """Every entry, the least recently used first."""
    entries = []
    for section in get_args(Section):
        for folder in (cache_folder() / section).glob(_ENTRY_PATTERN):
            with suppress(OSError):  # another process may be evicting it
                files = [file.stat() for file in folder.iterdir()]
                last_used = max((file.st_mtime for file in files), default=0)
                entries.append(Usage(last_used, sum(file.st_size for file in files), folder))
    return sorted(entries)


def cached_bytes(section: Section, name: str) -> int:
    """The size of the entries that have this name."""
    pattern = f"{section}/{name}{_ENTRY_PATTERN.removeprefix('*')}"
    return sum(entry.size for entry in cache_usage() if entry.folder.match(pattern))


def trim_cache(limit: int) -> None:
    """Delete entries until the rest fit in ``limit`` bytes; at 0, empty ones too. Those in use stay."""
    entries = cache_usage()
    total = sum(entry.size for entry in entries)
    for entry in entries:
        if limit and total <= limit:
            break
        with suppress(OSError), locked(entry.folder / _LOCK, wait=False):
            shutil.rmtree(entry.folder)
            total -= entry.size


def _make_private(folder: Path) -> None:
    section, root = folder.parents[:2]
    root.mkdir(0o700, parents=True, exist_ok=True)
    section.mkdir(0o700, exist_ok=True)
    if section.stat().st_mode & 0o077:
        section.chmod(0o700)
    folder.mkdir(0o700, exist_ok=True)


def _trim_if_grown(folder: Path, files: set[Path], limit: int) -> None:
    with suppress(OSError):
        if set(folder.iterdir()) - files:
            trim_cache(limit)


def _release(held: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must not delete its parent's temporary folder
        held.close()
