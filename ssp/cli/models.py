"""``ssp models``"""

import click


@click.command()
@click.argument("model", required=False, metavar="[NAME|FILE]")
def models(model: str | None) -> None:
    """List the models, or describe one."""
    from ssp.cli import summary
    from ssp.model import catalogue

    click.echo(summary.listing() if model is None else summary.description(catalogue.load(model)))
