"""Versioned HDF5 files. Each names its kind and format version, and is written whole or not at all."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

import ssp
from ssp.core.errors import InputError
from ssp.storage.files import PathLike, atomic_path


class _FailsOnClose(io.FileIO):
    """Holds back a write error, such as a full disk, until it is closed. HDF5 crashes if it meets one itself."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest and not self.failure:
            rest = rest[self._attempt(super().write, rest) :]
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        return self._attempt(super().truncate, size)

    def _attempt(self, operation: Callable[[Any], int], argument: Any) -> int:
        try:
            return operation(argument)
        except OSError as error:
            error.filename = str(Path(self.name).parent)  # the cache is often on another disk than the output
            self.failure = error
            return 0

    def __exit__(self, *exception: Any) -> None:
        self.close()
        if self.failure:
            raise self.failure


@contextmanager
def create_container(path: PathLike, kind: str, version: int) -> Iterator[h5py.File]:
    with (
        atomic_path(path) as scratch,
        _FailsOnClose(scratch, "w+") as stream,
        h5py.File(stream, "w", libver=("v110", "v110")) as file,  # this layout checksums its metadata
    ):
        file.attrs.update(format=f"ssp {kind}", format_version=version, written_by=f"ssp {ssp.__version__}")
        yield file


@contextmanager
def open_container(path: PathLike, kind: str, version: int) -> Iterator[h5py.File]:
    """Open a file of this kind and at most this version. Damage met inside the block is an InputError too."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    try:
        if not h5py.is_hdf5(path):
            raise InputError(f"{path}: not an ssp {kind} file")
        with h5py.File(path, "r", locking=False) as file:
            if str(file.attrs.get("format")) != f"ssp {kind}":
                raise InputError(f"{path}: not an ssp {kind} file")
            if (found := int(file.attrs["format_version"])) > version:
                raise InputError(
                    f"{path}: written by a newer ssp ({kind} format {found}; this one reads up to {version}); "
                    "upgrade ssp"
                )
            yield file
    except (InputError, PermissionError):
        raise
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{path}: this {kind} file is truncated or damaged") from error


def write_arrays(parent: h5py.Group, name: str, arrays: Mapping[str, np.ndarray]) -> None:
    """Store named arrays as a group, with checksums so that damage is an error and not a wrong result."""
    group = parent.create_group(name)
    for key, array in arrays.items():
        checked = {"chunks": array.shape, "fletcher32": True} if array.ndim and array.size else {}
        group.create_dataset(key, data=array, **checked)


def read_arrays(group: h5py.Group) -> dict[str, np.ndarray]:
    return {key: dataset[()] for key, dataset in group.items()}
