"""Weights for the members, learned from their held-out errors and their ambiguity (§7.1.1, §7.1.2).

``member_errors`` holds one mean error per member. ``predictions`` has the members along its first axis,
and needs no targets.
"""

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.optimize import LinearConstraint, minimize

from ssp.core.errors import InputError
from ssp.meta.checks import Floats, finite
from ssp.meta.deviances import Deviance, as_deviance


def bumping_weights(member_errors: ArrayLike) -> Floats:
    """All weight on the best member.

    Examples
    --------
    >>> bumping_weights([0.3, 0.1, 0.2])
    array([0., 1., 0.])
    """
    errors = finite("member_errors", member_errors)
    return np.eye(len(errors))[errors.argmin()]


def maximal_ambiguity_weights(predictions: ArrayLike, error: str | Deviance = "normal") -> Floats:
    """The weights under which the members disagree most.

    Examples
    --------
    >>> maximal_ambiguity_weights([[0], [1], [2]]).round(2)
    array([0.5, 0. , 0.5])
    """
    return balancing_weights(np.zeros(np.shape(predictions)[0]), predictions, error)


def balancing_weights(member_errors: ArrayLike, predictions: ArrayLike, error: str | Deviance = "normal") -> Floats:
    """The weights of the lowest estimated error, ``Σ α e − A(α)``. The problem is convex.

    Examples
    --------
    >>> balancing_weights([1.0, 1.5], [[0], [2]]).round(3)
    array([0.625, 0.375])
    """
    deviance = as_deviance(error)
    errors = torch.tensor(finite("member_errors", member_errors))
    values = torch.tensor(deviance.check_predictions(predictions))
    if errors.shape != values.shape[:1]:
        raise InputError(f"{len(values)} members need as many member_errors; got shape {tuple(errors.shape)}")
    # The solver's tolerance is absolute, so the objective is brought to a size near 1.
    errors = errors - errors.min()
    unit = float(errors.median() + deviance.ambiguity(values).mean()) or 1.0

    @torch.enable_grad()
    def objective(point: Floats) -> tuple[float, Floats]:
        weights = torch.tensor(point, requires_grad=True)
        estimate = (weights @ errors - deviance.ambiguity(values, weights).mean()) / unit
        return estimate.item(), torch.autograd.grad(estimate, weights)[0].numpy()

    size = len(errors)
    weights = minimize(
        objective,
        np.full(size, 1 / size),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * size,
        constraints=LinearConstraint(np.ones(size), 1, 1),
        options={"ftol": 1e-12, "maxiter": 500},
    ).x.clip(min=0)
    return weights / weights.sum()
