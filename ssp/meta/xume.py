"""XuME: linear experts with Gaussian gates, fitted by EM (§7.2.1).

A Gaussian on the inputs times a linear-Gaussian model of the targets is one Gaussian on both, so the EM
steps are those of a Gaussian mixture, and each expert is a component's conditional mean.
"""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_scalar

from ssp.core.errors import InputError
from ssp.meta.arrays import logsumexp, softmax
from ssp.meta.base import Problem, Regressor
from ssp.meta.checks import Floats, choose
from ssp.meta.held_out import sample_rows
from ssp.meta.opinion_pool import member_mean

MAX_COLUMNS = 4096  # each expert has a covariance matrix of them, which every iteration inverts


@dataclass(frozen=True)
class _Mixture:
    """Gaussians on rows whose columns are the inputs and then the targets."""

    priors: Floats  # (experts,)
    means: Floats  # (experts, columns)
    factors: Floats  # Cholesky factors of the covariances; the leading block is that of the inputs alone

    @classmethod
    def maximise(cls, rows: Floats, responsibilities: Floats, ridge: float) -> _Mixture:
        totals = responsibilities.sum(axis=0) + 1e-10
        shares = (responsibilities / totals).T
        means = shares @ rows
        covariances = [
            ((centred := rows - mean).T * share) @ centred for mean, share in zip(means, shares, strict=True)
        ]
        return cls(totals / totals.sum(), means, np.linalg.cholesky(covariances + ridge * np.eye(rows.shape[1])))

    def log_joint(self, rows: Floats) -> Floats:
        """Log of prior times density, of shape (rows, experts), over as many columns as are given."""
        width = rows.shape[1]
        factors = self.factors[:, :width, :width]
        distances = [
            np.einsum("nc,nc->n", whitened := (rows - mean) @ inverse.T, whitened)
            for mean, inverse in zip(self.means[:, :width], np.linalg.inv(factors), strict=True)
        ]
        constant = np.log(self.priors) - _log_determinant(factors) - width / 2 * np.log(2 * np.pi)
        return constant - np.transpose(distances) / 2

    def experts(self, inputs: Floats) -> Floats:
        """Shape (experts, rows, outputs)."""
        width = inputs.shape[1]
        slopes = (self.factors[:, width:, :width] @ np.linalg.inv(self.factors[:, :width, :width])).mT
        return inputs @ slopes + (self.means[:, None, width:] - self.means[:, None, :width] @ slopes)

    def mean_prediction(self, inputs: Floats) -> Floats:
        return member_mean(self.experts(inputs), softmax(self.log_joint(inputs)).T)

    def peak_prediction(self, inputs: Floats) -> Floats:
        width = inputs.shape[1]
        heights = self.log_joint(inputs) - _log_determinant(self.factors[:, width:, width:])
        return self.experts(inputs)[heights.argmax(axis=1), np.arange(len(inputs))]


def _log_determinant(triangles: Floats) -> Floats:
    return np.log(np.diagonal(triangles, axis1=1, axis2=2)).sum(axis=1)


_PREDICTIONS = {"mean": _Mixture.mean_prediction, "peak": _Mixture.peak_prediction}


class XuMERegressor(Regressor):
    """Xu's mixture of linear experts, started from k-means.

    Parameters
    ----------
    n_experts : by default as many as the rows can support, up to 12.
    prediction : "mean" weighs the experts by their gates. "peak", the dissertation's, takes the expert
        whose density peaks highest (§9.2).
    ridge : added to the diagonal of every covariance, in standardised units.
    max_iter : the most EM iterations.
    patience : the iterations without a lower validation error after which EM stops.
    validation_fraction : the share of rows held out for stopping. With 0, EM runs all its iterations.

    Attributes
    ----------
    log_likelihoods_ : after each iteration, the mean joint log-likelihood of the standardised training rows.
    n_iter_ : the iterations run.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> model = ssp.meta.XuMERegressor(random_state=0).fit(X, 10 * X[:, 0])
    >>> model.predict([[-0.5], [0.5]]).round()
    array([-5.,  5.])
    """

    n_experts: int | None = None
    prediction: str = "mean"
    ridge: float = 1e-3
    max_iter: int = 200
    patience: int = 8
    validation_fraction: float = 0.2

    def predict_coefficients(self, X: ArrayLike) -> Floats:
        """Each expert's gate in each row, of shape (experts, rows)."""
        standardised = self._standardise(self._inputs(X))
        return softmax(self._mixture.log_joint(standardised)).T

    def _fit(self, problem: Problem, rng: np.random.RandomState) -> None:
        check_scalar(self.ridge, "ridge", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        check_scalar(self.patience, "patience", Integral, min_val=1)
        predict = choose("prediction", self.prediction, _PREDICTIONS)

        if (columns := problem.inputs.shape[1] + problem.targets.shape[1]) > MAX_COLUMNS:
            raise InputError(
                f"XuME takes at most {MAX_COLUMNS:,} features and outputs together, not {columns:,}; "
                "reduce them first, as with PCA, or use DynCo"
            )
        joint = np.hstack([problem.inputs, problem.targets])
        scaler = StandardScaler().fit(joint)
        self._mean, self._spread = scaler.mean_, scaler.scale_
        joint = self._standardise(joint)
        held_out = problem.hold_out(self.validation_fraction, rng)
        rows, weights = joint[~held_out], problem.weights[~held_out] / problem.weights.mean()
        watched = sample_rows(np.flatnonzero(held_out), rng)
        inputs, targets = np.hsplit(joint[watched], [problem.inputs.shape[1]])

        responsibilities = self._clusters(rows, rng)
        lowest, best_iteration, log_likelihoods = np.inf, 0, []
        for iteration in range(self.max_iter):
            mixture = _Mixture.maximise(rows, responsibilities * weights[:, None], self.ridge)
            log_joint = mixture.log_joint(rows)
            log_likelihood = logsumexp(log_joint)
            responsibilities = np.exp(log_joint - log_likelihood)
            log_likelihoods.append(np.average(log_likelihood[:, 0], weights=weights))
            error = -iteration  # with no held-out rows, later counts as better
            if len(watched):
                error = (problem.weights[watched] @ np.square(targets - predict(mixture, inputs))).sum()
            if error < lowest:
                self._mixture, lowest, best_iteration = mixture, error, iteration
            elif iteration - best_iteration >= self.patience:
                break
        self.log_likelihoods_ = np.array(log_likelihoods)
        self.n_iter_ = len(log_likelihoods)

    def _clusters(self, rows: Floats, rng: np.random.RandomState) -> Floats:
        """One-hot, of shape (rows, experts)."""
        if self.n_experts is None:
            n_experts = int(np.clip(len(rows) // (8 * rows.shape[1]), 1, 12))
        else:
            n_experts = check_scalar(self.n_experts, "n_experts", Integral, min_val=1, max_val=len(rows))
        sample = sample_rows(rows, rng)
        n_experts = min(n_experts, len(np.unique(sample, axis=0)))
        return np.eye(n_experts)[KMeans(n_experts, random_state=rng).fit(sample).predict(rows)]

    def _standardise(self, columns: Floats) -> Floats:
        width = columns.shape[1]
        return (columns - self._mean[:width]) / self._spread[:width]

    def _predict(self, inputs: Floats) -> Floats:
        width = inputs.shape[1]
        standardised = _PREDICTIONS[self.prediction](self._mixture, self._standardise(inputs))
        return self._mean[width:] + self._spread[width:] * standardised
