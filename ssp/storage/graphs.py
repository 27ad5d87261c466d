"""Graphs in the cache, since importing onnx and quantising weights take far longer than predicting a protein.

A file holds the weights, the graph, the graph's length, and a checksum of all that.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from xxhash import xxh3_64

import ssp
from ssp.storage.cache import CacheEntry
from ssp.storage.files import atomic_path

if TYPE_CHECKING:
    from ssp.compute.graph import Graph, Symbol

Build = Callable[["Graph"], Sequence["Symbol"]]

_FILE = "graph"
_NUMBER_BYTES = 8
_BLOCK_BYTES = 2**20


@contextmanager
def cached_graph(name: str, identity: str, build: Build) -> Iterator[tuple[bytes, Path]]:
    """A graph, and the folder of its weights. ``identity`` is all that it depends on, but for ssp's code."""
    with CacheEntry("graphs", name, identity, code_digest()) as entry:
        path = entry.folder / _FILE
        if not (graph := _read(path)) and entry.writable:
            with suppress(OSError), atomic_path(path) as scratch:  # a full cache is as good as none
                _write(scratch, build)
            graph = _read(path)
        with nullcontext((graph, entry.folder)) if graph else temporary_graph(build) as found:
            yield found


@contextmanager
def temporary_graph(build: Build) -> Iterator[tuple[bytes, Path]]:
    with tempfile.TemporaryDirectory(prefix="ssp-", ignore_cleanup_errors=True) as folder:
        yield _write(Path(folder, _FILE), build), Path(folder)


def _write(path: Path, build: Build) -> bytes:
    from ssp.compute.graph import Graph

    with path.open("w+b") as file:
        graph = Graph(file, _FILE)
        serialised = graph.serialised(build(graph))
        file.write(serialised + len(serialised).to_bytes(_NUMBER_BYTES))
        file.write(_checksum(file, file.tell()))
    return serialised


def _read(path: Path) -> bytes | None:
    """None for a file that is missing or damaged."""
    with suppress(OSError), path.open("rb") as file:
        end = file.seek(-2 * _NUMBER_BYTES, 2)
        length, checksum = int.from_bytes(file.read(_NUMBER_BYTES)), file.read()
        if _checksum(file, end + _NUMBER_BYTES) == checksum:
            file.seek(end - length)
            return file.read(length)
    return None


def _checksum(file: BinaryIO, size: int) -> bytes:
    checksum = xxh3_64()
    file.seek(0)
    for start in range(0, size, _BLOCK_BYTES):
        checksum.update(file.read(min(_BLOCK_BYTES, size - start)))
    return checksum.digest()


@cache
def code_digest() -> str:
    """Of the packages that make graphs. The version alone would not tell two commits apart."""
    root = Path(ssp.__file__).parent
    files = sorted(
        file for package in ("compute", "encoders", "model", "meta") for file in root.glob(f"{package}/*.py")
    )
    return xxh3_64(b"".join(file.read_bytes() for file in files)).hexdigest()
