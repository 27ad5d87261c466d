"""Chapter 9: DynCo against four other methods (table 9.2), and alone (tables 9.5 and 9.6).

DATA is a folder with building2.dt.gz and thyroid1.dt.gz of PROBEN1, and abalone.data.gz and
housing.data.gz of UCI.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from sklearn.model_selection import GridSearchCV, ShuffleSplit

from benchmarks.meta import published
from benchmarks.meta.common import (
    Split,
    data_argument,
    generated,
    read_proben,
    relative_tests,
    runs_option,
)
from benchmarks.tables import print_table
from ssp import meta


def tuned_xume(network: meta.Network, random_state: int) -> GridSearchCV:
    """Its experts are linear, so their number matters. It is chosen on the training part."""
    grid = {"n_experts": [4, 12, 48], "ridge": [0.001, 0.1]}
    one_split = ShuffleSplit(1, test_size=0.25, random_state=random_state)
    xume = meta.XuMERegressor(random_state=random_state)
    return GridSearchCV(xume, grid, scoring="neg_mean_squared_error", cv=one_split)


METHODS = {
    "DynCo": meta.DynCoRegressor,
    "Bagging": meta.BaggingRegressor,
    "AdaBoost": meta.AdaBoostRegressor,
    "XuME": tuned_xume,
    "Simple": meta.SimpleRegressor,
}


def compare(data: Path, runs: int) -> Iterator[list[str]]:
    means, deviations = [], []
    for name, (split, network) in relative_tests(data).items():
        errors = [
            [split.error(method(network, random_state=seed)) for method in METHODS.values()] for seed in range(runs)
        ]
        means.append(np.mean(errors, axis=0))
        deviations.append(np.std(errors, axis=0, ddof=min(1, runs - 1)))
        printed = published.FIVE_METHODS[name][0]
        yield [name, *(f"{ours:.3g} ({theirs:.3g})" for ours, theirs in zip(means[-1], printed, strict=True))]

    chances = meta.lowest_error_probability(means, deviations)
    yield ["Chance of the lowest error", *(f"{chance:.1%}" for chance in chances)]
    chances = meta.lowest_error_probability(*zip(*published.FIVE_METHODS.values(), strict=True))
    yield ["The same, from the six published rows", *(f"{chance:.1%}" for chance in chances)]


def housing(rows: np.ndarray, seed: int) -> Split:
    rows = np.random.RandomState(seed).permutation(rows)
    return Split.of(rows[:, :-1], np.interp(rows[:, -1], (5, 50), (-1, 1)), 481, 25)


def dynco_alone(data: Path) -> Iterator[list[object]]:
    """Noise is given on the scale of the targets, [-1, 1]."""
    houses = np.loadtxt(data / "housing.data.gz")
    splits = {
        "Building2": [Split.of(*read_proben(data / "building2.dt.gz"), 2104, 1052)] * 10,
        "SinC": [generated("sinc", 100, 1000, 0.25, seed) for seed in range(10)],
        "Gabor": [generated("gabor", 64, 192, 0, seed) for seed in range(10)],
        "Multi": [generated("multi", 820, 204, 0, seed) for seed in range(10)],
        "Friedman 1": [generated("friedman1", 240, 5000, 1 / 15, seed) for seed in range(10)],
        "Friedman 2": [generated("friedman2", 240, 5000, 219 / 881, seed) for seed in range(10)],
        "Friedman 3": [generated("friedman3", 240, 5000, 0.183 / (np.pi / 4), seed) for seed in range(10)],
        "Housing": [housing(houses, seed) for seed in range(20)],
    }
    for name, repeats in splits.items():
        # Gabor's 64 rows have no noise to overfit, and none to spare.
        settings = {"validation_fraction": 0} if name == "Gabor" else {}
        errors = [split.error(meta.DynCoRegressor(random_state=seed, **settings)) for seed, split in enumerate(repeats)]
        figures = (np.mean(errors), np.median(errors), published.DYNCO[name])
        yield [name, len(errors), *(f"{figure:.3g}" for figure in figures)]


@click.command(help=__doc__)
@data_argument
@runs_option(3)
def main(data: Path, runs: int) -> None:
    print_table("DynCo's test error in per cent", ["Set", "Runs", "Mean", "Median", "Published"], dynco_alone(data))
    print_table("Test error in per cent, ours (published)", ["Set", *METHODS], compare(data, runs))


if __name__ == "__main__":
    main()
