"""Every number of every prediction, with the proteins laid end to end in a few long datasets."""

import json
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import h5py
import numpy as np

from ssp.core.prediction import Prediction
from ssp.core.targets import States
from ssp.storage.container import CHECKED, append_rows, create_container, write_json
from ssp.write.formats.writer import Writer

KIND = "predictions"
FORMAT_VERSION = 2
BATCH_RESIDUES = 100_000
# Each is stored as UTF-8 end to end, since HDF5 has no checksum for strings of varying length.
TEXTS = ("id", "description", "context")

# The dataset `id` is for other programs. At a fixed width it has a checksum, and deflating removes the padding.
_ID_BYTES = 255
_SHORT_ID = h5py.string_dtype("utf-8", _ID_BYTES)


class Hdf5Writer(Writer[Path]):
    def __init__(self, out: Path) -> None:
        super().__init__(out)
        self._open_files = ExitStack()
        self._buffer: list[Prediction] = []
        self._buffered_residues = 0

    def begin(self, first: Prediction) -> None:
        self._file = file = self._open_files.enter_context(create_container(self.out, KIND, FORMAT_VERSION))
        main, *others = (track.target for track in first.predicted)
        paths = ["/", *(f"/tracks/{quote(target.name, safe='').replace('.', '%2E')}" for target in others)]
        tracks = [
            {"group": path, "target": track.target.as_dict(), "decoded": bool(track.decoded)}
            for path, track in zip(paths, first.predicted, strict=True)
        ]
        write_json(file, {"origin": first.origin._asdict(), "tracks": tracks})
        self._groups = [file.require_group(path) for path in paths]
        file.attrs.update(first.origin._asdict(), alphabet=main.name)
        if isinstance(main, States):
            file.attrs["letters"] = main.letters
        file.create_dataset("id", (0,), _SHORT_ID, maxshape=(None,), chunks=(256,), **CHECKED | {"compression_opts": 1})

    def write(self, prediction: Prediction) -> None:
        if self._buffered_residues >= BATCH_RESIDUES:
            self._flush()
        self._buffer.append(prediction)
        self._buffered_residues += len(prediction.sequence)

    def end(self) -> None:
        self._flush()
        self.close()

    def close(self) -> None:
        self._open_files.close()

    def _flush(self) -> None:
        batch, self._buffer, self._buffered_residues = self._buffer, [], 0
        file = self._file
        for name, column in zip(TEXTS, zip(*map(_texts, batch), strict=True), strict=True):
            texts = [text.encode() for text in column]
            append_rows(file, f"{name}_utf8", np.frombuffer(b"".join(texts), np.uint8))
            append_rows(file, f"{name}_bytes", np.fromiter(map(len, texts), np.int64))
        short_ids = [p.id.encode()[:_ID_BYTES].decode(errors="ignore").encode() for p in batch]
        append_rows(file, "id", np.array(short_ids, _SHORT_ID))
        append_rows(file, "length", np.array([len(p.sequence) for p in batch], np.int64))
        append_rows(file, "sequence", _end_to_end([p.sequence for p in batch]))
        for group, tracks in zip(self._groups, zip(*(p.predicted for p in batch), strict=True), strict=True):
            for name in ("probabilities", "ambiguity", "values"):
                append_rows(group, name, _end_to_end([getattr(track, name) for track in tracks]))


def _texts(prediction: Prediction) -> tuple[str, str, str]:
    """The context is JSON of what few proteins have, and is empty for the others."""
    context: dict[str, object] = {}
    if prediction.start != 1:
        context["start"] = prediction.start
    if prediction.chain:
        context["chain"] = prediction.chain._asdict()
    if prediction.wanted:
        context["wanted"] = prediction.wanted
    return prediction.id, prediction.description, json.dumps(context) if context else ""


def _end_to_end(parts: list) -> np.ndarray:
    if isinstance(parts[0], str):
        return np.frombuffer("".join(parts).encode("ascii"), "S1")
    return np.concatenate(parts, dtype=np.float32)
