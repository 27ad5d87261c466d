"""Embeddings on disk, so that each sequence goes through an encoder once.

The cache is a folder of HDF5 files for each encoder's weights and precision. A file appears whole or not at all,
so a killed run loses only the one that it was filling, and several runs can share the folder.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssp.compute.packing import lengths_of, starts_of
from ssp.core.errors import InputError
from ssp.core.records import fingerprint
from ssp.storage.cache import CacheEntry
from ssp.storage.container import create_container, open_container

_KIND, _VERSION = "feature cache", 1


class _Entry(NamedTuple):
    path: Path
    start: int
    checksum: int


class FeatureCache:
    def __init__(self, name: str, identity: str) -> None:
        self._held = CacheEntry("features", name, identity, must_write=True)
        self.folder = self._held.folder
        self._entries: dict[int, _Entry] = {}
        self.refresh()

    def __contains__(self, sequence: str) -> bool:
        return fingerprint(sequence) in self._entries

    def refresh(self) -> None:
        """Index the folder, including what other processes have added."""
        for path in sorted(self.folder.glob("*.h5")):
            try:
                with open_container(path, _KIND, _VERSION) as file:
                    self._index(path, file["index"][()].tolist())
            except InputError:
                self._discard(path)

    def add(self, features: Mapping[str, np.ndarray]) -> None:
        """Store the float16 features of these sequences in one file."""
        starts = starts_of(lengths_of(list(features))).tolist()
        rows = [
            (fingerprint(sequence), start, zlib.crc32(own.tobytes()))
            for (sequence, own), start in zip(features.items(), starts, strict=True)
        ]
        index = np.array(rows, np.uint64)
        path = self.folder / f"{hashlib.sha256(index.tobytes()).hexdigest()[:16]}.h5"
        with create_container(path, _KIND, _VERSION) as file:
            file.create_dataset("index", data=index, fletcher32=True)
            file.create_dataset("features", data=np.concatenate(list(features.values())))
        self._index(path, rows)

    def read(self, sequences: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Those of the sequences whose features are there and whole, file by file."""
        by_file = defaultdict(list)
        for sequence in sequences:
            if entry := self._entries.get(fingerprint(sequence)):
                by_file[entry.path].append((sequence, entry))
        for path, entries in by_file.items():
            try:
                yield from _read_file(path, entries)
            except InputError:
                self._discard(path)

    def _index(self, path: Path, rows: Sequence[tuple[int, int, int]]) -> None:
        self._entries.update({key: _Entry(path, start, checksum) for key, start, checksum in rows})

    def _discard(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        self._entries = {key: entry for key, entry in self._entries.items() if entry.path != path}


def _read_file(path: Path, entries: Sequence[tuple[str, _Entry]]) -> Iterator[tuple[str, np.ndarray]]:
    with open_container(path, _KIND, _VERSION) as file:
        stored = file["features"]
        for sequence, entry in entries:
            features = stored[entry.start : entry.start + len(sequence)]
            if zlib.crc32(features.data) != entry.checksum:
                raise InputError(f"{path}: damaged")
            yield sequence, features
