"""The result of an evaluation."""

import math
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.targets import Target
from ssp.evaluation.bootstrap import Interval
from ssp.evaluation.figures import FIGURES
from ssp.evaluation.tallies import Tally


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


class Evidence(NamedTuple):
    """What scores rest on, chain by chain, for comparing and listing them.

    Attributes
    ----------
    rows, ids, residues, family : (chains,)
        Each scored chain's place in the input, its id, its scored residues, and what it is resampled with.
    chains
        A hash of the sequences and their families.
    labels, targets
        By the name of each track: a hash of the labels that count, and the predicted target.
    """

    tallies: dict[str, Tally]
    rows: list[int]
    ids: list[str]
    residues: list[int]
    family: NDArray[np.intp]
    chains: bytes
    labels: dict[str, bytes]
    targets: dict[str, Target]


@dataclass(frozen=True)
class Scores:
    """How well one model or tool predicts some chains.

    Each figure is an attribute, such as ``q3``, ``auc`` or ``pearson``, and is None where it does not apply.
    They are those of the first target that the predictions and the chains share. ``scores[name]`` gives any target's.

    Attributes
    ----------
    weights, precision
        Of the model that made the predictions, if known.
    alphabet
        The target's name. For secondary structure, the finer of ``ss8`` and ``ss3`` that both sides have.
    chains, residues, families
        How many were scored. A family is the chains that share a cluster or a sequence.
    figures, intervals
        By name, each figure that applies and its 95% bootstrap interval. A single family gives no intervals.
    counts
        For the figures of membrane proteins and segments: how many, and of how many.
    classes, classes8, confusion, confusion8
        By letter. A confusion table is indexed by the observed state and then the predicted one.
    trained_on, homologues
        How many of the chains the model was trained on, and how many have a homologue in the training set;
        None if unknown.
    targets
        The scores of the further targets, by name.

    Examples
    --------
    >>> scores = ssp.evaluate(ssp.load("classic"), ssp.read_dataset("data/labelled.tsv")[:5])
    >>> scores.q3 > scores.baseline, scores.pearson, scores["ss3"].chains
    (True, None, 5)
    """

    model: str
    alphabet: str
    chains: int
    residues: int
    families: int
    figures: dict[str, float]
    _evidence: Evidence = field(repr=False, compare=False)
    weights: str | None = None
    precision: str | None = None
    trained_on: int | None = None
    homologues: int | None = None
    intervals: dict[str, Interval] = field(default_factory=dict, repr=False)
    counts: dict[str, tuple[int, int]] = field(default_factory=dict, repr=False)
    classes: dict[str, ClassScores] = field(default_factory=dict, repr=False)
    classes8: dict[str, ClassScores] | None = field(default=None, repr=False)
    confusion: dict[str, dict[str, int]] = field(default_factory=dict, repr=False)
    confusion8: dict[str, dict[str, int]] | None = field(default=None, repr=False)
    targets: dict[str, Scores] = field(default_factory=dict, repr=False)

    def __getattr__(self, name: str) -> Any:
        if name not in FIGURES:
            raise AttributeError(f"Scores has no figure or attribute {name!r}")
        return self.figures.get(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *FIGURES]

    def __getitem__(self, target: str) -> Scores:
        for scores in self.by_prefix().values():
            if target in scores._evidence.targets:
                return scores
        raise KeyError(target)

    def __contains__(self, target: str) -> bool:
        return any(target in scores._evidence.targets for scores in self.by_prefix().values())

    def by_prefix(self) -> dict[str, Scores]:
        """Each target's scores, under what precedes its figures' names in a flat list, as in ``rsa.pearson``."""
        return {"": self} | {f"{name}.": scores for name, scores in self.targets.items()}

    def described(self, **facts: Any) -> Scores:
        """A copy with these facts about the predictor, which hold for every target."""
        return replace(self, targets={name: replace(each, **facts) for name, each in self.targets.items()}, **facts)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for ``json.dumps``."""
        plain: dict[str, Any] = {}
        for name in (each.name for each in fields(self) if each.name != "_evidence"):
            plain |= dict.fromkeys(FIGURES) | self.figures if name == "figures" else {name: _plain(getattr(self, name))}
        return plain

    def per_chain(self) -> list[dict[str, Any]]:
        """A row for each scored chain, in order, with its ``id``, its ``residues`` and its own figures.

        Every row has the same keys, so ``pandas.DataFrame`` takes the list. An undefined figure is None.

        Examples
        --------
        >>> scores = ssp.evaluate(ssp.load("classic"), ssp.read_dataset("data/labelled.tsv")[:5])
        >>> list(scores.per_chain()[0])[:3]
        ['id', 'residues', 'q3']
        """
        rows: dict[int, dict[str, Any]] = {}
        blank: dict[str, Any] = {"id": None}
        for prefix, scores in self.by_prefix().items():
            evidence = scores._evidence
            columns: dict[str, list[Any]] = {"id": evidence.ids, f"{prefix}residues": evidence.residues}
            for name in scores.figures:
                values = evidence.tallies[name].by_chain().tolist()
                columns[prefix + name] = [None if math.isnan(value) else value for value in values]
            blank |= dict.fromkeys(columns)
            for row, *values in zip(evidence.rows, *columns.values(), strict=True):
                rows.setdefault(row, {}).update(zip(columns, values, strict=True))
        return [blank | rows[row] for row in sorted(rows)]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, Scores):
        return value.as_dict()
    return asdict(value) if isinstance(value, ClassScores) else value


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
