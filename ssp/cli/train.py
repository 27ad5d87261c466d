"""``ssp train``"""

import logging
from pathlib import Path
from typing import Any

import click

import ssp
from ssp.cli import options
from ssp.training.recipe import METHODS, SCHEDULES

logger = logging.getLogger(__name__)


@click.command()
@click.argument("data")
@click.option("-o", "--output", required=True, metavar="MODEL.h5", help="The model file to write.")
@click.option(
    "--encoder",
    metavar="NAME|FILE",
    help="sparse, compact, esm2-8m, -35m, -150m, -650m, or a file that holds an encoder.  [default: compact]",
)
@click.option("--start-from", metavar="NAME|FILE", help="Use this model's encoder, and start from its weights.")
@click.option("--labels", metavar="COLUMN", help="Learn this column of your own per-residue labels.")
@click.option("--unlabelled", metavar="FASTA", help="Sequences for the ambiguity.  [default: a bundled sample]")
@click.option("--epochs", type=click.IntRange(min=1), help="Passes over the data.  [default: by schedule and encoder]")
@options.seed
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="lop",
    show_default=True,
    help="The others are the dissertation's controls.",
)
@click.option("--schedule", type=click.Choice(SCHEDULES), default="fast", show_default=True)
@click.option("--plot", metavar="FILE", help="Draw the errors by epoch, as .png, .svg or .pdf.")
@options.runtime
def train(
    data: str, output: str, labels: str | None, unlabelled: str | None, plot: str | None, **settings: Any
) -> None:
    """Train a model on labelled chains.

    A run that is stopped resumes when the same command is given again.
    """
    from ssp.cli.runs import resumable_output
    from ssp.training.plot import check_plot, plot_history

    chains = ssp.read_dataset(data, labels=labels)
    if plot:
        check_plot(plot)
    with resumable_output(output, inputs=[data, unlabelled]) as (checkpoint, leads):
        sequences = ssp.read_fasta(unlabelled) if unlabelled else None
        model = ssp.train(chains, unlabelled=sequences, checkpoint=checkpoint, **settings)
        if not leads:
            return
        model.save(output)
    kept = model.contents.ensembles[0].training["kept"]
    logger.info("Wrote %s: epoch %d, estimated error %.4f.", Path(output), kept["epoch"], kept["estimate"])
    if plot:
        plot_history(model, plot)
