"""Reading back the predictions of the ``hdf5`` format, in any of its versions."""

import json
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise, repeat
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ssp.core.places import StructureChain
from ssp.core.prediction import Origin, Prediction
from ssp.core.targets import Target, letters_target
from ssp.core.tracks import Track
from ssp.storage.container import DamagedFile, NewerFile, check_known, open_container, read_json
from ssp.storage.files import PathLike
from ssp.write.formats.hdf5 import BATCH_RESIDUES, FORMAT_VERSION, KIND, TEXTS

_DISAGREE = "its datasets disagree in shape"


def read_predictions(path: PathLike) -> Iterator[Prediction]:
    """The predictions in a file of the ``hdf5`` format, lazily and in order.

    Parameters
    ----------
    path
        A file that this or any earlier release wrote.

    Raises
    ------
    InputError
        If the file is damaged, of another kind, or from a newer release.

    Examples
    --------
    >>> ssp.write_predictions(ssp.load("classic").predict(("demo", "MKTAYIAKQRQISFVK")), "demo.h5")
    >>> [(p.id, len(p), p.model) for p in ssp.read_predictions("demo.h5")]
    [('demo', 16, 'classic')]
    """
    with open_container(path, KIND, FORMAT_VERSION) as file:
        origin, groups, next_texts = (_format_1 if file.attrs["format_version"] == 1 else _format_2)(file)
        lengths, sequence = _Cursor(file["length"]), _Cursor(file["sequence"])
        tracks = [_StoredTrack(*group) for group in groups]
        if not tracks or len(file["id"]) != lengths.left or any(track.residues != sequence.left for track in tracks):
            raise DamagedFile(_DISAGREE)
        for batch in _batches(lengths, sequence.left):
            spans = [slice(*bounds) for bounds in pairwise([0, *batch.cumsum().tolist()])]
            residues = _decoded(sequence.take(spans[-1].stop).tobytes(), "ascii")
            whole = [track.take(len(residues)) for track in tracks]
            for span, (id, description, context) in zip(spans, next_texts(len(batch)), strict=True):
                predicted = tuple(track[span] for track in whole)
                yield Prediction(id, residues[span], predicted, origin, description=description, **_context(context))


def _context(text: str) -> dict[str, Any]:
    fields = _known(json.loads(text), ("start", "chain", "wanted")) if text else {}
    if chain := fields.get("chain"):
        chain["numbers"] = tuple(chain["numbers"])
        fields["chain"] = StructureChain(**_known(chain, StructureChain._fields))
    return fields


class _Cursor:
    """Reads a dataset from start to end."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self._dataset = dataset
        self.left = self._rows = len(dataset)

    def take(self, count: int) -> np.ndarray:
        if not 0 <= count <= self.left:
            raise DamagedFile(_DISAGREE)
        start = self._rows - self.left
        self.left -= count
        return self._dataset[start : start + count]


class _StoredTrack:
    def __init__(self, target: Target, group: h5py.Group, decoded: bool) -> None:
        self._target = target
        self._probabilities, self._ambiguity = _Cursor(group["probabilities"]), _Cursor(group["ambiguity"])
        self._letters = _Cursor(group["values"]) if decoded else None
        self.residues = self._ambiguity.left
        if group["probabilities"].shape != (self.residues, len(target)):
            raise DamagedFile(_DISAGREE)

    def take(self, residues: int) -> Track:
        probabilities = self._probabilities.take(residues)
        # In format 1, a chunk that was left as zeros passes its checksum.
        if not probabilities.any(axis=1).all():
            raise DamagedFile("some of its probabilities were never written")
        letters = _decoded(self._letters.take(residues).tobytes(), "ascii") if self._letters else None
        return Track(self._target, probabilities, self._ambiguity.take(residues), letters)


def _batches(lengths: _Cursor, residues: int) -> Iterator[NDArray[np.int64]]:
    """The lengths of proteins that start within ``BATCH_RESIDUES`` of each other. All must add up to ``residues``."""
    while lengths.left:
        block = lengths.take(min(lengths.left, BATCH_RESIDUES))
        residues -= int(block.sum())
        if block.min() < 0 or (residues and not lengths.left):
            raise DamagedFile(_DISAGREE)
        batch_numbers = (block.cumsum() - block) // BATCH_RESIDUES
        yield from np.split(block, np.flatnonzero(np.diff(batch_numbers)) + 1)


# The origin; each target, its group and whether it was decoded; and what gives the ``TEXTS`` of so many more proteins.
_Contents = tuple[Origin, list[tuple[Target, h5py.Group, bool]], Callable[[int], Iterator[tuple[str, ...]]]]


def _format_1(file: h5py.File) -> _Contents:
    origin = Origin(file.attrs["model"], version=file.attrs["written_by"].removeprefix("ssp "))
    target = letters_target(file.attrs["alphabet"], file.attrs["letters"])
    ids = _Cursor(file["id"])
    return origin, [(target, file, False)], lambda count: zip(map(_decoded, ids.take(count)), repeat(""), repeat(""))


def _format_2(file: h5py.File) -> _Contents:
    about = _known(read_json(file), ("origin", "tracks"))
    groups = []
    for track in about["tracks"]:
        stored = _known(track, ("group", "target", "decoded"))["target"]
        if (target := Target.from_dict(stored)) is None:
            raise NewerFile(f"the target {stored['name']!r}, unless its class is your own and not imported")
        groups.append((target, file[track["group"]], track.get("decoded", False)))
    cursors = [(_Cursor(file[f"{name}_utf8"]), _Cursor(file[f"{name}_bytes"])) for name in TEXTS]
    origin = Origin(**_known(about["origin"], Origin._fields))
    return origin, groups, lambda count: zip(*(_texts(*pair, count) for pair in cursors), strict=True)


def _known(stored: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    check_known("it has the setting", sorted(stored), keys)
    return stored


def _texts(utf8: _Cursor, sizes: _Cursor, count: int) -> list[str]:
    ends = sizes.take(count).cumsum().tolist()
    joined = utf8.take(ends[-1]).tobytes()
    return [_decoded(joined[start:end]) for start, end in pairwise([0, *ends])]


def _decoded(text: bytes, encoding: str = "utf-8") -> str:
    try:
        return text.decode(encoding)
    except UnicodeDecodeError:
        raise DamagedFile("it holds text that cannot be read") from None
