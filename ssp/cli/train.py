"""``ssp train``"""

import logging
from typing import Any

import click

import ssp
from ssp.cli import jobs, options
from ssp.training.recipe import METHODS, SCHEDULES

logger = logging.getLogger(__name__)


@click.command()
@options.data
@click.option("-o", "--output", required=True, metavar="MODEL.h5", type=options.PATH, help="The model file to write.")
@click.option(
    "--encoder",
    shell_complete=options.complete_encoder,
    metavar="NAME|FILE",
    help="sparse, compact, esm2-8m, -35m, -150m, -650m, or a file that holds an encoder.  [default: compact]",
)
@click.option(
    "--start-from",
    shell_complete=options.complete_model,
    metavar="NAME|FILE",
    help="Use this model's encoder. Of its targets, fine-tune those that DATA has and keep the rest.",
)
@click.option(
    "--labels",
    metavar="COLUMNS",
    help="The columns to learn, as in ss8,phi+psi: those joined by + share an ensemble. "
    "NAME=COLUMN learns a column under another name.  [default: ss8 or ss3]",
)
@click.option(
    "--unlabelled", metavar="FASTA", type=options.PATH, help="Sequences for the ambiguity.  [default: a bundled sample]"
)
@click.option("--epochs", type=click.IntRange(min=1), help="Passes over the data.  [default: chosen by trials]")
@click.option(
    "--member-size",
    type=(click.IntRange(min=0), click.IntRange(min=1)),
    metavar="PROJECTION HIDDEN",
    help="Units in the two layers of each new member.  [default: by encoder]",
)
@options.seed
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="lop",
    show_default=True,
    help="The others are the dissertation's controls.",
)
@click.option("--schedule", type=click.Choice(SCHEDULES), default="fast", show_default=True)
@click.option("--fingerprints", is_flag=True, help="Keep hashes of the training sequences in the model file.")
@click.option("--plot", metavar="FILE", type=options.PATH, help="Draw the errors by epoch, as .png, .svg or .pdf.")
@options.runtime
@options.quiet
def train(
    data: str, output: str, labels: str | None, unlabelled: str | None, plot: str | None, **settings: Any
) -> None:
    """Train a model on labelled chains.

    A run that is stopped resumes when the same command is given again.
    """
    from ssp.cli.runs import resumable_output
    from ssp.training.columns import read_labelled
    from ssp.training.plot import check_plot, plot_history

    if plot:
        check_plot(plot)
    inputs = [data, unlabelled, settings["encoder"], settings["start_from"]]
    with resumable_output(output, "model", inputs, plot) as (checkpoint, writes):
        chains, ensembles = read_labelled(data, labels)
        model = ssp.train(chains, ensembles=ensembles, unlabelled=unlabelled, checkpoint=checkpoint, **settings)
        if not writes:
            return
        model.save(output)
        if plot:
            plot_history(model, plot)
    encoder = model.contents.encoder.name
    logger.info(f"Wrote a model of {len(chains):,} chains, on the {encoder} encoder, to {jobs.place(output)}.")
