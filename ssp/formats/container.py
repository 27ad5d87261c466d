"""Versioned HDF5 files. Each names its kind and format version, and is written whole or not at all."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

import ssp
from ssp.errors import InputError
from ssp.files import PathLike, atomic_path


@contextmanager
def create_container(path: PathLike, kind: str, version: int) -> Iterator[h5py.File]:
    # Through a Python file, a full disk is an ordinary OSError. The 1.10 layout checksums its metadata.
    with (
        atomic_path(path) as scratch,
        scratch.open("w+b") as stream,
        h5py.File(stream, "w", libver=("v110", "v110")) as file,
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
