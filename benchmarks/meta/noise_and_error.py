"""Chapter 8: does it pay to train with the error function that matches the noise?"""

import click
import numpy as np

from benchmarks.meta import published
from benchmarks.meta.common import runs_option
from benchmarks.tables import print_table
from ssp.meta import TARGET_FUNCTIONS, Network, SimpleRegressor, add_noise, lowest_error_probability

FUNCTIONS = ["sinc", "gabor", "multi", "friedman1", "friedman2", "friedman3"]
ERRORS = ["normal", "poisson", "gamma"]
# The kind, and its deviation as a share of the range.
NOISES = {
    "None": ("normal", 0),
    "Normal (5)": ("normal", 0.05),
    "Normal (25)": ("normal", 0.25),
    "Gamma (5)": ("gamma", 0.05),
    "Gamma (25)": ("gamma", 0.25),
    "Poisson": ("poisson", 0),
}
LOW, HIGH = 1, 100


def absolute_errors(function: str, noise: str, seed: int) -> list[float]:
    """One network per error function, against the noise-free targets, as a share of the range."""
    n_rows, hidden = (1000, 10) if function == "sinc" else (2500, 20)
    rng = np.random.RandomState(seed)
    X, y = TARGET_FUNCTIONS[function].sample(n_rows, rng, scale_to=(LOW, HIGH))
    X_test, y_test = TARGET_FUNCTIONS[function].sample(n_rows, rng, scale_to=(LOW, HIGH))
    kind, share = NOISES[noise]
    noisy = add_noise(y, kind, share * (HIGH - LOW), rng).clip(min=0.01)  # Gamma needs positive targets
    network = Network(hidden=hidden, activation="tanh", patience=500)
    models = [SimpleRegressor(network, n_estimators=1, error=error, random_state=seed) for error in ERRORS]
    return [np.abs(model.fit(X, noisy).predict(X_test) - y_test).mean() / (HIGH - LOW) for model in models]


def beside(ours: np.ndarray, theirs: np.ndarray) -> list[str]:
    return [f"{mine:.4f} ({printed:.4f})" for mine, printed in zip(ours, theirs, strict=True)]


@click.command(help=__doc__)
@runs_option(3)
def main(runs: int) -> None:
    results = np.array(
        [
            [[absolute_errors(function, noise, seed) for noise in NOISES] for function in FUNCTIONS]
            for seed in range(runs)
        ]
    )
    means, deviations = results.mean(axis=0), results.std(axis=0, ddof=min(1, runs - 1))
    print_table(
        "Mean absolute error by noise, ours (published), and each error's chance of being lowest",
        ["Noise", *ERRORS, "Chances"],
        (
            [
                noise,
                *beside(means[:, j].mean(axis=0), published.NOISE_AND_ERROR[:, j].mean(axis=0)),
                " / ".join(f"{p:.2f}" for p in lowest_error_probability(means[:, j], deviations[:, j], "normal")),
            ]
            for j, noise in enumerate(NOISES)
        ),
    )
    print_table(
        "Mean absolute error by function, ours (published)",
        FUNCTIONS,
        [beside(means.mean(axis=(1, 2)), published.MEAN_BY_FUNCTION)],
    )


if __name__ == "__main__":
    main()
