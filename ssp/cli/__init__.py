"""The ``ssp`` command, and the one place where errors become messages and exit codes."""

import importlib
import logging
import os
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

import ssp
from ssp.cli.process import standard_streams, stopping
from ssp.compute import progress
from ssp.core.errors import InputError, SetupError

COMMANDS = ("predict", "scan", "embed", "evaluate", "train", "models", "dataset", "homology", "pretrain", "cache")


class _Commands(click.Group):
    """Loads only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"ssp.cli.{cmd_name}"), cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _errors_as_messages():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _errors_as_messages():
            return super().invoke(ctx)


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A library may have turned the interrupt into an error of its own.
        if stopping.signal or isinstance(error, KeyboardInterrupt):
            _tell("Interrupted.")
            raise click.exceptions.Exit(128 + (stopping.signal or signal.SIGINT)) from None
        if message := _message(error):
            raise click.ClickException(message) from error
        raise


def _message(error: BaseException) -> str | None:
    """None for a bug, which keeps its traceback, and for a closed pipe, at which click exits silently."""
    if isinstance(error, InputError | SetupError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; try a smaller input, a smaller model or fewer --threads"
    if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
        return f"{error.filename}: {reason}" if error.filename else reason
    return None


def _tell(message: str) -> None:
    with suppress(OSError):  # the terminal may have gone
        click.echo(message, err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(ssp.__version__, prog_name="ssp")
def cli() -> None:
    """Predict protein secondary structure from sequence."""


def main() -> None:
    """Set up the process as a command should, then run one."""
    # ssp spreads batches over threads itself; an idle BLAS pool would only spin while NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.showwarning = lambda message, *_: _tell(f"Warning: {message}")
    logging.raiseExceptions = False
    with standard_streams(), stopping.on_signals():
        _start_reporting()
        cli(prog_name="ssp")


def _start_reporting() -> None:
    logger = logging.getLogger("ssp")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # It logs tracebacks of what ssp goes on to report in one line.
    logging.getLogger("distributed.client").disabled = True
    progress.enabled.set(True)
