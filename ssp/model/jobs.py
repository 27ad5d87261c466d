"""What an executor does with a batch of sequences, and how the results lie in a journal."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssp.compute.devices import halving_on_memory_error, to_numpy
from ssp.compute.lazy import Lazy
from ssp.compute.runtime import Runtime
from ssp.core.prediction import Origin
from ssp.core.targets import Target
from ssp.core.tracks import Track
from ssp.model.file import ModelContents
from ssp.model.predictor import Predictor

Floats = NDArray[np.float32]


class LoadedModel:
    """All that a job needs of a model."""

    def __init__(self, name: str, contents: ModelContents, runtime: Runtime) -> None:
        self.name, self.contents, self.runtime = name, contents, runtime
        # Made on first use, so that a mistake in the input is reported before a download.
        self.predictor = Lazy(lambda: Predictor(contents, runtime))


class ModelJob(ABC):
    """Each sequence's result comes with its origin, since only a worker knows its own precision."""

    def __init__(self, model: LoadedModel) -> None:
        self.model = model

    def batching(self) -> tuple[int, int]:
        encoder = self.model.predictor.get().encoder
        return encoder.batch_residues, encoder.workers

    def origin(self) -> Origin:
        contents = self.model.contents
        return Origin(
            self.model.name, contents.part_of or contents.digest, self.model.predictor.get().encoder.precision
        )

    @abstractmethod
    def run_batch(self, sequences: Sequence[str]) -> list[tuple[Origin, Any]]: ...

    @abstractmethod
    def arrays(self, results: Sequence[Any]) -> Iterable[Floats]:
        """Every number in a batch's results."""

    @abstractmethod
    def restored(self, sequences: Sequence[str], numbers: Floats, origin: Origin) -> list[tuple[Origin, Any]]:
        """A batch's results, from its :meth:`arrays` end to end."""


class Predicting(ModelJob):
    """Gives a track for each target."""

    def run_batch(self, sequences: Sequence[str]) -> list[tuple[Origin, tuple[Track, ...]]]:
        return _by_sequence(sequences, self.model.predictor.get()(sequences), self.origin())

    def arrays(self, results: Sequence[Any]) -> Iterable[Floats]:
        for tracks in zip(*(tracks for _, tracks in results), strict=True):
            yield np.concatenate([track.probabilities for track in tracks])
            yield np.concatenate([track.ambiguity for track in tracks])

    def restored(self, sequences: Sequence[str], numbers: Floats, origin: Origin) -> list[tuple[Origin, Any]]:
        residues, tracks = sum(map(len, sequences)), []
        for target in self.model.contents.targets:
            probabilities, ambiguity, numbers = np.split(
                numbers, [residues * len(target), residues * (len(target) + 1)]
            )
            tracks.append(Track(target, probabilities.reshape(residues, -1), ambiguity))
        return _by_sequence(sequences, tracks, origin)


class _RowsJob(ModelJob):
    """Gives an array with a row for each residue."""

    @abstractmethod
    def rows(self, predictor: Predictor, sequences: Sequence[str]) -> Floats:
        """Of all the sequences, end to end."""

    def run_batch(self, sequences: Sequence[str]) -> list[tuple[Origin, Floats]]:
        return self.restored(sequences, self.rows(self.model.predictor.get(), sequences), self.origin())

    def arrays(self, results: Sequence[Any]) -> Iterable[Floats]:
        return (rows for _, rows in results)

    def restored(self, sequences: Sequence[str], numbers: Floats, origin: Origin) -> list[tuple[Origin, Any]]:
        rows = numbers.reshape(sum(map(len, sequences)), -1)
        return [(origin, rows[start:end].copy()) for start, end in _bounds(sequences)]


class Embedding(_RowsJob):
    """Gives the encoder's features."""

    def rows(self, predictor: Predictor, sequences: Sequence[str]) -> Floats:
        return to_numpy(halving_on_memory_error(predictor.encoder.encode, sequences))


class PredictingOne(_RowsJob):
    """Gives only the probabilities of one target."""

    def __init__(self, model: LoadedModel, target: Target) -> None:
        super().__init__(model)
        self.target = target

    def rows(self, predictor: Predictor, sequences: Sequence[str]) -> Floats:
        return predictor(sequences)[self.model.contents.targets.index(self.target)].probabilities


def _by_sequence(sequences: Sequence[str], tracks: list[Track], origin: Origin) -> list[tuple[Origin, Any]]:
    return [(origin, tuple(track[start:end] for track in tracks)) for start, end in _bounds(sequences)]


def _bounds(sequences: Sequence[str]) -> Iterable[tuple[int, int]]:
    return pairwise(accumulate(map(len, sequences), initial=0))
