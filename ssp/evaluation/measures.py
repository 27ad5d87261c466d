"""What is counted of one target, by its kind: letters, two classes, numbers or angles."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import encode
from ssp.core.errors import InputError
from ssp.core.known_targets import MEMBRANE
from ssp.core.records import Chain, Labels
from ssp.core.targets import Angles, States, Target
from ssp.core.tracks import Track
from ssp.evaluation import tallies as formulas
from ssp.evaluation.membrane import membrane_tallies
from ssp.evaluation.ranks import spearman_tally, two_class_tallies
from ssp.evaluation.sov import segment_overlap
from ssp.evaluation.tallies import Tally, join, moments, sum_by
from ssp.read.tool_records import StatedTrack

CALIBRATION_BINS = 15

_BATCH_RESIDUES = 100_000

type AnyTrack = Track | StatedTrack


class Pair(NamedTuple):
    """``row`` is the chain's place in the input."""

    row: int
    chain: Chain
    labels: Labels
    track: AnyTrack


class Measures:
    """The sums over the chains that are added. It keeps a batch of tracks at most.

    Attributes
    ----------
    letters
        Empty for numbers and angles.
    confusion : (observed, predicted)
    class_sov : (2, letters)
        For each letter, the sum of SOV'99 over the chains where it is observed, and their number.
    """

    def __init__(self, first: Pair) -> None:
        self.target = first.track.target
        self.letters = _letters_of(self.target) if isinstance(first.track.values, str) else ""
        self.rows: list[int] = []
        self.labels: list[Labels] = []
        self.confusion = np.zeros((len(self.letters),) * 2, np.int64)
        self.class_sov = np.zeros((2, len(self.letters)))
        self._circular = isinstance(self.target, Angles) or isinstance(first.labels.target, Angles)
        self._waiting: list[Pair] = []
        self._waiting_residues = 0
        self._parts: list[dict[str, Tally]] = []
        # Observed and predicted numbers, for the figures that rank all residues.
        self._to_rank: list[tuple[NDArray, NDArray]] = []

    def add(self, pair: Pair) -> None:
        if pair.track.target != self.target:
            raise InputError(f"the prediction of {pair.chain.id!r} has other states than the ones before it")
        if isinstance(pair.labels.values, str) != bool(self.letters):
            kinds = ("letters", "numbers") if self.letters else ("numbers", "letters")
            raise InputError(f"{self.target.name} is predicted as {kinds[0]}, but {pair.chain.id!r} has {kinds[1]}")
        if self._waiting_residues >= _BATCH_RESIDUES:
            self._measure()
        self.rows.append(pair.row)
        self.labels.append(pair.labels)
        self._waiting.append(pair)
        self._waiting_residues += len(pair.chain.sequence)

    def finish(self) -> dict[str, Tally]:
        """The figures that every chain's prediction allows."""
        self._measure()
        names = [name for name in self._parts[0] if all(name in part for part in self._parts)]
        tallies = {name: join([part[name] for part in self._parts]) for name in names}
        if len(self._to_rank) == len(self._parts):
            observed, predicted = map(np.concatenate, zip(*self._to_rank, strict=True))
            chain = np.repeat(np.arange(len(self.labels)), [labels.mask.count("1") for labels in self.labels])
            if self.letters:
                return tallies | two_class_tallies(observed, predicted, chain)
            tallies["spearman"] = spearman_tally(observed, predicted, chain)
        return tallies

    def _measure(self) -> None:
        batch, self._waiting, self._waiting_residues = _Batch(self._waiting), [], 0
        tracks = [pair.track for pair in batch.pairs]
        probabilities = batch.scored_rows([track.probabilities for track in tracks])
        tallies = self._of_letters(batch, probabilities) if self.letters else self._of_numbers(batch)
        if probabilities is not None:
            classes = self.target.classes(batch.observed).astype(np.intp)
            # KL from a one-hot target is minus the log-probability of its class.
            likelihood = probabilities[np.arange(len(classes)), classes].clip(np.finfo(np.float32).tiny, 1)
            tallies["kl"] = batch.mean(-np.log(likelihood, dtype=float))
            if self.letters:
                tallies["ece"] = batch.calibration_error(probabilities, classes)
        if (ambiguity := batch.scored_rows([track.ambiguity for track in tracks])) is not None:
            tallies["ambiguity"] = batch.mean(ambiguity)
        self._parts.append(tallies)

    def _of_numbers(self, batch: _Batch) -> dict[str, Tally]:
        error = batch.predicted.astype(float) - batch.observed
        if self._circular:
            return {"mae": batch.mean(np.abs((error + 180) % 360 - 180))}
        self._to_rank.append((batch.observed, batch.predicted))
        return {
            "pearson": batch.correlation(batch.observed, batch.predicted),
            "mae": batch.mean(np.abs(error)),
            "mean_error": batch.mean(error),
        }

    def _of_letters(self, batch: _Batch, probabilities: NDArray | None) -> dict[str, Tally]:
        observed, predicted = batch.codes(batch.observed, self.letters), batch.codes(batch.predicted, self.letters)
        shape = len(batch.pairs), len(self.letters)
        overlap = segment_overlap(observed, predicted, batch.chain, batch.breaks, shape)
        self.confusion += sum_by(observed, predicted, self.confusion.shape)
        self.class_sov[0] += (100 * overlap.terms_99 / np.maximum(overlap.normaliser, 1)).sum(axis=0)
        self.class_sov[1] += np.count_nonzero(overlap.normaliser, axis=0)
        tallies = {
            "accuracy": batch.mean(100 * (observed == predicted)),
            "baseline": Tally(formulas.commonest, sum_by(batch.chain, observed, shape)),
        }
        for name, terms in (("sov", overlap.terms_99), ("sov_refine", overlap.terms_refine)):
            of_chain = 100 * terms.sum(axis=1) / overlap.normaliser.sum(axis=1)
            tallies[name] = Tally(formulas.mean, np.column_stack([of_chain, np.ones(len(of_chain))]))
        if len(self.letters) == 2:
            tallies["mcc"] = batch.correlation(observed, predicted)
            if probabilities is not None:
                second = encode(_letter_of_each_class(self.target), self.letters) == 1
                self._to_rank.append((observed, probabilities[:, second].sum(axis=1)))
        if (self.target.name, set(self.letters)) == (MEMBRANE.name, set(MEMBRANE.letters)):
            tallies |= membrane_tallies((pair.labels, str(pair.track.values)) for pair in batch.pairs)
        return tallies


class _Batch:
    """The scored residues of some chains, end to end. ``observed`` and ``predicted`` are letters or numbers."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        masks = [pair.labels.mask for pair in pairs]
        self.scored = np.flatnonzero(encode("".join(masks), "01"))
        self.chain = np.repeat(np.arange(len(pairs)), [len(mask) for mask in masks])[self.scored]
        self.breaks = (np.diff(self.scored, prepend=-2) > 1) | (np.diff(self.chain, prepend=-1) > 0)
        self.residues = np.bincount(self.chain)
        self.observed = self._scored_values([pair.labels.values for pair in pairs])
        self.predicted = self._scored_values([pair.track.values for pair in pairs])

    def _scored_values(self, values: list[Any]) -> Any:
        if isinstance(values[0], str):
            return np.frombuffer("".join(values).encode(), np.uint8)[self.scored].tobytes().decode()
        return self.scored_rows(values)

    def scored_rows(self, arrays: Sequence[NDArray | None]) -> NDArray | None:
        """None unless every chain has them."""
        given = [array for array in arrays if array is not None]
        return np.concatenate(given).take(self.scored, axis=0) if len(given) == len(arrays) else None

    def codes(self, text: str, letters: str) -> NDArray[np.intp]:
        codes = encode(text, letters).astype(np.intp)
        if codes[first := codes.argmax()] == len(letters):
            raise InputError(
                f"chain {self.pairs[int(self.chain[first])].chain.id!r} has the label {text[first]!r}, "
                f"but the model's labels are {', '.join(letters)}"
            )
        return codes

    def mean(self, values: NDArray) -> Tally:
        return Tally(formulas.mean, np.column_stack([np.bincount(self.chain, values), self.residues]))

    def correlation(self, x: NDArray, y: NDArray) -> Tally:
        return Tally(formulas.correlation, np.column_stack([np.bincount(self.chain, term) for term in moments(x, y)]))

    def calibration_error(self, probabilities: NDArray, classes: NDArray) -> Tally:
        top_class = probabilities.argmax(axis=1)
        top = probabilities[np.arange(len(classes)), top_class].astype(float)
        bins = np.minimum(top * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
        gaps = sum_by(self.chain, bins, (len(self.pairs), CALIBRATION_BINS), top - (top_class == classes))
        return Tally(formulas.calibration_error, np.column_stack([gaps, self.residues]))


def _letter_of_each_class(target: Target) -> str:
    """A user's own kind of target need not list its letters, but shows one for a class that is certain."""
    return target.letters if isinstance(target, States) else str(target.values(np.eye(len(target), dtype=np.float32)))


def _letters_of(target: Target) -> str:
    return "".join(dict.fromkeys(_letter_of_each_class(target)))
