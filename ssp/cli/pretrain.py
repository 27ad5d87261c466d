"""``ssp pretrain``"""

import logging
from itertools import chain
from typing import Any

import click

import ssp
from ssp.cli import jobs, options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("fasta", type=options.PATH, nargs=-1)
@click.option(
    "-o", "--output", required=True, metavar="ENCODER.h5", type=options.PATH, help="For `ssp train --encoder`."
)
@click.option(
    "--teacher",
    default="esm2-650m",
    show_default=True,
    metavar="NAME|FILE",
    shell_complete=options.complete_model,
    help="An ESM-2 model, or none to fine-tune on --labelled alone.",
)
@click.option(
    "--labelled", metavar="TABLE", type=options.PATH, help="Further chains, with labels for the teacher's targets."
)
@click.option(
    "--start-from",
    metavar="NAME|FILE",
    shell_complete=options.complete_model,
    help="A compact encoder to go on from.  [default: random weights]",
)
@click.option("--add-layers", type=click.IntRange(min=0), default=0, help="Make the network deeper by so many layers.")
@click.option("--epochs", type=click.IntRange(min=1), default=10, show_default=True, help="Passes over the sequences.")
@click.option(
    "--batch",
    "rows",
    type=click.IntRange(min=1),
    help="Thousands of residues in a step.  [default: by the size of the run]",
)
@click.option("--fingerprints", is_flag=True, help="Keep hashes of the labelled chains in the encoder's file.")
@options.seed
@options.runtime
@options.quiet
def pretrain(fasta: tuple[str, ...], output: str, **settings: Any) -> None:
    """Distil a compact encoder from an ESM-2 model.

    The sequences need no labels. A run that is stopped resumes when the same command is given again.
    """
    from ssp.cli.runs import resumable_output

    if settings["teacher"] == "none":
        settings["teacher"] = None
    inputs = [*fasta, settings["teacher"], settings["labelled"], settings["start_from"]]
    with resumable_output(output, "encoder", inputs) as (checkpoint, writes):
        encoder = ssp.pretrain(chain.from_iterable(map(ssp.read_fasta, fasta)), checkpoint=checkpoint, **settings)
        if writes:
            ssp.write_encoder(encoder, output)
    logger.info(f"Wrote an encoder to {jobs.place(output)}.")
