"""DynCo's test error against gamma (§7.3.1) and the ambiguity factor (§9.1). DATA is as for five_methods."""

from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from benchmarks.meta.common import data_argument, plot_option, relative_tests, runs_option
from benchmarks.tables import print_table
from ssp.meta import DynCoRegressor, lowest_error_probability

SCANS = {
    "gamma": [0.001, 0.01, 0.1, 1, 20],
    "ambiguity_factor": [0, 0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.6, 1.8],
}


@click.command(help=__doc__)
@data_argument
@runs_option(2)
@plot_option
def main(data: Path, runs: int, plot: Path | None) -> None:
    problems = relative_tests(data)
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for ax, (parameter, values) in zip(figure.subplots(1, 2), SCANS.items(), strict=True):
        errors = np.array(
            [
                split.error(DynCoRegressor(network, random_state=seed, **{parameter: value}))
                for split, network in problems.values()
                for value in values
                for seed in range(runs)
            ]
        ).reshape(len(problems), len(values), runs)
        means = errors.mean(axis=2)
        chances = lowest_error_probability(means, errors.std(axis=2, ddof=min(1, runs - 1)))
        rows = [[name, *(f"{mean:.3g}" for mean in row)] for name, row in zip(problems, means, strict=True)]
        rows.append(["Chance of the lowest error", *(f"{chance:.0%}" for chance in chances)])
        print_table(f"Test error in per cent against {parameter}", ["Set", *values], rows)

        ax.plot(values, (means / means.min(axis=1, keepdims=True)).T, "o-", label=list(problems))
        ax.set(xlabel=parameter, ylabel="test error / lowest", yscale="log")
        ax.set_xscale("log" if parameter == "gamma" else "linear")
        ax.legend()
    if plot:
        figure.savefig(plot, dpi=80)


if __name__ == "__main__":
    main()
