"""What is counted on a batch of chains and their predictions."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import encode
from ssp.core.errors import InputError
from ssp.core.prediction import Prediction
from ssp.core.records import Chain
from ssp.core.targets import SS3, SS8, States
from ssp.evaluation.sov import segment_overlap, sum_by
from ssp.evaluation.tallies import Tally
from ssp.read.tool_predictions import ForeignPrediction

CALIBRATION_BINS = 15

AnyPrediction: TypeAlias = Prediction | ForeignPrediction


class Measures(NamedTuple):
    """The figures in one alphabet, and what the figures of its classes come from.

    Attributes
    ----------
    confusion : (observed, predicted)
    class_sov : (2, states)
        For each state, the sum of SOV'99 over the chains where it is observed, and their number.
    """

    tallies: dict[str, Tally]
    confusion: NDArray[np.int64]
    class_sov: NDArray[np.float64]


class Batch:
    """The scored residues of some chains, end to end."""

    def __init__(self, pairs: Sequence[tuple[AnyPrediction, Chain]]) -> None:
        self.predictions = [prediction for prediction, _ in pairs]
        self.chains = [chain for _, chain in pairs]
        self.scored = np.flatnonzero(encode("".join(chain.mask for chain in self.chains), "01"))
        self.chain = np.repeat(np.arange(len(pairs)), [len(chain.mask) for chain in self.chains])[self.scored]
        self.breaks = (np.diff(self.scored, prepend=-2) > 1) | (np.diff(self.chain, prepend=-1) > 0)
        self.residues = np.bincount(self.chain)

    def measure(self, alphabet: States) -> Measures:
        reduced = alphabet == SS3
        observed = self._codes([chain.ss3 if reduced else chain.labels for chain in self.chains], alphabet)
        predicted = self._codes([each.ss3 if reduced else each.states for each in self.predictions], alphabet)
        states = len(alphabet)
        overlap = segment_overlap(observed, predicted, self.chain, self.breaks, (len(self.chains), states))
        normaliser = overlap.normaliser.sum(axis=1)
        tallies = {
            "accuracy": self._mean_over_residues(100 * (observed == predicted)),
            "sov": self._mean_over_chains(100 * overlap.terms_99.sum(axis=1) / normaliser),
            "sov_refine": self._mean_over_chains(100 * overlap.terms_refine.sum(axis=1) / normaliser),
        }
        arrays = [each.probabilities if reduced else each.state_probabilities for each in self.predictions]
        if (probabilities := self._scored_rows(arrays)) is not None:
            tallies["kl"] = self._divergence(probabilities, observed)
            tallies["ece"] = self._calibration_error(probabilities, observed)
        if (ambiguity := self._scored_rows([each.ambiguity for each in self.predictions])) is not None:
            tallies["ambiguity"] = self._mean_over_residues(ambiguity)
        class_sov = 100 * overlap.terms_99 / np.maximum(overlap.normaliser, 1)
        return Measures(
            tallies,
            sum_by(observed, predicted, (states, states)),
            np.stack([class_sov.sum(axis=0), np.count_nonzero(overlap.normaliser, axis=0)]),
        )

    def _codes(self, strings: Sequence[str | None], alphabet: States) -> NDArray[np.intp]:
        text = "".join(filter(None, strings))
        codes = encode(text, alphabet.letters)[self.scored].astype(np.intp)
        if codes.max() == len(alphabet):
            first = codes.argmax()
            raise InputError(
                f"chain {self.chains[self.chain[first]].id!r} has the label {text[self.scored[first]]!r}, "
                f"but the model's labels are {', '.join(alphabet.letters)}"
            )
        return codes

    def _scored_rows(self, arrays: Sequence[NDArray | None]) -> NDArray | None:
        given = [array for array in arrays if array is not None]
        return np.concatenate(given).take(self.scored, axis=0) if given else None

    def _mean_over_residues(self, values: NDArray) -> Tally:
        return Tally(np.bincount(self.chain, values)[:, None], self.residues)

    def _mean_over_chains(self, values: NDArray) -> Tally:
        return Tally(values[:, None], np.ones(len(values)))

    def _divergence(self, probabilities: NDArray, observed: NDArray) -> Tally:
        """KL from a one-hot target is minus the log-probability of its state."""
        likelihood = probabilities[np.arange(len(observed)), observed]
        return self._mean_over_residues(-np.log(likelihood.clip(np.finfo(np.float32).tiny, 1), dtype=float))

    def _calibration_error(self, probabilities: NDArray, observed: NDArray) -> Tally:
        top_state = probabilities.argmax(axis=1)
        top = probabilities[np.arange(len(observed)), top_state].astype(float)
        bins = np.minimum(top * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
        shape = len(self.chains), CALIBRATION_BINS
        return Tally(sum_by(self.chain, bins, shape, top - (top_state == observed)), self.residues)


def shared_alphabets(predicted: States, observed: set[States]) -> list[States]:
    """The alphabets in which both sides can be read, coarsest first."""
    if mismatched := [each for each in observed if each.is_structure != predicted.is_structure]:
        raise InputError(
            f"the predictions are of {predicted.name}, but the chains are labelled with {mismatched[0].name}"
        )
    return [SS3, SS8] if {predicted, *observed} == {SS8} else [predicted.reported]
