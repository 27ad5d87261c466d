import numpy as np
import pytest
from sklearn import ensemble
from sklearn.datasets import make_friedman1
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ssp import meta
from ssp.meta.boosting import adaboost_step


def test_worked_round_of_adaboost():
    step = adaboost_step(np.full(4, 0.25), np.array([0, 0.1, 0.2, 1]) ** 2)
    assert (step.mean_loss, step.confidence) == pytest.approx((0.2625, 2.8095), abs=1e-4)
    assert step.probabilities == pytest.approx([0.1706, 0.1724, 0.1778, 0.4793], abs=1e-4)


@pytest.mark.parametrize("loss", ["linear", "square", "exponential"])
def test_adaboost_agrees_with_scikit_learn(loss):
    X, y = make_friedman1(300, noise=1, random_state=0)
    ours = meta.AdaBoostRegressor(LinearRegression(), n_estimators=12, loss=loss, random_state=0).fit(X, y)
    theirs = ensemble.AdaBoostRegressor(LinearRegression(), n_estimators=12, loss=loss, random_state=0).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))


def test_a_hopeless_or_perfect_first_member_decides_alone():
    X = np.arange(20)[:, None]
    assert len(meta.AdaBoostRegressor(DummyRegressor(strategy="constant", constant=99)).fit(X, X[:, 0]).weights_) == 1
    assert len(meta.AdaBoostRegressor(DummyRegressor()).fit(X, np.ones(20)).weights_) == 1
    assert len(meta.ThreeWayBoostingClassifier(KNeighborsClassifier(1)).fit(X, X[:, 0] % 2).weights_) == 1


def test_arcing_beats_bagging_with_weak_members():
    X = np.random.default_rng(0).normal(size=(300, 5))
    y = X.sum(axis=1) > 0
    settings = {"estimator": DecisionTreeClassifier(max_depth=1), "n_estimators": 25, "random_state": 0}
    arcing, bagging = (
        method(**settings).fit(X, y).score(X, y) for method in (meta.ArcingClassifier, meta.BaggingClassifier)
    )
    assert arcing > bagging + 0.05

    X, y = make_friedman1(300, random_state=0)
    settings["estimator"] = DecisionTreeRegressor(max_depth=2)
    arcing, bagging = (
        method(**settings).fit(X, y).score(X, y) for method in (meta.ArcingRegressor, meta.BaggingRegressor)
    )
    assert arcing > bagging


def test_three_stumps_learn_a_majority_that_one_cannot():
    X = np.random.default_rng(0).integers(2, size=(800, 3))
    y = X.sum(axis=1) >= 2
    stump = DecisionTreeClassifier(max_depth=1)
    assert stump.fit(X, y).score(X, y) < 0.8
    assert meta.ThreeWayBoostingClassifier(stump, random_state=0).fit(X, y).score(X, y) == 1
