import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

from ssp import InputError, meta

X = np.linspace(-1, 1, 30)[:, None]
TRUTH = 4 * X[:, 0] ** 3 - 2 * X[:, 0]


def test_least_squares_follows_the_lecture():
    polynomial = make_pipeline(PolynomialFeatures(), LinearRegression())
    degrees = np.array([1, 3, 9])
    curve = meta.decompose(
        polynomial, X, TRUTH, X, TRUTH, param_name="polynomialfeatures__degree", param_range=degrees,
        noise=lambda y, rng: rng.normal(y, 0.5), n_repeats=100, random_state=0,
    )  # fmt: skip

    # The deviance is half the squared error.
    noise, share = 0.5**2 / 2, (degrees + 1) / len(X)
    fits = [np.polyval(np.polyfit(X[:, 0], TRUTH, degree), X[:, 0]) for degree in degrees]
    bias = np.mean((np.array(fits) - TRUTH) ** 2, axis=1) / 2
    assert curve.variance == pytest.approx(noise * share, rel=0.2)
    assert curve.bias == pytest.approx(bias, abs=0.015)
    assert curve.training_error == pytest.approx(bias + noise * (1 - share), rel=0.1)
    assert curve.test_error == pytest.approx(bias + noise * (1 + share), rel=0.1)
    assert curve.best_param == 3

    ax = curve.plot(Figure().subplots())
    assert {line.get_label(): line for line in ax.lines}["variance"].get_ydata() == pytest.approx(curve.variance)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "3", "9"]


@pytest.mark.parametrize("method", ["heskes", "friedman", "zhu", "breiman", "kohavi_wolpert", "james_hastie"])
def test_nearest_neighbour_has_no_training_error_and_the_linear_rule_little_variance(method):
    X, y = make_blobs(400, centers=[[0, 0], [3, 0]], random_state=0)
    y = np.array(["left", "right"])[y]
    supple, stiff = (
        meta.decompose(rule, X[:200], y[:200], X[200:], y[200:], method=method, n_repeats=8, random_state=0)
        for rule in (KNeighborsClassifier(1), LinearDiscriminantAnalysis())
    )
    assert supple.training_error < 1e-4 < stiff.training_error
    assert supple.test_error > stiff.test_error
    if method != "james_hastie":  # whose variance effect has either sign
        assert supple.variance > stiff.variance


def test_classifier_without_probabilities():
    X, y = make_blobs(60, centers=[[0, 0], [20, 0]], random_state=0)
    assert meta.decompose(RidgeClassifier(), X, y, X, 1 - y, method="breiman", n_repeats=2).bias == 1


@pytest.mark.parametrize("method", ["poisson", "absolute"])
def test_regression_methods_cope_with_a_tree_that_predicts_zero(method):
    counts = np.round(TRUTH.clip(min=0))
    curve = meta.decompose(DecisionTreeRegressor(), X, counts, X, counts, method=method, n_repeats=5, random_state=0)
    assert curve.training_error < 1e-5 < curve.test_error < np.inf


def test_half_a_scan_is_refused():
    with pytest.raises(InputError, match="go together"):
        meta.decompose(LinearRegression(), X, TRUTH, X, TRUTH, param_name="fit_intercept")
