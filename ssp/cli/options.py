"""Options that several commands share."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import click

from ssp.compute import progress
from ssp.compute.runtime import DEVICES, PRECISIONS

# Completed by the shell as a file's name. Whoever opens it reports what is wrong with it.
PATH = click.Path(readable=False)


def complete_model(context: click.Context, parameter: click.Parameter, begun: str) -> list[Any]:
    from ssp.model.catalogue import SHIPPED

    return _names_and_files(SHIPPED, begun)


def complete_encoder(context: click.Context, parameter: click.Parameter, begun: str) -> list[Any]:
    from ssp.encoders import ENCODERS

    return _names_and_files(ENCODERS, begun)


def _names_and_files(names: Iterable[str], begun: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    # Files come first, since click's script for bash forgets all that came before them.
    return [CompletionItem(begun, type="file"), *(CompletionItem(name) for name in names if name.startswith(begun))]


def _be_quiet(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        logger, token = logging.getLogger("ssp"), progress.enabled.set(False)
        context.call_on_close(partial(logger.setLevel, logger.level))
        context.call_on_close(partial(progress.enabled.reset, token))
        logger.setLevel(logging.WARNING)


quiet = click.option(
    "-q", "--quiet", is_flag=True, expose_value=False, callback=_be_quiet, help="Say nothing but warnings and errors."
)

data = click.argument("data", type=PATH)

inputs = click.argument("inputs", metavar="INPUT...", type=PATH, nargs=-1, required=True)

skip_invalid = click.option("--skip-invalid", is_flag=True, help="List bad records and go on without them.")

scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Spread the work over the Dask cluster at this address."
)

model = click.option(
    "-m",
    "--model",
    "model_name",
    metavar="NAME|FILE",
    shell_complete=complete_model,
    help="A model that `ssp models` lists, or a model file.  [default: compact]",
)

threads = click.option(
    "--threads", type=click.IntRange(min=1), help="CPU threads.  [default: the cores that this job may use]"
)

seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same seed gives the same result.",
)

device = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default="auto",
    show_default=True,
    help="Where to compute.",
)

precision = click.option(
    "--precision",
    type=click.Choice(PRECISIONS),
    default="auto",
    show_default=True,
    help="The encoder's arithmetic: auto is int8 on a CPU, and float32 is exact.",
)

esm_folder = click.option(
    "--esm-folder",
    type=click.Path(exists=True, file_okay=False),
    help="A folder with ESM-2's model.safetensors, to use in place of the Hugging Face hub.",
)


def runtime[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds the options that ``ssp.load`` and ``ssp.train`` take as keywords of the same names."""
    return device(threads(precision(esm_folder(command))))
