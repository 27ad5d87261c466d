import numpy as np
import pytest
import torch
from scipy.special import expit

from ssp import SetupError, meta
from ssp.meta.activation import leaky_tanh
from ssp.meta.networks import Layers

ACTIVATIONS = {
    "silu": lambda x: x * expit(x),
    "tanh": np.tanh,
    "leaky_tanh": lambda x: np.tanh(x) + 0.1 * np.log(np.cosh(x)),
    "sigmoid": expit,
    "relu": lambda x: x.clip(min=0),
}


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_batched_networks_equal_separate_ones(name):
    rng = np.random.default_rng(0)
    inputs, weights = rng.normal(size=(5, 3)), rng.normal(size=(6, 26))
    outputs = Layers(3, 4, 2, name)(torch.tensor(weights), torch.tensor(inputs))
    for output, w in zip(outputs, weights, strict=True):
        hidden = ACTIVATIONS[name](inputs @ w[:12].reshape(4, 3).T + w[12:16])
        assert output.numpy() == pytest.approx(hidden @ w[16:24].reshape(2, 4).T + w[24:])


def test_worked_values_of_the_activation():
    assert leaky_tanh(np.array([1.0, -1.0])) == pytest.approx([0.804972, -0.718216], abs=1e-6)


def test_early_stopping_prevents_overfitting():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2, 100, 10)), rng.normal(size=100)
    stopped, unstopped = (
        meta.SimpleRegressor(meta.Network(max_steps=200), validation_fraction=fraction, random_state=0).fit(X[0], y)
        for fraction in (0.3, 0)
    )
    assert stopped.predict(X[1]).std() < unstopped.predict(X[1]).std() / 2


def test_training_works_where_the_caller_has_switched_gradients_off():
    X, y = meta.TARGET_FUNCTIONS["friedman2"].sample(100, 0)
    with torch.no_grad():
        model = meta.BaggingRegressor(meta.Network(max_steps=60), weighting="balancing", random_state=0).fit(X, y)
    assert model.score(X, y) > 0.9


@pytest.mark.hardware
@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_missing_gpu_is_named():
    with pytest.raises(SetupError, match="no CUDA device"):
        meta.SimpleRegressor(meta.Network(device="cuda")).fit([[0], [1]], [0, 1])
