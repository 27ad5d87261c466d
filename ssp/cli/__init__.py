"""The ``ssp`` command, and the one place where errors become messages and exit codes."""

import importlib
import logging
import os
import signal
import sys
import warnings
from typing import Any

import click

import ssp
from ssp.compute import progress
from ssp.core.errors import InputError, SetupError

COMMANDS = ("predict", "evaluate", "train", "models", "dataset", "homology", "pretrain", "cache")


class _Commands(click.Group):
    """Loads only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"ssp.cli.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits silently
        except (InputError, SetupError) as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
            raise click.ClickException(f"{error.filename}: {reason}" if error.filename else reason) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(128 + signal.SIGINT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(ssp.__version__, prog_name="ssp")
def cli() -> None:
    """Predict protein secondary structure from sequence."""


def main() -> None:
    """Set up the process as a command should, then run one."""
    # ssp spreads batches over threads itself; an idle BLAS pool would only spin while NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Schedulers stop jobs with SIGTERM; unwinding removes half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    warnings.showwarning = lambda message, *_: click.echo(f"Warning: {message}", err=True)
    logger = logging.getLogger("ssp")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # It logs tracebacks of what ssp goes on to report in one line.
    logging.getLogger("distributed.client").disabled = True
    progress.enabled.set(True)
    cli(prog_name="ssp")
