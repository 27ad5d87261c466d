"""``ssp pretrain``"""

import logging
from itertools import chain
from typing import Any

import click

import ssp
from ssp.cli import jobs, options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("fasta", type=options.PATH, nargs=-1, required=True)
@click.option(
    "-o", "--output", required=True, metavar="ENCODER.h5", type=options.PATH, help="For `ssp train --encoder`."
)
@click.option(
    "--teacher",
    default="esm2-650m",
    show_default=True,
    metavar="NAME|FILE",
    shell_complete=options.complete_model,
    help="An ESM-2 model.",
)
@click.option("--epochs", type=click.IntRange(min=1), default=10, show_default=True, help="Passes over the sequences.")
@click.option(
    "--batch",
    "rows",
    type=click.IntRange(min=1),
    help="Thousands of residues in a step.  [default: by the size of the run]",
)
@options.seed
@options.runtime
@options.quiet
def pretrain(fasta: tuple[str, ...], output: str, **settings: Any) -> None:
    """Distil a new compact encoder from an ESM-2 model.

    The sequences need no labels. A run that is stopped resumes when the same command is given again.
    """
    from ssp.cli.runs import resumable_output

    with resumable_output(output, "encoder", inputs=[*fasta, settings["teacher"]]) as (checkpoint, writes):
        encoder = ssp.pretrain(chain.from_iterable(map(ssp.read_fasta, fasta)), checkpoint=checkpoint, **settings)
        if writes:
            ssp.write_encoder(encoder, output)
    logger.info(f"Wrote an encoder, distilled from {settings['teacher']}, to {jobs.place(output)}.")
