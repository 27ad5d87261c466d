"""The dissertation's target functions (tables 9.3, 9.4, 10.1) and noise models (§8.1)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import pi
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ssp.core.errors import InputError
from ssp.meta.base import Seed
from ssp.meta.checks import Floats, choose, finite


@dataclass(frozen=True)
class TargetFunction:
    """A formula on uniform inputs, with the range of its values.

    Examples
    --------
    >>> X, y = TARGET_FUNCTIONS["gabor"].sample(100, random_state=0)
    >>> X.shape, y.shape
    ((100, 2), (100,))
    """

    formula: Callable[..., Floats]  # takes one array per input
    domain: list[tuple[float, float]]
    extremes: tuple[float, float]
    in_unit_disc: bool = False

    def sample(
        self, n_rows: int, random_state: Seed = None, *, scale_to: tuple[float, float] | None = (-1, 1)
    ) -> tuple[Floats, Floats]:
        """Inputs and noise-free targets. The function's range is mapped linearly to ``scale_to``."""
        rng = check_random_state(random_state)
        if self.in_unit_disc:
            radius, angle = np.sqrt(rng.uniform(size=n_rows)), rng.uniform(0, 2 * pi, n_rows)
            inputs = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
        else:
            inputs = rng.uniform(*np.transpose(self.domain), size=(n_rows, len(self.domain)))
        targets = self.formula(*inputs.T)
        return inputs, targets if scale_to is None else np.interp(targets, self.extremes, scale_to)


def _reactance(frequency: Floats, inductance: Floats, capacitance: Floats) -> Floats:
    return frequency * inductance - 1 / (frequency * capacitance)


_CIRCUIT = [(0, 100), (40 * pi, 560 * pi), (0, 1), (1, 11)]

TARGET_FUNCTIONS = {
    "sinc": TargetFunction(lambda x: np.sinc(x / pi), [(-10, 6)], (-0.217234, 1)),
    "gabor": TargetFunction(
        lambda x, y: 2 / pi * np.exp(-2 * (x**2 + y**2)) * np.cos(2 * pi * (x + y)),
        [(-1, 1)] * 2,
        (-0.5019, 2 / pi),
    ),
    "multi": TargetFunction(
        lambda a, b, c, d, e: 0.79 + 1.27 * a * b + 1.56 * a * d + 3.42 * b * e + 2.06 * c * d * e,
        [(-1, 1)] * 5,
        (-7.52, 9.1),
    ),
    "friedman1": TargetFunction(
        lambda a, b, c, d, e, *unused: 10 * np.sin(pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e,
        [(0, 1)] * 10,
        (0, 30),
    ),
    "friedman2": TargetFunction(lambda r, *rest: np.hypot(r, _reactance(*rest)), _CIRCUIT, (0, 1762.14)),
    "friedman3": TargetFunction(lambda r, *rest: np.arctan2(_reactance(*rest), r), _CIRCUIT, (0, pi / 2)),
    # The dissertation gives only a picture; this one has three turns.
    "spiral": TargetFunction(
        lambda x, y: np.sign(np.sin(np.arctan2(y, x) - 6 * pi * np.hypot(x, y))),
        [(-1, 1)] * 2,
        (-1, 1),
        in_unit_disc=True,
    ),
}

_NOISES: dict[str, Callable[[Floats, float, np.random.RandomState], np.ndarray]] = {
    "normal": lambda mean, sd, rng: rng.normal(mean, sd),
    "gamma": lambda mean, sd, rng: rng.gamma((mean / sd) ** 2, sd**2 / mean),
    "poisson": lambda mean, sd, rng: rng.poisson(mean),
}


def add_noise(targets: ArrayLike, kind: str = "normal", sd: float = 1.0, random_state: Seed = None) -> Floats:
    """Draws whose means are the targets: "poisson", or "normal" or "gamma" with deviation ``sd``.

    Examples
    --------
    >>> add_noise([2, 20, 200], "poisson", random_state=0)
    array([  3.,  19., 197.])
    """
    draw = choose("kind", kind, _NOISES)
    means = finite("targets", targets)
    if not sd >= 0:
        raise InputError(f"sd must not be negative; got {sd}")
    if (kind == "gamma" and means.min() <= 0) or (kind == "poisson" and means.min() < 0):
        raise InputError(f"{kind} noise needs positive targets; found {means.min():g}")
    if sd == 0 and kind != "poisson":
        return means.copy()
    return np.asarray(draw(means, sd, check_random_state(random_state)), dtype=float)
