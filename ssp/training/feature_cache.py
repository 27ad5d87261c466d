"""Embeddings on disk, so that each sequence goes through an encoder once.

The cache is a folder of HDF5 files for each encoder, revision and precision. A file appears whole or not at all,
so a killed run loses only the one that it was filling, and several runs can share the folder.
"""

import hashlib
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssp.compute.packing import lengths_of, starts_of
from ssp.core.errors import InputError, InputWarning
from ssp.core.records import fingerprint
from ssp.storage.container import create_container, open_container
from ssp.storage.locations import cache_folder

_KIND, _VERSION = "feature cache", 1


class _Entry(NamedTuple):
    path: Path
    start: int
    checksum: int


class FeatureCache:
    def __init__(self, name: str, *identity: object) -> None:
        self.folder = cache_folder() / "features" / f"{name}-{_digest(repr(identity).encode())}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self._entries: dict[int, _Entry] = {}
        self.refresh()

    def __contains__(self, sequence: str) -> bool:
        return fingerprint(sequence) in self._entries

    def refresh(self) -> None:
        """Index the folder, including what other processes have added."""
        for path in sorted(self.folder.glob("*.h5")):
            try:
                with open_container(path, _KIND, _VERSION) as file:
                    for key, start, checksum in file["index"][()].tolist():
                        self._entries[key] = _Entry(path, start, checksum)
            except InputError as error:
                warnings.warn(f"{error}; computing it again", InputWarning, stacklevel=2)
                path.unlink(missing_ok=True)

    def add(self, sequences: Sequence[str], features: np.ndarray) -> None:
        """Store the float16 features of sequences packed end to end."""
        starts = starts_of(lengths_of(sequences)).tolist()
        rows = [
            (fingerprint(sequence), start, zlib.crc32(features[start : start + len(sequence)].data))
            for sequence, start in zip(sequences, starts, strict=True)
        ]
        index = np.array(rows, np.uint64)
        with create_container(self.folder / f"{_digest(index.tobytes())}.h5", _KIND, _VERSION) as file:
            file.create_dataset("index", data=index, fletcher32=True)
            file.create_dataset("features", data=features)

    def read(self, sequences: Sequence[str]) -> Iterator[tuple[int, np.ndarray]]:
        """Each sequence's index and its features, file by file."""
        by_file = defaultdict(list)
        for index, sequence in enumerate(sequences):
            entry = self._entries[fingerprint(sequence)]
            by_file[entry.path].append((index, entry))
        for path, entries in by_file.items():
            with open_container(path, _KIND, _VERSION) as file:
                stored = file["features"]
                for index, entry in entries:
                    features = stored[entry.start : entry.start + len(sequences[index])]
                    if zlib.crc32(features.data) != entry.checksum:
                        path.unlink()
                        raise InputError(f"{path}: this cache file was damaged and is now removed; run again to resume")
                    yield index, features


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
