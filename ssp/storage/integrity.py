"""What HDF5's own checksums leave out: its heap of strings, data that was never written, and data kept elsewhere."""

import io
import math
import struct
from typing import Any

import h5py
from h5py import h5d, h5l, h5o

from ssp.core.errors import InputError
from ssp.storage.signals import shield

# The global heap, in section III.E of the HDF5 file format specification.
_HEAP_SIGNATURE = b"GCOL\x01"
_HEAP_HEADER = struct.Struct("<8xQ")  # the size of the collection
_OBJECT_HEADER = struct.Struct("<H6xQ")  # index and size


class DamagedFile(InputError):
    """A stored file is not whole. Raise it with the reason; ``open_container`` adds the file's name."""


class HeapCheckingFile(io.FileIO):
    """Checks each heap of variable-length strings as HDF5 reads it. One wrong size there makes HDF5 loop for ever.

    A bad heap is handed over without its signature, so that HDF5 fails in its ordinary way.
    """

    @shield.callback
    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        view = memoryview(buffer).cast("B")
        count = 0
        while count < len(view) and (more := super().readinto(view[count:])):
            count += more
        if view[: len(_HEAP_SIGNATURE)] == _HEAP_SIGNATURE and not self._is_sound_heap(start):
            view[0] = 0
        return count

    def _is_sound_heap(self, start: int) -> bool:
        file_size = self.seek(0, io.SEEK_END)
        self.seek(start)
        (size,) = _HEAP_HEADER.unpack(self.read(_HEAP_HEADER.size).ljust(_HEAP_HEADER.size))
        if not _HEAP_HEADER.size < size <= file_size - start:
            return False
        heap = self.read(size - _HEAP_HEADER.size)
        position, seen = 0, set()
        while position + _OBJECT_HEADER.size <= len(heap):
            index, length = _OBJECT_HEADER.unpack_from(heap, position)
            if index == 0:  # the free space, which comes last and counts its own header
                return bool(position + length == len(heap))
            if index in seen:
                return False
            seen.add(index)
            position += _OBJECT_HEADER.size + -(-length // 8) * 8
        return position <= len(heap)


def check_structure(file: h5py.File) -> None:
    """Read all the metadata, which has HDF5 verify it, but none of the data."""
    links: list[tuple[bytes, int]] = []
    file.id.links.visit(lambda name, info: links.append((name, info.type)), info=True)
    for name, link_type in links:
        shown = name.decode(errors="replace")
        if link_type != h5l.TYPE_HARD:
            raise DamagedFile(f"{shown} is a link, which ssp does not follow")
        if isinstance(item := h5o.open(file.id, name), h5d.DatasetID):
            _check_dataset(item, shown)


def _check_dataset(dataset: h5d.DatasetID, name: str) -> None:
    settings, shape = dataset.get_create_plist(), dataset.shape or ()
    layout = settings.get_layout()
    if layout == h5d.VIRTUAL or settings.get_external_count():
        raise DamagedFile(f"{name} is kept in another file")
    if layout == h5d.CHUNKED:
        chunks = math.prod(-(-size // step) for size, step in zip(shape, settings.get_chunk(), strict=True))
        written = dataset.get_num_chunks() == chunks
    else:
        written = dataset.get_storage_size() > 0 or 0 in shape
    if not written:
        raise DamagedFile(f"part of {name} was never written")
