"""The dissertation's table 11.1: five methods on 650 unrelated chains, by an outer four-fold cross-validation.

python -m benchmarks.table_11_1 DATA [--seeds N] [--epochs N]
"""

import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

import ssp
from benchmarks.tables import print_header, print_row

# Per cent wrong, KL divided by the three classes, the members' KL, and the ambiguity.
PUBLISHED = {
    "lop": "33.31, 0.2546, 0.287, 0.0327",
    "simple-lop": "33.85, 0.2585, 0.2802, 0.0217",
    "mse-lap": "35.42",
    "kl-lap": "33.63, 0.2543",
    "single": "34.13, 0.2598",
}


def unrelated_chains(data: Path) -> list[ssp.Chain]:
    """One chain from each of 650 clusters. Leaving out the longest brings the total near the published 130,000."""
    by_cluster = {
        chain.cluster: chain for chain in ssp.read_dataset(data / "train_pdb.tsv.gz") if len(chain.sequence) <= 450
    }
    return random.Random(0).sample(list(by_cluster.values()), 650)


def one_fold(training: list[ssp.Chain], test: list[ssp.Chain], **options: int) -> dict[str, list[float]]:
    models = {
        method: ssp.train(training, "sparse", method=method, schedule="dissertation", **options)
        for method in PUBLISHED
        if method != "kl-lap"
    }
    # Training with kl-lap gives the very members that lop does.
    lop = models["lop"]
    models["kl-lap"] = ssp.Model(
        "kl-lap", replace(lop.contents, ensembles=(replace(lop.contents.ensembles[0], pool="lap"),)), lop.runtime
    )
    figures = {}
    for method, model in models.items():
        scores, kept = ssp.evaluate(model, test), model.contents.ensembles[0].training["kept"]
        figures[method] = [
            100 - scores.q3,
            scores.kl / 3,
            scores.ambiguity / 3,
            kept["estimate"] / 3,
            kept["epoch"],
        ]
    return figures


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=3, show_default=True)
@click.option("--epochs", default=500, show_default=True, help="The most that a run may take.")
@click.option("--threads", type=int)
def main(data: Path, seeds: int, **options: int) -> None:
    chains = unrelated_chains(data)
    results = defaultdict(list)
    for seed in range(seeds):
        for fold in range(4):
            training = [chain for index, chain in enumerate(chains) if index % 4 != fold]
            for method, figures in one_fold(training, chains[fold::4], seed=seed, **options).items():
                results[method].append(figures)
                click.echo(f"seed {seed}, fold {fold}, {method}: {np.round(figures, 4).tolist()}", err=True)

    title = f"{sum(len(chain.sequence) for chain in chains):,} residues; mean ± standard deviation over {seeds} seeds"
    print_header(title, "method", "% wrong", "KL / 3", "ambiguity / 3", "estimate / 3", "kept epoch", "published")
    for method, published in PUBLISHED.items():
        by_seed = np.reshape(results[method], (seeds, 4, -1)).mean(axis=1)
        cells = [
            f"{column.mean():.{digits}f} ± {column.std(ddof=1):.{digits}f}"
            for column, digits in zip(by_seed.T, (2, 4, 4, 4, 0), strict=True)
        ]
        print_row(method, *cells, published)


if __name__ == "__main__":
    main()
