"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ssp.compute.runtime import DEVICES, PRECISIONS

Command = TypeVar("Command", bound=Callable[..., Any])

model = click.option(
    "-m",
    "--model",
    "model_name",
    metavar="NAME|FILE",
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


def runtime(command: Command) -> Command:
    """Adds the options that ``ssp.load`` and ``ssp.train`` take as keywords of the same names."""
    return device(threads(precision(esm_folder(command))))
