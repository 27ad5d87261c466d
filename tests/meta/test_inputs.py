"""Weights, missing values, text, pipelines and limits."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ssp import InputError, meta
from tests.meta.test_estimators import NAMES, quick


@pytest.mark.parametrize("name", NAMES)
def test_heavy_rows_outvote_the_many_and_weightless_ones_are_left_out(name):
    rng = np.random.default_rng(0)
    X, heavy = rng.uniform(-1, 1, (240, 1)), np.arange(240) % 3 == 0
    estimator = quick(name, steps=30)
    truth = X[:, 0] > 0 if is_classifier(estimator) else X[:, 0]
    y = np.where(heavy, truth, ~truth if is_classifier(estimator) else -truth)
    assert estimator.fit(X, y, sample_weight=np.where(heavy, 200, 1)).score(X, truth) > 0.8
    without = quick(name).fit(X[heavy], y[heavy]).predict(X)
    np.testing.assert_array_equal(quick(name).fit(X, y, sample_weight=heavy).predict(X), without)


@pytest.mark.parametrize(
    ("kind", "attribute"), [(meta.CrossValidationRegressor, "estimated_error_"), (meta.BaggingRegressor, "oob_error_")]
)
def test_estimates_are_weighted(kind, attribute):
    y, weights = np.tile([0.0, 1.0], 1000), np.tile([9, 1], 1000)
    member = make_pipeline(StandardScaler(), DummyRegressor())
    model = kind(member, random_state=0).fit(np.zeros((2000, 1)), y, sample_weight=weights)
    assert model.predict([[0]])[0] == pytest.approx(0.1, abs=0.01)
    assert getattr(model, attribute) == pytest.approx(0.1 * 0.9 / 2, abs=0.005)


def test_groups_and_folds_stay_with_their_rows():
    groups, weights = np.arange(30) // 3, np.arange(30) % 3
    model = meta.CrossValidationRegressor(DummyRegressor(), n_estimators=5)
    folds = model.fit(np.zeros((30, 1)), groups, groups=groups, sample_weight=weights).folds_
    assert set(folds[::3]) == {-1}
    assert folds[1::3].tolist() == folds[2::3].tolist()


def test_bad_weights_are_named():
    X, y = np.arange(20.0)[:, None], np.arange(20.0)
    with pytest.raises(InputError, match="KNeighborsRegressor takes no sample_weight"):
        meta.BaggingRegressor(KNeighborsRegressor()).fit(X, y, sample_weight=y)
    with pytest.raises(InputError, match="must not be negative"):
        meta.XuMERegressor().fit(X, y, sample_weight=y - 1)


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith(("DynCo", "XuME", "Recommended"))])
def test_a_member_that_takes_nan_and_text_gets_them(name):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"kind": rng.choice(["a", "b"], 120), "size": rng.choice([1, np.nan], 120), "new": True})
    table.index = table.index[::-1]
    y = ((table["kind"] == "a") & table["size"].isna()).to_numpy(int)
    tree = DecisionTreeClassifier() if name.endswith("Classifier") else DecisionTreeRegressor()
    for inputs, column in ((table, "kind"), (table.to_numpy().tolist(), 0)):
        member = make_pipeline(make_column_transformer((OneHotEncoder(), [column]), remainder="passthrough"), tree)
        model = getattr(meta, name.replace("Stacking", "Bagging"))(member, random_state=0)
        model = getattr(meta, name)(model, random_state=0) if name.startswith("Stacking") else model
        unlabelled = {"X_unlabelled": inputs[:30]} if name.startswith("Cross") else {}
        assert model.fit(inputs, y, **unlabelled).score(inputs, y) > 0.99


@pytest.mark.parametrize("member", [None, meta.Network(), LinearRegression()])
def test_other_members_still_refuse_nan(member):
    with pytest.raises(ValueError, match="NaN"):
        meta.BaggingRegressor(member).fit([[0], [np.nan]] * 10, np.arange(20))


def test_a_pipeline_must_transform_the_unlabelled_inputs():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    ensemble = meta.CrossValidationRegressor(LinearRegression(), random_state=0)
    alone = ensemble.fit(X[:300], y[:300], X[300:]).estimated_error_
    steps = [("scale", StandardScaler()), ("cv", ensemble)]
    with pytest.raises(InputError, match=r"impossible.*transform_input"):
        Pipeline(steps).fit(X[:300], y[:300], cv__X_unlabelled=X[300:])
    with sklearn.config_context(enable_metadata_routing=True):
        ensemble.set_fit_request(X_unlabelled=True)
        Pipeline(steps, transform_input=["X_unlabelled"]).fit(X[:300], y[:300], X_unlabelled=X[300:])
    assert ensemble.estimated_error_ == pytest.approx(alone)


def test_an_estimate_below_zero_by_chance_is_made_without_the_unlabelled_inputs():
    fallen_back = 0
    for seed in range(30):
        X, y = meta.TARGET_FUNCTIONS["sinc"].sample(230, seed)
        model = meta.CrossValidationRegressor(DecisionTreeRegressor(), random_state=seed)
        without = model.fit(X[:30], y[:30]).estimated_error_
        assert model.fit(X[:30], y[:30], X[30:]).estimated_error_ > 0
        fallen_back += model.estimated_error_ == pytest.approx(without)
    assert 0 < fallen_back < 5


def test_limits():
    with pytest.raises(InputError, match="1,001 classes, past the limit of 1,000"):
        meta.LOPClassifier().fit(np.zeros((4004, 1)), np.arange(4004) // 4)
    with pytest.raises(InputError, match="at most 4,096 features"):
        meta.XuMERegressor().fit(np.zeros((5, 4096)), np.arange(5))
