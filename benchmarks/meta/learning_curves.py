"""Chapter 10: test error against the number of training rows, for four methods and three levels of noise."""

from functools import partial
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from benchmarks.meta import published
from benchmarks.meta.common import generated, plot_option, runs_option
from benchmarks.tables import print_table
from ssp import meta

METHODS = {
    "Simple": partial(meta.SimpleRegressor, n_estimators=5),
    "Bagging": partial(meta.BaggingRegressor, n_estimators=5),
    "AdaBoost": partial(meta.AdaBoostRegressor, n_estimators=5),
    "DynCo": partial(meta.DynCoRegressor, gamma=0),
}
LARGEST_SIZE = {0: 1000, 0.1: 4642, 0.5: 5000}  # by the deviation of the noise


def network(function: str, method: str) -> meta.Network:
    """The dissertation's shapes."""
    member, expert = ((20, 20), 10) if function == "spiral" else (25, 5)
    return meta.Network(hidden=expert if method == "DynCo" else member, activation="tanh")


def log_errors(function: str, sd: float, sizes: np.ndarray, runs: int) -> np.ndarray:
    """Shape (sizes, methods): the logarithm of the mean over runs."""
    errors = [
        generated(function, size, 2000, sd, seed).error(method(network(function, name), random_state=seed))
        for size in sizes
        for name, method in METHODS.items()
        for seed in range(runs)
    ]
    return np.log10(np.reshape(errors, (len(sizes), len(METHODS), runs)).mean(axis=2))


@click.command(help=__doc__)
@runs_option(2)
@click.option("--sizes", "n_sizes", type=click.IntRange(2), default=5, show_default=True)
@plot_option
def main(runs: int, n_sizes: int, plot: Path | None) -> None:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    slopes, wins = [], []
    for ax, (sd, largest) in zip(figure.subplots(1, 3), LARGEST_SIZE.items(), strict=True):
        sizes = np.geomspace(10, largest, n_sizes).round().astype(int)
        curves = np.array([log_errors(function, sd, sizes, runs) for function in published.SLOPES])
        slopes.append(np.polyfit(np.log10(sizes), curves.mean(axis=2).T, 1)[0])
        wins.append([sd, *np.bincount(curves[:, -1].argmin(axis=1), minlength=len(METHODS))])

        # Spiral is left out of the picture: its curve is nearly flat, and rescaling would magnify its noise.
        curves = curves[[function != "spiral" for function in published.SLOPES]]
        first, last = (curves[:, [end]].mean(axis=2, keepdims=True) for end in (0, -1))
        ax.semilogx(sizes, (-1 - (curves - first) / (last - first)).mean(axis=0), "o-", label=list(METHODS))
        ax.set(title=f"noise {sd}", xlabel="training rows", ylabel="rescaled log error")
        ax.legend()

    print_table(
        "Slope of log error on log size, ours (published)",
        ["Function", *(f"Noise {sd}" for sd in LARGEST_SIZE)],
        (
            [function, *(f"{ours:.2f} ({theirs:.2f})" for ours, theirs in zip(row, printed, strict=True))]
            for (function, printed), row in zip(published.SLOPES.items(), np.transpose(slopes), strict=True)
        ),
    )
    print_table("Functions on which each method is best at the largest size", ["Noise", *METHODS], wins)
    if plot:
        figure.savefig(plot, dpi=80)


if __name__ == "__main__":
    main()
