"""The result of an evaluation."""

import math
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssp.evaluation.tallies import Interval, Tally


@dataclass(frozen=True)
class ClassScores:
    """One state against the rest. A figure is None where it is undefined.

    ``observed`` and ``predicted`` count residues, ``mcc`` is Matthews' correlation, the rest are per cent.
    """

    observed: int
    predicted: int
    recall: float | None
    precision: float | None
    f1: float | None
    mcc: float | None
    sov: float | None


@dataclass(frozen=True)
class Scores:
    """How well one model or tool predicts some chains. A figure is None where it does not apply.

    Attributes
    ----------
    alphabet
        The finest that the predictions and the chains share: ``ss8``, ``ss3`` or the name of the user's own.
    chains, residues
        How many were scored.
    q3, q8, accuracy
        Per cent of residues right; ``accuracy`` is for the user's own labels.
    sov, sov_refine, sov8, sov8_refine
        Per cent, as the mean over chains. The first two are in three states, or in the user's own labels.
    kl, kl3, ambiguity
        Nats per residue. ``kl`` is in ``alphabet``, and ``ambiguity`` in the model's own states.
    ece, ece8
        Calibration error of the top class, from 0 to 1. ``ece`` is in three states, or the user's own labels.
    intervals
        The 95% bootstrap interval of each figure, by name; empty for a single chain.
    classes, classes8, confusion, confusion8
        By letter. A confusion table is indexed by the observed state and then the predicted one.
    trained_on, homologues
        How many of the chains the model was trained on, and how many have a homologue in the training set.
    """

    model: str
    alphabet: str
    chains: int
    residues: int
    q3: float | None = None
    q8: float | None = None
    accuracy: float | None = None
    sov: float | None = None
    sov_refine: float | None = None
    sov8: float | None = None
    sov8_refine: float | None = None
    kl: float | None = None
    kl3: float | None = None
    ambiguity: float | None = None
    ece: float | None = None
    ece8: float | None = None
    trained_on: int | None = None
    homologues: int | None = None
    intervals: dict[str, Interval] = field(default_factory=dict, repr=False)
    classes: dict[str, ClassScores] = field(default_factory=dict, repr=False)
    classes8: dict[str, ClassScores] | None = field(default=None, repr=False)
    confusion: dict[str, dict[str, int]] = field(default_factory=dict, repr=False)
    confusion8: dict[str, dict[str, int]] | None = field(default=None, repr=False)
    # What `compare` needs: each figure chain by chain, and proof that two scores are of the same chains.
    _tallies: dict[str, Tally] = field(default_factory=dict, repr=False, compare=False)
    _fingerprint: int = field(default=0, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for ``json.dumps``."""
        values = asdict(self)
        return {each.name: values[each.name] for each in fields(self) if not each.name.startswith("_")}


def class_scores(letters: str, confusion: NDArray, class_sov: NDArray) -> dict[str, ClassScores]:
    total = int(confusion.sum())
    scores = {}
    for state, letter in enumerate(letters):
        right = int(confusion[state, state])
        observed, predicted = int(confusion[state].sum()), int(confusion[:, state].sum())
        spread = math.sqrt(observed * predicted * (total - observed) * (total - predicted))
        scores[letter] = ClassScores(
            observed,
            predicted,
            recall=_ratio(100 * right, observed),
            precision=_ratio(100 * right, predicted),
            f1=_ratio(200 * right, observed + predicted),
            mcc=_ratio(total * right - observed * predicted, spread),
            sov=_ratio(*class_sov[:, state]),
        )
    return scores


def confusion_table(letters: str, confusion: NDArray[np.int64]) -> dict[str, dict[str, int]]:
    rows = (dict(zip(letters, row, strict=True)) for row in confusion.tolist())
    return dict(zip(letters, rows, strict=True))


def _ratio(numerator: float, denominator: float) -> float | None:
    return float(numerator / denominator) if denominator else None
