"""``ssp evaluate``."""

from typing import Any

import click

import ssp
from ssp.cli import options


@click.command()
@click.argument("data")
@click.option(
    "-m",
    "--model",
    "model_names",
    metavar="NAME|FILE",
    multiple=True,
    help="A model that `ssp models` lists, or a model file.  [default: that of `ssp predict`]",
)
@click.option(
    "-p",
    "--predictions",
    "prediction_paths",
    metavar="FILE|FOLDER",
    multiple=True,
    help="Another tool's predictions: a table, a .ss2 file or a folder of .ss2 files.",
)
@click.option("--labels", metavar="COLUMN", help="The column of DATA to score.  [default: the model's]")
@click.option("--training-set", metavar="DATA", help="Count the chains with a homologue here; needs MMseqs2.")
@click.option("--json", "json_output", is_flag=True, help="Print one JSON object in place of the tables.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seed of the bootstrap.")
@options.runtime
def evaluate(
    data: str,
    model_names: tuple[str, ...],
    prediction_paths: tuple[str, ...],
    labels: str | None,
    training_set: str | None,
    json_output: bool,
    seed: int,
    **runtime: Any,
) -> None:
    """Score a model, or another tool, on labelled chains.

    DATA is a table with the columns id, sequence and ss8 or ss3. Give two of --model and --predictions,
    in any mix, to compare them with a paired bootstrap.
    """
    from dataclasses import replace

    from ssp.evaluation import report
    from ssp.evaluation.scoring import scorable_chains
    from ssp.homology.relatives import count_homologues

    if len(model_names) + len(prediction_paths) > 2:
        raise click.UsageError("give one model or file of predictions to score, or two to compare")
    if [data, training_set, *prediction_paths].count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    names = model_names if model_names or prediction_paths else (None,)
    models = [ssp.load(name, **runtime) for name in names]
    if labels is None and models and not models[0].alphabet.is_structure:
        labels = models[0].alphabet.name
    chains = ssp.read_dataset(data, labels=labels)

    # The files come first, so that a mistake in one shows before the slow work.
    of_files = [ssp.evaluate_file(path, chains, seed=seed) for path in prediction_paths]
    homologues = None
    if training_set is not None:
        reference = ssp.read_dataset(training_set, labels=labels)
        homologues = count_homologues(scorable_chains(chains), reference, threads=runtime["threads"])
    of_models = [
        replace(ssp.evaluate(model, chains, seed=seed), model=name or model.name)  # files may share a name
        for name, model in zip(names, models, strict=True)
    ]
    results = [replace(scores, homologues=homologues) for scores in of_models + of_files]
    differences = ssp.compare(*results, seed=seed) if len(results) == 2 else {}
    click.echo((report.as_json if json_output else report.as_text)(results, differences))
