"""DynCo: experts, and coefficient networks that weigh them row by row, trained together (§7.2.2)."""

from collections.abc import Sequence
from dataclasses import field
from numbers import Integral, Real

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from torch import Tensor

from ssp.core.errors import InputError
from ssp.meta.base import Classifier, Estimator, Problem, Regressor, in_passes
from ssp.meta.checks import Floats
from ssp.meta.descent import TrainingSet, descend
from ssp.meta.deviances import Deviance
from ssp.meta.held_out import sample_rows
from ssp.meta.networks import Layers, Network


def dynco_loss(
    expert_errors: Tensor, pooled_error: Tensor, coefficients: Tensor, gamma: float, ambiguity_factor: float
) -> Tensor:
    """The loss of each row, from (7.7), (7.8) and (9.1). Experts lie along the first axis."""
    competition = (coefficients * expert_errors).sum(0)
    unevenness = (coefficients - 1 / len(coefficients)).square().sum(0)
    return torch.lerp(competition, pooled_error, ambiguity_factor) + gamma / 2 * unevenness


class _DynCo(Estimator):
    network: Network | None = field(default=None, kw_only=False)
    n_experts: int = 5
    gate_hidden: int | Sequence[int] = 8
    gamma: float = 0.01
    ambiguity_factor: float = 1.0
    validation_fraction: float = 0.2

    def predict_members(self, X: ArrayLike) -> Floats:
        """The experts' predictions, of shape (experts, rows, outputs or classes)."""
        return in_passes(lambda inputs: self._run_fitted(inputs)[0], self._inputs(X), axis=1)

    def predict_coefficients(self, X: ArrayLike) -> Floats:
        """Each expert's share in each row, of shape (experts, rows)."""
        return in_passes(lambda inputs: self._run_fitted(inputs)[1], self._inputs(X), axis=1)

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        check_scalar(self.n_experts, "n_experts", Integral, min_val=1)
        check_scalar(self.gamma, "gamma", Real, min_val=0)
        check_scalar(self.ambiguity_factor, "ambiguity_factor", Real, min_val=0)
        settings = Network() if self.network is None else self.network
        if not isinstance(settings, Network):
            raise InputError(f"DynCo trains its experts by gradient, so network must be a Network; got {settings!r}")

        data = TrainingSet(problem, settings)
        deviance = problem.deviance
        self._scaling = data.scaling
        self._experts = settings.layers(problem)
        self._gates = Layers(problem.inputs.shape[1], self.gate_hidden, 1, settings.activation)
        held_out = problem.hold_out(self.validation_fraction, rng)
        watched = torch.tensor(sample_rows(np.flatnonzero(held_out), rng), device=data.device)

        def loss(weights: list[Tensor], rows: Tensor) -> Tensor:
            predictions, coefficients = self._run(weights, data.inputs[rows])
            errors = data.relative_errors(
                rows, torch.cat([predictions, deviance.pool(predictions, coefficients)[None]])
            )
            losses = dynco_loss(errors[:-1], errors[-1], coefficients, self.gamma, self.ambiguity_factor)
            return (losses * data.weights[rows]).mean()

        def validation_errors(weights: list[Tensor]) -> Tensor:
            pooled = deviance.pool(*self._run([group.to(data.device) for group in weights], data.inputs[watched]))
            return (
                deviance.per_row(data.targets[watched], pooled) * data.weights[watched] / data.weights[watched].mean()
            )

        self.weights_ = descend(
            [(self._experts, self.n_experts), (self._gates, self.n_experts)],
            loss,
            (lambda weights: validation_errors(weights).mean().item()) if len(watched) else None,
            data,
            np.flatnonzero(~held_out),
            rng,
        )
        self.validation_errors_ = validation_errors(self.weights_).cpu().numpy()

    def _run(self, weights: list[Tensor], standardised: Tensor) -> tuple[Tensor, Tensor]:
        """The experts' predictions and coefficients (7.6)."""
        predictions = self._scaling.predictions(self._experts(weights[0], standardised))
        return predictions, self._gates(weights[1], standardised).squeeze(2).softmax(0, torch.float64)

    def _run_fitted(self, inputs: Floats) -> tuple[Floats, Floats]:
        weights = [group.double() for group in self.weights_]
        predictions, coefficients = self._run(weights, self._scaling.standardise(inputs))
        return predictions.numpy(), coefficients.numpy()

    def _predict(self, inputs: Floats) -> Floats:
        return self._scaling.deviance.pool(*self._run_fitted(inputs))


class DynCoRegressor(Regressor, _DynCo):
    """A mixture of network experts, combined by the error's own pool with dynamic coefficients.

    Parameters
    ----------
    network : the experts' shape, and the training of experts and coefficient networks alike.
    n_experts : the number of experts, and of coefficient networks.
    gate_hidden : the hidden layers of each coefficient network.
    gamma : the penalty on uneven coefficients: 0 is a pure mixture, and a large value an ensemble (§7.3.1).
        Unlike in the dissertation it has no units: it is weighed against the error as a share of the best
        constant's.
    ambiguity_factor : 1 makes the experts cooperate, and 0 makes them compete (9.1).
    error : a name in `ERRORS`, or a `Deviance`.
    validation_fraction : the share of rows held out for stopping. With 0, training takes all its steps.

    Attributes
    ----------
    validation_errors_ : the error of each held-out row, times its weight as a share of their mean weight.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.DynCoRegressor(ssp.meta.Network(max_steps=30), random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    error: str | Deviance = "normal"


class DynCoClassifier(Classifier, _DynCo):
    """As `DynCoRegressor`. By default the experts' probabilities meet in a logarithmic opinion pool.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.DynCoClassifier(ssp.meta.Network(max_steps=30), random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-0.5], [0.5]])
    array([False,  True])
    """
