"""A trained predictor: an encoder, an ensemble, and the record of how it was trained."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from typing import Any

import numpy as np

from ssp.compute.devices import has_nvidia_driver
from ssp.compute.packing import batches, lengths_of
from ssp.compute.pieces import blend, cut, pieces
from ssp.compute.runtime import Runtime, halving_on_memory_error
from ssp.compute.threads import threaded_map
from ssp.core.prediction import Origin, Prediction
from ssp.core.records import fingerprint
from ssp.core.tracks import Track
from ssp.encoders import Encoder, open_encoder
from ssp.model.file import ModelContents, write_model
from ssp.read.fasta import as_protein
from ssp.storage.files import PathLike


class Model:
    """Get one from :func:`ssp.load` or :func:`ssp.train`. It can be shared between threads, and pickled."""

    def __init__(self, name: str, contents: ModelContents, runtime: Runtime) -> None:
        self.name = name
        self.contents = contents
        self.targets = contents.targets
        self.alphabet = self.targets[0]  # transitional
        self.runtime = runtime
        self._loading = threading.Lock()
        self._encoder: Encoder | None = None

    def __repr__(self) -> str:
        return f"<ssp.Model {self.name}: {self.contents.encoder.name} encoder, states {self.alphabet.letters}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.name, self.contents, self.runtime)

    @property
    def encoder(self) -> Encoder:
        """Loaded on first use, so that a mistake in the input is reported before a download."""
        with self._loading:
            if self._encoder is None:
                encoder = open_encoder(self.contents.encoder, self.runtime)
                self._ensembles = [ensemble.to(encoder.device) for ensemble in self.contents.ensembles]
                self._encoder = encoder
            return self._encoder

    def predict(self, protein: Any) -> Prediction:
        """Predict one sequence, given as a string, a Biopython ``Seq`` or ``SeqRecord``, or a record of ssp's."""
        (prediction,) = self.predict_many([protein])
        return prediction

    def predict_many(self, proteins: Iterable[Any]) -> Iterator[Prediction]:
        """Predict each of the proteins, lazily and in order. It reads a few batches ahead."""
        if isinstance(proteins, str):
            raise TypeError("predict_many takes an iterable of proteins; use predict for one, or read_fasta for a file")
        records, ahead = tee(map(as_protein, proteins))
        overlap = self.contents.encoder.overlap
        results = chain.from_iterable(self.predict_pieces(cut((record.sequence for record in ahead), overlap)))
        for record in records:
            tracks = next(results)
            if len(tracks[0]) < len(record.sequence):
                parts = [tracks, *islice(results, len(pieces(len(record.sequence), overlap)) - 1)]
                tracks = tuple(blend(each, overlap) for each in zip(*parts, strict=True))
            yield Prediction(record.id, record.sequence, tracks, Origin(self.name))

    def predict_pieces(self, sequences: Iterable[str]) -> Iterator[list[tuple[Track, ...]]]:
        """Batch by batch, the rows of :meth:`Ensemble.predict` for sequences of at most ``MAX_PIECE`` residues."""
        if self.runtime.scheduler:
            from ssp.compute.dask import predict_on_cluster

            return predict_on_cluster(self, self.runtime.scheduler, sequences)
        encoder = self.encoder
        batched = batches(sequences, encoder.batch_residues)
        if self.runtime.device == "auto" and encoder.gpu_pays_after and has_nvidia_driver():
            return self._on_cpu_then_gpu(batched, encoder.gpu_pays_after * encoder.workers // encoder.batch_residues)
        return threaded_map(self._predict_batch, batched, encoder.workers)

    def _on_cpu_then_gpu(self, batched: Iterator[list[str]], on_cpu: int) -> Iterator[list[tuple[Track, ...]]]:
        """The length of a stream is unknown, so a GPU is started only once the job has lasted as long as that takes."""
        yield from threaded_map(self._predict_batch, islice(batched, on_cpu), self.encoder.workers)
        if following := next(batched, None):
            moved = Model(self.name, self.contents, self.runtime.settled(gpu_pays=True))
            yield from moved.predict_pieces(chain(following, chain.from_iterable(batched)))

    def _predict_batch(self, batch: Sequence[str]) -> list[tuple[Track, ...]]:
        encoder = self.encoder
        features = halving_on_memory_error(encoder.encode, batch)
        tracks = [t for each in self._ensembles for t in each.predict(features, lengths_of(batch), encoder.device)]
        ends = np.cumsum(lengths_of(batch)).tolist()
        return [tuple(track[start:end] for track in tracks) for start, end in zip([0, *ends], ends, strict=False)]

    def has_seen(self, sequence: str) -> bool | None:
        """Whether the model was trained on exactly this sequence; None if it kept no fingerprints."""
        seen = self.contents.trained_on
        return bool((seen == np.uint64(fingerprint(sequence))).any()) if len(seen) else None

    def save(self, path: PathLike) -> None:
        write_model(self.contents, path)
