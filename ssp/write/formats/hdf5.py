"""Every number of every prediction, with the proteins laid end to end in a few long datasets."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import h5py
import numpy as np

from ssp.core.prediction import Origin, Prediction
from ssp.core.targets import letters_target
from ssp.core.tracks import Track
from ssp.storage.container import create_container, open_container
from ssp.storage.files import PathLike
from ssp.write.formats.writer import Writer

KIND = "predictions"
FORMAT_VERSION = 1

_BUFFERED_RESIDUES = 100_000
_CHUNK_ROWS = 8192
_PROTEINS_PER_READ = 256


class Hdf5Writer(Writer[Path]):
    def __init__(self, out: Path) -> None:
        super().__init__(out)
        self._open_files = ExitStack()
        self._buffer: list[Prediction] = []
        self._buffered_residues = 0

    def begin(self, first: Prediction) -> None:
        self._file = self._open_files.enter_context(create_container(self.out, KIND, FORMAT_VERSION))
        self._file.attrs.update(model=first.model, alphabet=first.alphabet.name, letters=first.alphabet.letters)

    def write(self, prediction: Prediction) -> None:
        if self._buffered_residues >= _BUFFERED_RESIDUES:
            self._flush()
        self._buffer.append(prediction)
        self._buffered_residues += len(prediction)

    def end(self) -> None:
        self._flush()
        self.close()

    def close(self) -> None:
        self._open_files.close()

    def _flush(self) -> None:
        batch, self._buffer, self._buffered_residues = self._buffer, [], 0
        self._append("id", np.array([p.id for p in batch], h5py.string_dtype()))
        self._append("length", np.array([len(p) for p in batch], np.int64))
        self._append("sequence", np.frombuffer("".join(p.sequence for p in batch).encode(), "S1"))
        self._append("probabilities", np.concatenate([p.state_probabilities for p in batch], dtype=np.float32))
        self._append("ambiguity", np.concatenate([p.ambiguity for p in batch], dtype=np.float32))

    def _append(self, name: str, rows: np.ndarray) -> None:
        if name in self._file:
            dataset = self._file[name]
            dataset.resize(len(dataset) + len(rows), axis=0)
            dataset[-len(rows) :] = rows
            return
        self._file.create_dataset(
            name,
            data=rows,
            maxshape=(None, *rows.shape[1:]),
            chunks=(min(len(rows), _CHUNK_ROWS), *rows.shape[1:]),
            fletcher32=rows.dtype != object,  # HDF5 cannot checksum strings of varying length
        )


def read_predictions(path: PathLike) -> Iterator[Prediction]:
    """The predictions in a file of the ``hdf5`` format, lazily and in order."""
    with open_container(path, KIND, FORMAT_VERSION) as file:
        alphabet, model = letters_target(file.attrs["alphabet"], file.attrs["letters"]), file.attrs["model"]
        ids = file["id"].asstr()[()]
        offsets = np.cumsum([0, *file["length"][()]])
        datasets = [file[name] for name in ("sequence", "probabilities", "ambiguity")]
        total = offsets[-1]
        if [dataset.shape for dataset in datasets] != [(total,), (total, len(alphabet)), (total,)]:
            raise ValueError("the datasets disagree in shape")
        for first in range(0, max(len(ids), len(offsets) - 1), _PROTEINS_PER_READ):
            bounds = offsets[first : first + _PROTEINS_PER_READ + 1]
            pieces = [np.split(data[bounds[0] : bounds[-1]], bounds[1:-1] - bounds[0]) for data in datasets]
            for id, residues, probabilities, ambiguity in zip(
                ids[first : first + _PROTEINS_PER_READ], *pieces, strict=True
            ):
                sequence = residues.tobytes().decode()
                yield Prediction(
                    id, sequence, (Track(alphabet, probabilities.copy(), ambiguity.copy()),), Origin(model)
                )
