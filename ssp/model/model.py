"""A trained predictor: an encoder, and an ensemble for each thing that it predicts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, tee
from typing import Any

import numpy as np

from ssp.compute.executors import Executor, Threads
from ssp.compute.lazy import Lazy
from ssp.compute.pieces import blend, cut, pieces
from ssp.compute.runtime import Runtime
from ssp.core.prediction import Origin, Prediction
from ssp.core.records import Protein, fingerprint
from ssp.core.tracks import Track
from ssp.model.decoding import decode_stream
from ssp.model.file import ModelContents, write_model
from ssp.model.predictor import Predictor
from ssp.read.proteins import as_protein, as_proteins
from ssp.storage.files import PathLike


class Model:
    """Get one from :func:`ssp.load` or :func:`ssp.train`. It can be shared between threads, pickled and forked.

    Attributes
    ----------
    targets
        What it predicts.

    Examples
    --------
    >>> ssp.load("classic")
    <ssp.Model classic: sparse encoder, predicts ss3>
    """

    def __init__(self, name: str, contents: ModelContents, runtime: Runtime, executor: Executor | None = None) -> None:
        self.name = name
        self.contents = contents
        self.targets = contents.targets
        self.alphabet = self.targets[0]  # transitional
        self.runtime = runtime
        self.executor = executor or Threads()
        # Made on first use, so that a mistake in the input is reported before a download.
        self.predictor = Lazy(lambda: Predictor(contents, runtime))

    def __repr__(self) -> str:
        names = ", ".join(target.name for target in self.targets)
        return f"<ssp.Model {self.name}: {self.contents.encoder.name} encoder, predicts {names}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.name, self.contents, self.runtime, self.executor)

    def predict(self, protein: Any) -> Prediction:
        """Predict one protein.

        Parameters
        ----------
        protein
            A string, a Biopython ``Seq`` or ``SeqRecord``, an (id, sequence) pair, or a record of ssp's.

        Examples
        --------
        >>> len(ssp.load().predict("MKTAYIAKQRQISFVK").ss8)
        16
        """
        (prediction,) = self.predict_many([as_protein(protein)])
        return prediction

    def predict_many(self, proteins: Iterable[Any]) -> Iterator[Prediction]:
        """Predict each of the proteins, lazily and in order. It reads a few batches ahead.

        Parameters
        ----------
        proteins
            An iterable of what :meth:`predict` takes, or a mapping of ids to sequences.

        Examples
        --------
        >>> [p.id for p in ssp.load().predict_many({"a": "MKTAYIAK", "b": "QRQISFVK"})]
        ['a', 'b']
        """
        predictions, targets = self._predictions(as_proteins(proteins)), self.contents.decoded_targets
        return decode_stream(predictions, targets) if targets else predictions

    def _predictions(self, proteins: Iterable[Protein]) -> Iterator[Prediction]:
        records, ahead = tee(proteins)
        overlap = self.contents.encoder.overlap
        results = chain.from_iterable(self.executor.run(self, cut((record.sequence for record in ahead), overlap)))
        for record in records:
            origin, tracks = next(results)
            if len(tracks[0]) < len(record.sequence):
                later = islice(results, len(pieces(len(record.sequence), overlap)) - 1)
                parts = zip(tracks, *(more for _, more in later), strict=True)
                tracks = tuple(blend(each, overlap) for each in parts)
            yield Prediction(record.id, record.sequence, tracks, origin, description=record.description)

    def batching(self) -> tuple[int, int]:
        """The residues in a batch, and the threads that its device can use."""
        encoder = self.predictor.get().encoder
        return encoder.batch_residues, encoder.workers

    def run_batch(self, sequences: Sequence[str]) -> list[tuple[Origin, tuple[Track, ...]]]:
        """An executor's task. The origin comes from here, since only a worker knows its own precision."""
        predictor = self.predictor.get()
        origin = Origin(self.name, self.contents.digest, predictor.encoder.precision)
        tracks = predictor(sequences)
        bounds = pairwise([0, *np.cumsum(list(map(len, sequences))).tolist()])
        return [(origin, tuple(track[start:end] for track in tracks)) for start, end in bounds]

    def has_seen(self, sequence: str) -> bool | None:
        """Whether the model was trained on exactly this sequence; None if it kept no fingerprints."""
        seen = self.contents.trained_on
        return bool((seen == np.uint64(fingerprint(sequence))).any()) if len(seen) else None

    def save(self, path: PathLike) -> None:
        """Write the model as one HDF5 file, which appears whole or not at all.

        Examples
        --------
        >>> ssp.load("classic").save("copy.h5")
        """
        write_model(self.contents, path)
