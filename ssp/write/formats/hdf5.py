"""Every number of every prediction, with the proteins laid end to end in a few long datasets."""

import json
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ssp.core.prediction import Prediction
from ssp.core.targets import States
from ssp.storage.container import append_ids, append_rows, append_texts, create_container, write_json
from ssp.write.formats.writer import Writer

KIND = "predictions"
FORMAT_VERSION = 2
BATCH_RESIDUES = 100_000
# Each is stored as UTF-8 end to end, since HDF5 has no checksum for strings of varying length.
TEXTS = ("id", "description", "context")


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
        ids, *others = zip(*map(_texts, batch), strict=True)
        append_ids(file, ids)
        for name, column in zip(TEXTS[1:], others, strict=True):
            append_texts(file, name, column)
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
