"""What the experiments of chapters 8 to 10 share: data, options and the published scale of error."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from ssp.meta import TARGET_FUNCTIONS, Network, add_noise

# The default network is too small to draw three turns of a spiral.
SPIRAL_NETWORK = Network(hidden=(20, 20), max_steps=4000, patience=1000, weight_decay=0.2, learning_rate=0.2)

data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
plot_option = click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw to this file.")


def runs_option(default: int) -> Callable[..., Any]:
    return click.option("--runs", type=click.IntRange(1), default=default, show_default=True)


class Split(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, n_train: int, n_test: int) -> Split:
        return cls(X[:n_train], y[:n_train], X[-n_test:], y[-n_test:])

    def error(self, estimator: Any) -> float:
        """Fit, and return the test error as published: half the mean square, in per cent."""
        return 50 * float(np.mean((estimator.fit(self.X, self.y).predict(self.X_test) - self.y_test) ** 2))


def generated(name: str, n_train: int, n_test: int, sd: float, seed: int) -> Split:
    """Targets scaled to [-1, 1], with noise on the training part only."""
    rng = np.random.RandomState(seed)
    split = Split.of(*TARGET_FUNCTIONS[name].sample(n_train + n_test, rng), n_train, n_test)
    return split._replace(y=add_noise(split.y, sd=sd, random_state=rng))


def read_proben(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Both sets that we use have three outputs."""
    rows = np.loadtxt(path, skiprows=7)
    return rows[:, :-3], rows[:, -3:]


def read_abalone(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """One-hot targets for the customary classes: up to 8 rings, 9 or 10, and more."""
    fields = np.loadtxt(path, delimiter=",", dtype=str)
    numbers = fields[:, 1:].astype(float)
    inputs = np.hstack([fields[:, :1] == list("MFI"), numbers[:, :-1]])
    return inputs, np.eye(3)[np.digitize(numbers[:, -1], [9, 11])]


def relative_tests(data: Path) -> dict[str, tuple[Split, Network]]:
    """The public sets of table 9.1, each split 75 to 25, with the network to use."""
    sets = {
        "Building": read_proben(data / "building2.dt.gz"),
        "Abalone": read_abalone(data / "abalone.data.gz"),
        "Thyroid": read_proben(data / "thyroid1.dt.gz"),
        "Spiral": TARGET_FUNCTIONS["spiral"].sample(1800, 0),
    }
    return {
        name: (
            Split.of(X, y, len(X) - len(X) // 4, len(X) // 4),
            SPIRAL_NETWORK if name == "Spiral" else Network(),
        )
        for name, (X, y) in sets.items()
    }
