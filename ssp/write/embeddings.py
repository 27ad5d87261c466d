"""An encoder's features as HDF5, with the proteins laid end to end."""

from collections.abc import Iterable, Iterator

import numpy as np

from ssp.core.embedded import Embedded
from ssp.core.errors import InputError
from ssp.storage.container import append_ids, append_rows, append_texts, create_container
from ssp.storage.files import PathLike
from ssp.storage.publish import publishing

KIND = "embeddings"
FORMAT_VERSION = 1

_BATCH_BYTES = 1 << 24


def write_embeddings(embeddings: Iterable[Embedded], path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Stream what :meth:`Model.embed_many` gives to an HDF5 file, which appears whole or not at all.

    Protein ``i`` is ``id[i]``, and has the rows ``start[i]:end[i]`` of ``features`` and of ``sequence``.

    Parameters
    ----------
    inputs
        Files that must not be replaced.

    Examples
    --------
    >>> import h5py
    >>> ssp.write_embeddings(ssp.load("classic").embed_many({"a": "MKTAYIAK", "b": "QRQISF"}), "features.h5")
    >>> with h5py.File("features.h5") as file:
    ...     file["id"].asstr()[1], file["features"][file["start"][1] : file["end"][1]].shape
    ('b', (6, 20))
    """
    with publishing({path: KIND}, inputs), create_container(path, KIND, FORMAT_VERSION) as file:
        origin, residues = None, 0
        for batch in _batches(embeddings):
            if not origin:
                file.attrs.update((origin := batch[0].origin)._asdict())
            if other := next((each.origin for each in batch if each.origin != origin), None):
                raise InputError(f"one output cannot hold both ({origin}) and ({other})")
            lengths = np.array([len(each.sequence) for each in batch], np.int64)
            ends = residues + lengths.cumsum()
            append_ids(file, [each.id for each in batch])
            append_texts(file, "description", [each.description for each in batch])
            for name, rows in {"start": ends - lengths, "end": ends, "length": lengths}.items():
                append_rows(file, name, rows)
            append_rows(file, "sequence", np.frombuffer("".join(each.sequence for each in batch).encode(), "S1"))
            append_rows(file, "features", np.concatenate([each.features for each in batch]))
            file.raise_if_failed()
            residues = int(ends[-1])
        if not origin:
            raise InputError("there are no proteins to write")


def _batches(embeddings: Iterable[Embedded]) -> Iterator[list[Embedded]]:
    batch, size = [], 0
    for each in embeddings:
        batch.append(each)
        if (size := size + each.features.nbytes) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
