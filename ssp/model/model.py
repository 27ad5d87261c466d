"""A trained predictor: an encoder, and an ensemble for each thing that it predicts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssp.compute.executors import Executor, Threads
from ssp.compute.pieces import MAX_PIECE, blend, cut, faded, pieces
from ssp.compute.runtime import Runtime
from ssp.core.embedded import Embedded
from ssp.core.errors import InputError
from ssp.core.prediction import Origin, Prediction
from ssp.core.records import Protein, fingerprint
from ssp.core.tracks import Track
from ssp.model.decoding import decode_stream
from ssp.model.file import ModelContents, write_model
from ssp.model.jobs import Embedding, LoadedModel, ModelJob, Predicting
from ssp.model.resuming import run_job
from ssp.read.proteins import as_protein, as_proteins
from ssp.storage.files import PathLike


class Model(LoadedModel):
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
        super().__init__(name, contents, runtime)
        self.targets = contents.targets
        self.executor = executor or Threads()

    def __repr__(self) -> str:
        names = ", ".join(target.name for target in self.targets)
        return f"<ssp.Model {self.name}: {self.contents.encoder.name} encoder, predicts {names}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.name, self.contents, self.runtime, self.executor)

    def only(self, *names: str) -> Model:
        """A quicker model, without the ensembles that predict none of these targets. The results stay the same.

        Examples
        --------
        >>> list(ssp.load().only("ss8", "disorder").predict("MKTAYIAK").tracks)
        ['ss3', 'ss8', 'disorder']
        """
        known = [target.name for target in self.targets]
        if not names or not set(names) <= set(known):
            raise InputError(f"choose from what {self.name} predicts: {', '.join(known)}")
        whole = self.contents
        kept = tuple(each for each in whole.ensembles if any(target.name in names for target in each.targets))
        part = replace(whole, ensembles=kept, part_of=whole.part_of or whole.digest)
        return Model(self.name, part, self.runtime, self.executor)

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
        for record, origin, tracks in self._run(Predicting(self), proteins, _blend_each):
            yield Prediction(
                record.id, record.sequence, tracks, origin, description=record.description, chain=record.chain
            )

    def embed(self, protein: Any) -> NDArray[np.float32]:
        """The encoder's features of one protein, from which the model predicts.

        Parameters
        ----------
        protein
            What :meth:`predict` takes.

        Returns
        -------
        numpy.ndarray
            Shape (length, width). The pieces of a long protein are blended, as its predictions are.

        Examples
        --------
        >>> ssp.load("classic").embed("MKTAYIAKQRQISFVK").shape
        (16, 20)
        """
        (embedded,) = self.embed_many([as_protein(protein)])
        return embedded.features

    def embed_many(self, proteins: Iterable[Any]) -> Iterator[Embedded]:
        """Embed each of the proteins, lazily and in order.

        Parameters
        ----------
        proteins
            What :meth:`predict_many` takes.

        Examples
        --------
        >>> [(e.id, e.features.shape) for e in ssp.load("classic").embed_many({"a": "MKTAYIAK"})]
        [('a', (8, 20))]
        """
        return (
            Embedded(record.id, record.sequence, features, origin, record.description)
            for record, origin, features in self._run(Embedding(self), as_proteins(proteins), faded)
        )

    def _run(
        self, job: ModelJob, proteins: Iterable[Protein], join: Callable[[list[Any], int], Any]
    ) -> Iterator[tuple[Protein, Origin, Any]]:
        records, ahead = tee(proteins)
        overlap = self.contents.encoder.overlap
        sequences = cut((record.sequence for record in ahead), overlap)
        results = chain.from_iterable(run_job(self.executor, job, sequences))
        for record in records:
            origin, result = next(results)
            if len(record.sequence) > MAX_PIECE:
                later = islice(results, len(pieces(len(record.sequence), overlap)) - 1)
                result = join([result, *(more for _, more in later)], overlap)
            yield record, origin, result

    def has_seen(self, sequence: str) -> bool | None:
        """Whether the model or its encoder learned labels of exactly this sequence; None if no fingerprints tell."""
        own, seen = np.uint64(fingerprint(sequence)), self.contents.trained_on
        if own in seen or own in self.contents.encoder.trained_on:
            return True
        return False if len(seen) else None

    def save(self, path: PathLike) -> None:
        """Write the model as one HDF5 file, which appears whole or not at all.

        Examples
        --------
        >>> ssp.load("classic").save("copy.h5")
        """
        write_model(self.contents, path)


def _blend_each(parts: list[tuple[Track, ...]], overlap: int) -> tuple[Track, ...]:
    return tuple(blend(of_target, overlap) for of_target in zip(*parts, strict=True))
