"""Versioned HDF5 files. Each names its kind and format version, is written whole or not at all, and proves it."""

import io
import json
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

import ssp
from ssp.core.errors import InputError
from ssp.storage.files import PathLike, atomic_path, display_name
from ssp.storage.integrity import DamagedFile as DamagedFile
from ssp.storage.integrity import HeapCheckingFile, check_structure
from ssp.storage.signals import shield

# A chunk that a crash left as zeros passes Fletcher-32. It is no valid deflate stream, and level 0 only copies.
CHECKED: dict[str, Any] = {"fletcher32": True, "compression": "gzip", "compression_opts": 0}

# HDF5 has no checksum for the strings that h5py reads as str, so the root's have a copy that it does check.
_TEXT_COPY = "text_copy"
_CHUNK_BYTES = 1 << 18
_ID_BYTES = 255


class NewerFile(InputError):
    """A file holds what only a newer ssp knows. Raise it with that thing; ``open_container`` adds the rest."""


def check_known(what: str, found: Iterable[Any], known: Collection[Any]) -> None:
    """Anything that this release does not know means a newer file."""
    for each in found:
        if each not in known:
            raise NewerFile(f"{what} {each!r}")


class _FailsOnClose(io.FileIO):
    """Holds back a write error, such as a full disk, until it is closed. HDF5 crashes if it meets one itself."""

    failure: OSError | None = None

    @shield.callback
    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest and not self.failure:
            rest = rest[self._attempt(super().write, rest) :]
        return len(data)

    @shield.callback
    def truncate(self, size: int | None = None) -> int:
        return self._attempt(super().truncate, size)

    def _attempt(self, operation: Callable[[Any], int], argument: Any) -> int:
        try:
            return operation(argument)
        except OSError as error:
            self.failure = OSError(error.errno, error.strerror, str(self.name))
            return 0

    def __exit__(self, *exception: Any) -> None:
        self.close()
        if self.failure:
            raise self.failure


class NewContainer(h5py.File):
    def __init__(self, stream: _FailsOnClose) -> None:
        super().__init__(stream, "w", libver=("v110", "v110"))  # this layout checksums its metadata
        self._stream = stream

    def raise_if_failed(self) -> None:
        """For a long job, which would otherwise hear of a full disk only at its end."""
        if self._stream.failure:
            raise self._stream.failure


@contextmanager
def create_container(path: PathLike, kind: str, version: int) -> Iterator[NewContainer]:
    with (
        atomic_path(path) as scratch,
        shield.raised(),
        _FailsOnClose(scratch, "w+") as stream,
        NewContainer(stream) as file,
    ):
        file.attrs.update(format=f"ssp {kind}", format_version=version, written_by=f"ssp {ssp.__version__}")
        yield file
        write_json(file, {name: value for name, value in file.attrs.items() if type(value) is str}, _TEXT_COPY)


@contextmanager
def open_container(path: PathLike, kind: str, version: int) -> Iterator[h5py.File]:
    """Open a file of this kind and at most this version. Damage that h5py meets in the block is an InputError too."""
    with _open_hdf5(path, kind) as file:
        if str(file.attrs.get("format")) != f"ssp {kind}":
            raise InputError(f"{display_name(path)}: not an ssp {kind} file")
        if not isinstance(found := file.attrs["format_version"], np.integer):
            raise DamagedFile("its format_version is no whole number")
        if found > version:
            raise NewerFile(f"{kind} format {found}; this one reads up to {version}")
        check_structure(file)
        for name, value in (read_json(file, _TEXT_COPY) if _TEXT_COPY in file.attrs else {}).items():
            if str(file.attrs[name]) != value:
                raise DamagedFile(f"its attribute {name} has changed")
        yield file


def container_kind(path: PathLike) -> str | None:
    """What an HDF5 file says that it is, in whatever version. None if it is not ssp's."""
    with _open_hdf5(path, "HDF5") as file:
        maker, _, kind = str(file.attrs.get("format")).partition(" ")
        if kind == "model" and list(file) == ["encoder"]:
            kind = "encoder"
        return kind if maker == "ssp" else None


@contextmanager
def _open_hdf5(path: PathLike, kind: str) -> Iterator[h5py.File]:
    """Through a file object, so that HDF5 shares neither locks nor state with other handles on the same file."""
    name = display_name(path)
    if not Path(path).is_file():
        raise InputError(f"{name}: {'not an ordinary file' if Path(path).exists() else 'no such file'}")
    with shield.raised(), HeapCheckingFile(path) as stream:
        if stream.read(4) != b"\x89HDF":
            raise InputError(f"{name}: not an ssp {kind} file")
        damaged = f"{name}: this {kind} file is truncated or damaged"
        try:
            with h5py.File(stream, "r") as file:
                yield file
        except NewerFile as error:
            raise NewerFile(f"{name}: written by a newer ssp ({error}); upgrade ssp") from None
        except DamagedFile as error:
            raise DamagedFile(f"{damaged}: {error}") from None
        except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
            if not _raised_by_h5py(error):
                raise
            raise DamagedFile(damaged) from error


def _raised_by_h5py(error: Exception) -> bool:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return str(frame.f_globals.get("__name__")).startswith("h5py")


def write_json(parent: h5py.HLObject, value: Any, name: str = "about") -> None:
    """As an attribute of fixed length, which HDF5 checksums."""
    parent.attrs[name] = np.bytes_(json.dumps(value))


def read_json(parent: h5py.HLObject, name: str = "about") -> Any:
    text = parent.attrs[name]
    try:
        return json.loads(text)
    except (ValueError, TypeError) as error:
        raise DamagedFile(f"its attribute {name} is not JSON") from error


def write_array(parent: h5py.Group, name: str, array: np.ndarray) -> None:
    """With a checksum, so that damage is an error and not a wrong result."""
    if array.ndim and array.size:
        # Weights load sooner without deflation, and read_arrays notices if such a matrix has become zeros.
        checks = {"fletcher32": True} if array.ndim > 1 and array.any() else CHECKED
        parent.create_dataset(name, data=array, chunks=array.shape, **checks)
        return
    # A lone number cannot be chunked, so it goes into the metadata.
    compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    compact.set_layout(h5py.h5d.COMPACT)
    compact.set_obj_track_times(False)  # the same content should give the same bytes
    space, element = h5py.h5s.create_simple(array.shape), h5py.h5t.py_create(array.dtype, logical=True)
    h5py.Dataset(h5py.h5d.create(parent.id, name.encode(), element, space, compact))[...] = array


def write_arrays(parent: h5py.Group, name: str, arrays: Mapping[str, np.ndarray]) -> None:
    group = parent.create_group(name)
    for key, array in arrays.items():
        write_array(group, key, array)


def read_arrays(group: h5py.Group) -> dict[str, np.ndarray]:
    arrays = {key: dataset[()] for key, dataset in group.items()}
    for key, array in arrays.items():
        # Zeros pass Fletcher-32. A matrix of true zeros is deflated, and format 1's trained ones are never zero.
        if array.ndim > 1 and array.size and not (array.flat[0] or array.any() or group[key].compression):
            raise DamagedFile(f"{key} was never written")
    return arrays


def append_rows(parent: h5py.Group, name: str, rows: np.ndarray) -> None:
    """Grow a checksummed dataset along its first axis. The first rows set the chunk, so a small file stays small."""
    if name not in parent:
        row = rows.shape[1:]
        most = _CHUNK_BYTES // (rows.itemsize * int(np.prod(row)))
        chunks = (max(1, min(max(len(rows), 64), most)), *row)
        parent.create_dataset(name, (0, *row), rows.dtype, maxshape=(None, *row), chunks=chunks, **CHECKED)
    dataset = parent[name]
    start = len(dataset)
    dataset.resize(start + len(rows), axis=0)
    dataset[start:] = rows


def append_texts(parent: h5py.Group, name: str, texts: Sequence[str]) -> None:
    """As UTF-8 end to end, and each one's size, since HDF5 has no checksum for strings of varying length."""
    encoded = [text.encode() for text in texts]
    append_rows(parent, f"{name}_utf8", np.frombuffer(b"".join(encoded), np.uint8))
    append_rows(parent, f"{name}_bytes", np.fromiter(map(len, encoded), np.int64))


def append_ids(parent: h5py.Group, ids: Sequence[str]) -> None:
    """As texts, and for other programs as ``id``. At a fixed width that has a checksum, and deflates well."""
    append_texts(parent, "id", ids)
    short = h5py.string_dtype("utf-8", _ID_BYTES)
    if "id" not in parent:
        parent.create_dataset("id", (0,), short, maxshape=(None,), chunks=(256,), **CHECKED | {"compression_opts": 1})
    append_rows(parent, "id", np.array([id.encode()[:_ID_BYTES].decode(errors="ignore").encode() for id in ids], short))
