import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

from ssp import meta
from ssp.meta.ensembles import resample

BRIEF = meta.Network(max_steps=100)


def noisy(n_rows, seed):
    X, y = meta.TARGET_FUNCTIONS["multi"].sample(n_rows, seed)
    return X, meta.add_noise(y, sd=0.05, random_state=seed)


def test_bootstrap_counts_follow_table_h_1():
    shares = np.bincount(resample(100_000, np.random.RandomState(0)))[:4] / 100_000
    assert shares == pytest.approx([0.3679, 0.3679, 0.1839, 0.0613], abs=0.005)


def test_members_errors_are_scikit_learns_cross_validation_scores():
    X, y = noisy(100, 0)
    model = meta.CrossValidationRegressor(LinearRegression(), random_state=0).fit(X, y)
    scores = cross_val_score(
        LinearRegression(), X, y, cv=PredefinedSplit(model.folds_), scoring="neg_mean_squared_error"
    )
    assert model.member_errors_ == pytest.approx(-scores / 2)


@pytest.mark.parametrize("member", [None, DecisionTreeRegressor()], ids=["network", "tree"])
def test_estimated_error_is_near_the_test_error(member):
    (X, y), (X_test, y_test), (unlabelled, _) = noisy(10_000, 0), noisy(10_000, 1), noisy(10_000, 2)
    model = meta.CrossValidationRegressor(member, random_state=0).fit(X, y, X_unlabelled=unlabelled)

    assert model.ambiguity_ == pytest.approx(model.predict_ambiguity(unlabelled).mean())
    assert model.estimated_error_ == pytest.approx(model.member_errors_.mean() - model.ambiguity_)
    assert model.estimated_error_ == pytest.approx(np.mean((model.predict(X_test) - y_test) ** 2) / 2, rel=0.08)


def test_groups_keep_copies_from_flattering_the_estimate():
    X, y = (part.repeat(4, axis=0) for part in noisy(50, 0))
    model = meta.CrossValidationRegressor(KNeighborsRegressor(1), random_state=0)
    flattered = model.fit(X, y).member_errors_.mean()
    assert model.fit(X, y, groups=np.arange(200) // 4).member_errors_.mean() > 10 * flattered


def test_out_of_bag_error_uses_only_the_members_that_missed_a_row():
    X, y = noisy(80, 0)
    model = meta.BaggingRegressor(KNeighborsRegressor(1), n_estimators=4, random_state=0).fit(X, y)
    predictions = model.predict_members(X)[..., 0]
    missed = np.ma.array(predictions, mask=predictions == y)  # a neighbour recalls the rows it saw
    assert model.oob_error_ == pytest.approx(np.mean((missed.mean(axis=0) - y) ** 2) / 2)


def test_networks_never_learn_their_own_fold():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 20)), rng.normal(size=60)
    model = meta.CrossValidationRegressor(BRIEF, random_state=0).fit(X, y)
    errors = (model.predict_members(X)[..., 0] - y) ** 2
    own_fold = model.folds_ == np.arange(7)[:, None]
    assert errors[own_fold].mean() > errors[~own_fold].mean()
    assert errors[own_fold].mean() > 0.9 * y.var()


@pytest.mark.parametrize("method", [meta.CrossValidationRegressor, meta.DynCoRegressor])
@pytest.mark.parametrize("error", [name for name in meta.ERRORS if not name.startswith("kl")])
def test_every_error_trains(method, error):
    X, y = meta.TARGET_FUNCTIONS["friedman2"].sample(200, 0, scale_to=(0.1, 0.9))
    y *= 1 if error.startswith("binomial") else 1e5
    assert method(BRIEF, error=error, random_state=0).fit(X, y).score(X, y) > 0.9


def test_ensemble_uses_the_errors_own_pool():
    X, y = meta.TARGET_FUNCTIONS["sinc"].sample(60, 0, scale_to=(1, 9))
    model = meta.CrossValidationRegressor(DecisionTreeRegressor(), error="gamma", random_state=0).fit(X, y)
    assert model.predict(X) == pytest.approx(1 / np.mean(1 / model.predict_members(X)[..., 0], axis=0))


def test_outputs_of_very_different_size_are_both_learned():
    X, y = meta.TARGET_FUNCTIONS["friedman2"].sample(300, 0)
    targets = np.column_stack([1e6 * y, 1e-6 * X[:, 0]])
    assert meta.BaggingRegressor(BRIEF, random_state=0).fit(X, targets).score(X, targets) > 0.95


def test_lop_classifier_is_the_tempered_geometric_mean():
    X, y = load_iris(return_X_y=True)
    model = meta.LOPClassifier(BRIEF, inverse_temperature=2, random_state=0).fit(X, y)
    products = model.predict_members(X).prod(axis=0) ** (2 / 7)
    assert model.predict_proba(X) == pytest.approx(products / products.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("member", [LogisticRegression(), LinearSVC()])
@pytest.mark.parametrize("combination", ["linear", "pool", "vote"])
def test_members_may_miss_a_rare_class(member, combination):
    X, y = np.array([[-9.0], *[[0.0]] * 10, *[[9.0]] * 10]), np.array(["a"] + ["b"] * 10 + ["c"] * 10)
    model = meta.BaggingClassifier(member, n_estimators=20, combination=combination, random_state=0).fit(X, y)
    assert model.predict_members(X)[:, 0, 0].min() < 1e-5
    assert model.predict([[0], [9]]).tolist() == ["b", "c"]
    assert np.isfinite(model.oob_error_)


def test_balancing_has_the_lowest_estimate_and_bumping_picks_one():
    X, y = noisy(1000, 0)
    models = {
        weighting: meta.CrossValidationRegressor(DecisionTreeRegressor(), weighting=weighting, random_state=0).fit(
            X, y, X_unlabelled=noisy(500, 1)[0]
        )
        for weighting in ("uniform", "bumping", "ambiguity", "balancing")
    }
    assert models["balancing"].estimated_error_ < min(
        models[name].estimated_error_ for name in ("uniform", "bumping", "ambiguity")
    )
    assert max(models, key=lambda name: models[name].ambiguity_) == "ambiguity"
    assert models["bumping"].estimated_error_ == pytest.approx(models["uniform"].member_errors_.min())


def test_stacking_corrects_members_with_the_help_of_the_inputs():
    X = np.random.default_rng(0).normal(size=(300, 3))
    y = X.sum(axis=1)
    stumps = meta.BaggingRegressor(DecisionTreeRegressor(max_depth=1))
    assert meta.StackingRegressor(stumps, random_state=0).fit(X, y).score(X, y) < 0.7
    assert meta.StackingRegressor(stumps, passthrough=True, random_state=0).fit(X, y).score(X, y) > 0.999


@pytest.mark.gpu
@pytest.mark.parametrize("method", [meta.CrossValidationRegressor, meta.DynCoRegressor, meta.LOPClassifier])
def test_training_on_cuda_is_as_good_as_on_the_cpu(method):
    X, y = load_iris(return_X_y=True) if method is meta.LOPClassifier else noisy(1000, 0)
    on_gpu, on_cpu = (
        method(meta.Network(max_steps=300, device=device), random_state=0).fit(X, y).score(X, y)
        for device in ("cuda", "cpu")
    )
    assert on_gpu > 0.8
    assert on_gpu == pytest.approx(on_cpu, abs=0.03)
