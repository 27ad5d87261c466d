"""Trains an ensemble's members, each on its own rows: batched networks, or copies of any estimator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter
from torch import Tensor

from ssp.core.errors import InputError
from ssp.meta.base import Inputs, Problem, draw_seed, in_passes
from ssp.meta.checks import Floats
from ssp.meta.descent import TrainingSet, descend
from ssp.meta.deviances import Deviance
from ssp.meta.networks import Layers, Network, Scaling


class Members(Protocol):
    def predict(self, inputs: Inputs) -> Floats:
        """Shape (members, rows, outputs or classes), inside the error's domain."""


class Criterion(NamedTuple):
    """What early stopping minimises: a function of the members' predictions on some inputs, end to end."""

    inputs: list[Inputs]
    error: Callable[[Floats], float]


def fit_members(
    template: BaseEstimator | None,
    problem: Problem,
    counts: np.ndarray,
    criterion: Criterion | None,
    rng: np.random.RandomState,
) -> Members:
    """``counts[i, n]`` is how often member ``i`` sees row ``n``. Only networks can use the criterion."""
    template = Network() if template is None else template
    if isinstance(template, Network):
        return _fit_networks(template, problem, counts, criterion, rng)
    rows = np.arange(len(problem))
    estimators = [_fit_estimator(template, problem.subset(rows.repeat(count)), rng) for count in counts]
    classes = None if problem.labels is None else np.arange(problem.targets.shape[1])
    return EstimatorMembers(estimators, problem.deviance, problem.margin, classes)


@dataclass(frozen=True)
class NetworkMembers:
    layers: Layers
    weights: Tensor
    scaling: Scaling

    def predict(self, inputs: Floats) -> Floats:
        return in_passes(self._run, inputs, axis=1)

    def _run(self, inputs: Floats) -> Floats:
        # In double precision, a row's result does not depend on the rows that come with it.
        outputs = self.layers(self.weights.double(), self.scaling.standardise(inputs))
        return self.scaling.predictions(outputs).numpy()


def _fit_networks(
    settings: Network,
    problem: Problem,
    counts: np.ndarray,
    criterion: Criterion | None,
    rng: np.random.RandomState,
) -> NetworkMembers:
    data = TrainingSet(problem, settings)
    layers = settings.layers(problem)
    # All members share each batch, and weigh its rows by their counts and weights.
    counts_by_row = torch.tensor(counts.T, dtype=torch.float32, device=data.device).contiguous() * data.weights[:, None]

    def loss(weights: list[Tensor], rows: Tensor) -> Tensor:
        predictions = data.scaling.predictions(layers(weights[0], data.inputs[rows]))
        return (data.relative_errors(rows, predictions) * counts_by_row[rows].T).mean()

    held_out_error = None
    if criterion:
        watched = data.standardise(np.concatenate(criterion.inputs))

        def held_out_error(weights: list[Tensor]) -> float:
            passes = [layers(weights[0], part) for part in watched.split(1024)]  # each stays in the cache
            return criterion.error(data.scaling.predictions(torch.cat(passes, dim=1)).cpu().numpy())

    rows = np.flatnonzero(counts.any(axis=0))
    (weights,) = descend([(layers, len(counts))], loss, held_out_error, data, rows, rng)
    return NetworkMembers(layers, weights, data.scaling)


@dataclass(frozen=True)
class EstimatorMembers:
    estimators: list[BaseEstimator]
    deviance: Deviance
    margin: float
    classes: np.ndarray | None  # None for regression

    def predict(self, inputs: Inputs) -> Floats:
        predictions = [
            estimator.predict(inputs).reshape(len(inputs), -1)
            if self.classes is None
            else class_probabilities(estimator, inputs, self.classes)
            for estimator in self.estimators
        ]
        return self.deviance.move_inside(np.array(predictions, dtype=float), self.margin)


def class_probabilities(classifier: BaseEstimator, X: ArrayLike, classes: np.ndarray) -> Floats:
    """A column for each class, even those that the classifier never saw. One-hot if it only gives labels."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X) @ (classifier.classes_[:, None] == classes)
    return (classifier.predict(X)[:, None] == classes).astype(float)


def seeded_clone(template: BaseEstimator, rng: np.random.RandomState) -> BaseEstimator:
    seeds = sorted(name for name in template.get_params() if name.split("__")[-1] == "random_state")
    return clone(template).set_params(**{name: draw_seed(rng) for name in seeds})


def _fit_estimator(template: BaseEstimator, sample: Problem, rng: np.random.RandomState) -> BaseEstimator:
    if sample.labels is None:
        return seeded_clone(template, rng).fit(sample.inputs, sample.y, **_weight_argument(template, sample))
    # Many classifiers refuse a sample of one class.
    classifier = seeded_clone(template, rng) if np.ptp(sample.labels) else DummyClassifier()
    return classifier.fit(sample.inputs, sample.labels, **_weight_argument(classifier, sample))


def _weight_argument(estimator: BaseEstimator, sample: Problem) -> dict[str, Floats]:
    """A pipeline's last step gets the weights, unless scikit-learn routes them itself."""
    if sample.sample_weight is None:
        return {}
    if isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        step, last = estimator.steps[-1]
        return {f"{step}__{name}": weights for name, weights in _weight_argument(last, sample).items()}
    if not (isinstance(estimator, Pipeline) or has_fit_parameter(estimator, "sample_weight")):
        raise InputError(f"{type(estimator).__name__} takes no sample_weight, so it cannot be a member with one")
    return {"sample_weight": sample.weights}
