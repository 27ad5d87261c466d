"""What every estimator promises."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import is_classifier
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from ssp import InputError, meta

NAMES = [name for name in meta.__all__ if name.endswith(("Regressor", "Classifier"))]


def quick(name, steps=12):
    """The estimator with few members and few steps."""
    estimator = getattr(meta, name)(random_state=0)
    network = meta.Network(hidden=6, max_steps=steps, learning_rate=0.6)
    settings = {
        "estimator": network,
        "network": network,
        "n_estimators": 2,
        "n_experts": 2,
        "gammas": [0.01, 1],
    }
    if name.startswith("Stacking"):
        settings["ensemble"] = quick(name.replace("Stacking", "CrossValidation"), steps)
    return estimator.set_params(**{key: value for key, value in settings.items() if key in estimator.get_params()})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", NAMES)
def test_scikit_learn_conventions(name):
    reason = "rows are drawn and held out whole, so copies of a row can be parted where a weighted row cannot"
    check_estimator(quick(name), expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason})


@pytest.mark.parametrize("name", NAMES)
def test_defaults_work_on_50_unscaled_rows(name):
    estimator, rng = getattr(meta, name)(random_state=0), np.random.default_rng(0)
    if is_classifier(estimator):
        X, y = load_wine(return_X_y=True)
        y = np.where(y == 0, "first", "other")
    else:
        X = rng.normal([1e6, 0, 5], [1e3, 1e-4, 0], size=(200, 3))
        y = 1e9 + X @ [1e2, 1e9, 0] + rng.normal(0, 1e4, 200)
    train, test = np.split(rng.permutation(len(X)), [50])
    assert estimator.fit(X[train], y[train]).score(X[test], y[test]) > 0.88


def test_grid_search_reaches_the_network():
    X, y = meta.TARGET_FUNCTIONS["sinc"].sample(100, 0)
    search = GridSearchCV(quick("BaggingRegressor"), {"estimator__max_steps": [1, 100]}, cv=2).fit(X, y)
    assert search.best_params_ == {"estimator__max_steps": 100}


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (
            meta.SimpleRegressor(error="gamma"),
            r"targets of Gamma\(\) must lie in \(0, inf\); found 0 at index",
        ),
        (meta.SimpleRegressor(combination="vote"), "combination must be one of 'pool', 'linear', 'median'"),
        (meta.SimpleRegressor(weighting="balancing", validation_fraction=0), "needs held-out rows"),
        (meta.SimpleRegressor(meta.Network(activation="step")), "activation must be one of"),
        (meta.SimpleRegressor(meta.Network(hidden=0)), "hidden == 0, must be >= 1"),
        (meta.SimpleRegressor(meta.Network(device="gpu")), "device must be one of 'cpu', 'cuda'"),
        (meta.CrossValidationRegressor(), "needs at least as many rows; got 6"),
        (meta.DynCoRegressor(gamma=-1), "gamma == -1"),
        (meta.ThreeWayBoostingClassifier(), "y has 3 classes"),
    ],
)
def test_bad_settings_are_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(np.arange(6)[:, None], [0, 1, 2, 0, 1, 2])


def test_one_class_is_refused():
    with pytest.raises(InputError, match="only one class, a"):
        meta.LOPClassifier().fit([[0], [1]], ["a", "a"])


def test_package_loads_nothing_heavy_and_names_a_missing_extra():
    script = """
import sys
import ssp.meta.folds, ssp.meta.opinion_pool
assert not {"torch", "scipy", "sklearn"} & set(sys.modules)
sys.modules["sklearn"] = None
ssp.meta.DynCoRegressor
"""
    message = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert message.endswith("pip install '.[meta]'\n")
