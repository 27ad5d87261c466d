"""Runs the decompositions for any scikit-learn estimator, and draws the lecture's model-selection curve."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import _safe_indexing, check_consistent_length, check_random_state, check_scalar

from ssp.core.errors import InputError, import_extra
from ssp.meta.base import Seed
from ssp.meta.checks import Floats, choose
from ssp.meta.combination import vote_shares
from ssp.meta.decompositions import (
    Decomposition,
    bias_variance,
    breiman,
    friedman,
    heskes,
    james_hastie,
    kohavi_wolpert,
    zhu,
)
from ssp.meta.deviances import Deviance, as_deviance
from ssp.meta.members import class_probabilities, seeded_clone

Method = Callable[[Floats, Floats], Decomposition]  # from predictions and draws of the targets
_MARGIN = 1e-6  # what a prediction of zero counts as, where the error of zero is infinite


@dataclass(frozen=True)
class DecompositionCurve:
    """Means over retrainings and inputs, with one entry for each value in ``param_range``."""

    param_name: str | None
    param_range: list[Any]
    training_error: Floats
    noise: Floats
    bias: Floats
    variance: Floats

    @property
    def test_error(self) -> Floats:
        return self.noise + self.bias + self.variance

    @property
    def best_param(self) -> Any:
        """The value with the lowest test error."""
        return self.param_range[self.test_error.argmin()]

    def plot(self, ax: Any = None) -> Any:
        """Draw on matplotlib axes, new ones by default, and return them."""
        if ax is None:
            _, ax = import_extra("matplotlib.pyplot", "plot").subplots()
        positions = np.arange(len(self.param_range))
        for term in ("test_error", "training_error", "bias", "variance", "noise"):
            style = "o-" if term.endswith("error") else ".--"
            ax.plot(positions, getattr(self, term), style, label=term.replace("_", " "))
        ax.axvline(self.test_error.argmin(), color="grey", linewidth=0.5)
        ax.set_xticks(
            positions,
            [f"{value:.3g}" if isinstance(value, float) else str(value) for value in self.param_range],
        )
        ax.set(xlabel=self.param_name, ylabel="error")
        ax.legend()
        return ax


def decompose(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    X_test: ArrayLike,
    y_test: ArrayLike,
    *,
    method: str | Deviance | None = None,
    param_name: str | None = None,
    param_range: Iterable[Any] | None = None,
    noise: Callable[[np.ndarray, np.random.RandomState], np.ndarray] | None = None,
    n_repeats: int = 30,
    random_state: Seed = None,
) -> DecompositionCurve:
    """Refit an estimator on many training sets, and split its test error into noise, bias and variance.

    Parameters
    ----------
    method : for a regressor, a deviance (by default "normal") or "absolute". For a classifier, "heskes"
        (the default), "friedman", "zhu", or on the 0-1 error "breiman", "kohavi_wolpert" or "james_hastie".
        "absolute" and "james_hastie" give the effects of bias and variance.
    param_name, param_range : a parameter that sets the complexity, and the values to try.
    noise : draws noisy targets from true ones. If given, ``y`` and ``y_test`` are the truth and each repeat
        has fresh noise. If not, each repeat resamples the rows, and the data's own noise counts as bias.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> X, y = ssp.meta.TARGET_FUNCTIONS["sinc"].sample(100, random_state=0)
    >>> scan = {"param_name": "max_depth", "param_range": [1, 4], "n_repeats": 5, "random_state": 0}
    >>> decompose(DecisionTreeRegressor(), X[:50], y[:50], X[50:], y[50:], **scan).best_param
    4
    """
    check_scalar(n_repeats, "n_repeats", Integral, min_val=2)
    check_consistent_length(X, y)
    check_consistent_length(X_test, y_test)
    if (param_name is None) != (param_range is None):
        raise InputError("param_name and param_range go together: give both or neither")
    rng = check_random_state(random_state)
    y, y_test = np.asarray(y), np.asarray(y_test)

    if noise is None:
        samples = [(rows, y[rows]) for rows in rng.randint(len(y), size=(n_repeats, len(y)))]
        draws = y_test[None]
    else:
        samples = [(np.arange(len(y)), noise(y, rng)) for _ in range(n_repeats)]
        draws = np.array([noise(y_test, rng) for _ in range(n_repeats)])

    if is_classifier(estimator):
        classes = np.unique(np.concatenate([y, draws.ravel(), *(targets for _, targets in samples)]))
        task: _Regression | _Classification = _Classification(method, classes)
    else:
        task = _Regression(method)

    values = [None] if param_range is None else list(param_range)
    if not values:
        raise InputError("param_range is empty")
    terms = []
    for value in values:
        predictions, training_errors = [], []
        for rows, targets in samples:
            inputs = _safe_indexing(X, rows)
            model = seeded_clone(estimator, rng).set_params(**{param_name: value} if param_name else {})
            model.fit(inputs, targets)
            predictions.append(task.predict(model, X_test))
            training_errors.append(task.decompose(task.predict(model, inputs)[None], targets[None]).error.mean())
        terms.append([np.mean(training_errors), *map(np.mean, task.decompose(np.array(predictions), draws))])
    return DecompositionCurve(param_name, values, *np.transpose(terms))


class _Regression:
    def __init__(self, method: str | Deviance | None) -> None:
        self.deviance = None if method == "absolute" else as_deviance(method or "normal")

    def predict(self, model: BaseEstimator, X: ArrayLike) -> Floats:
        return model.predict(X)

    def decompose(self, predictions: Floats, draws: np.ndarray) -> Decomposition:
        predictions = predictions.reshape(-1, *draws.shape[1:])
        if self.deviance is None:
            return Decomposition(*james_hastie(predictions, draws, "absolute")[:3])
        margin = _MARGIN * (np.abs(draws).mean() or 1)
        return bias_variance(self.deviance.move_inside(predictions, margin), draws, self.deviance)


_CLASS_METHODS: dict[str, Method] = {
    "heskes": heskes,
    "friedman": friedman,
    "zhu": zhu,
    "breiman": lambda f, t: breiman(vote_shares(f), t.mean(axis=0)),
    "kohavi_wolpert": lambda f, t: kohavi_wolpert(vote_shares(f), t.mean(axis=0)),
    "james_hastie": lambda f, t: Decomposition(*james_hastie(f.argmax(-1), t.argmax(-1), "zero_one")[:3]),
}


class _Classification:
    def __init__(self, method: str | Deviance | None, classes: np.ndarray) -> None:
        self.method = choose("method", method or "heskes", _CLASS_METHODS)
        self.classes = classes

    def predict(self, model: BaseEstimator, X: ArrayLike) -> Floats:
        return as_deviance("kl").move_inside(class_probabilities(model, X, self.classes), _MARGIN)

    def decompose(self, predictions: Floats, draws: np.ndarray) -> Decomposition:
        return self.method(predictions, (draws[..., None] == self.classes).astype(float))
