"""``ssp evaluate``."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import ssp
from ssp.cli import jobs, options

if TYPE_CHECKING:
    from ssp.core.targets import Target


@click.command()
@options.data
@click.option(
    "-m",
    "--model",
    "model_names",
    metavar="NAME|FILE",
    shell_complete=options.complete_model,
    multiple=True,
    help="A model that `ssp models` lists, or a model file.  [default: that of `ssp predict`]",
)
@click.option(
    "-p",
    "--predictions",
    "prediction_paths",
    metavar="FILE|FOLDER",
    type=options.PATH,
    multiple=True,
    help="Saved predictions: NetSurfP's, Porter's, PSIPRED's, S4PRED's or ssp's own, or a table.",
)
@click.option("--labels", metavar="COLUMNS", help="The columns of DATA to score.  [default: all that are predicted]")
@click.option("--per-chain", metavar="FILE", type=options.PATH, help="Also write each chain's scores to this table.")
@click.option(
    "--training-set", metavar="DATA", type=options.PATH, help="Count the chains with a homologue here; needs MMseqs2."
)
@click.option("--json", "json_output", is_flag=True, help="Print one JSON object in place of the tables.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seed of the bootstrap.")
@options.runtime
@options.quiet
def evaluate(
    data: str,
    model_names: tuple[str, ...],
    prediction_paths: tuple[str, ...],
    labels: str | None,
    per_chain: str | None,
    training_set: str | None,
    json_output: bool,
    seed: int,
    **runtime: Any,
) -> None:
    """Score a model, or another tool, on labelled chains.

    DATA is a table with the columns id and sequence, and labels such as ss8, ss3, rsa or disorder. Give two of
    --model and --predictions, in any mix, to compare them with a paired bootstrap.
    """
    from ssp.evaluation import report
    from ssp.evaluation.scoring import count_trained_on, scorable_chains
    from ssp.read.tool_predictions import PredictionFile
    from ssp.storage.publish import publishing
    from ssp.write.table import write_table

    if len(model_names) + len(prediction_paths) > 2:
        raise click.UsageError("give one model or file of predictions to score, or two to compare")
    if [data, training_set, *prediction_paths].count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    if per_chain == "-" and json_output:
        raise click.UsageError("--per-chain and --json cannot both go to standard output")
    names = model_names if model_names or prediction_paths else (None,)
    with publishing([(per_chain, "table")], inputs=[data, training_set, *model_names, *prediction_paths]):
        models = [ssp.load(name, **runtime) for name in names]
        files = [PredictionFile(path) for path in prediction_paths]
        predicted = [target for model in models for target in model.targets]
        predicted += [target for file in files for target in file.targets()]
        chains = scorable_chains(_read_chains(data, labels, predicted))

        # The files come first, so that a mistake in one shows before the slow work.
        of_files = [ssp.evaluate_file(file, chains, seed=seed) for file in files]
        reference = None if training_set is None else _read_training_set(training_set)
        homologues = None if reference is None else ssp.count_homologues(chains, reference, threads=runtime["threads"])
        of_models = [
            ssp.evaluate(model, chains, seed=seed).described(
                model=name or model.name,  # files may share a name
                trained_on=count_trained_on(model, chains, reference),
            )
            for name, model in zip(names, models, strict=True)
        ]
        results = [scores.described(homologues=homologues) for scores in of_models + of_files]
        if labels is not None:
            _warn_of_unscored(chains[0], results)
        differences = ssp.compare(*results, seed=seed) if len(results) == 2 else {}
        if per_chain is not None:
            write_table(per_chain, *report.per_chain_table(results))
    if per_chain != "-":
        click.echo((report.as_json if json_output else report.as_text)(results, differences))
    if per_chain is not None:
        jobs.report(len(chains), " and ".join(str(scores.model) for scores in results), [per_chain], "scores")


def _read_chains(data: str, labels: str | None, predicted: Sequence[Target]) -> list[ssp.Chain]:
    """A predicted target reads its own column, so that the table's letters are taken as the model's."""
    from ssp.core.targets import SS3, SS8

    # Eight states fall back on three, and give three to a model that has no more.
    targets = [SS8 if target == SS3 else target for target in predicted]
    by_name = {target.name.lower(): target for target in reversed(targets)}
    if labels is None:
        return ssp.read_dataset(data, labels=[*reversed(by_name.values())] or None, skip_missing=True)
    picked = [by_name.get(name.strip().lower(), name) for name in labels.split(",")]
    return ssp.read_dataset(data, labels=labels if all(isinstance(each, str) for each in picked) else picked)


def _read_training_set(path: str) -> list[ssp.Chain]:
    """Only its sequences matter."""
    from ssp.read.dataset import labelled_rows, unlabelled_chains
    from ssp.read.table import table_lines
    from ssp.storage.files import display_name

    with table_lines(path) as lines:
        return [chain for _, chain in unlabelled_chains(labelled_rows(lines, display_name(path)), display_name(path))]


def _warn_of_unscored(chain: ssp.Chain, results: Sequence[ssp.Scores]) -> None:
    for scores in results:
        for labels in chain.observed:
            if (name := (labels.coarser or labels).target.name) not in scores:
                warnings.warn(f"{scores.model} is not scored on {name}", ssp.InputWarning, stacklevel=1)
