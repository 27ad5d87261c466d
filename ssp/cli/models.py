"""``ssp models``"""

import logging
from typing import Any

import click

from ssp.cli import options
from ssp.storage.locations import cache_folder

logger = logging.getLogger(__name__)


@click.command()
@click.argument("model", required=False, metavar="[NAME|FILE]", shell_complete=options.complete_model)
@click.option(
    "--fetch",
    "fetched",
    metavar="NAME|FILE",
    multiple=True,
    shell_complete=options.complete_model,
    help="Download, verify and compile a model now, for use without a network. May be repeated.",
)
@options.precision
@options.esm_folder
@options.quiet
def models(model: str | None, fetched: tuple[str, ...], **settings: Any) -> None:
    """List the models, describe one, or prepare one for a machine that is offline."""
    from ssp.cli import summary
    from ssp.model import catalogue

    for name in fetched:
        weights = catalogue.fetch(name, **settings)
        where = f"Its weights are in {weights.parent}, and what" if weights else "What"
        logger.info(f"{name} is ready for use offline. {where} was compiled is in {cache_folder()}.")
    if model is not None:
        click.echo(summary.description(catalogue.load(model)))
    elif not fetched:
        click.echo(summary.listing(settings["esm_folder"]))
