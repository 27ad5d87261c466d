"""What the commands that run a model over many proteins share: resuming, and the line at the end."""

import logging
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import ssp
from ssp.storage.devices import is_stream
from ssp.storage.files import display_name

logger = logging.getLogger(__name__)

# These change no result, so a job can go on with others.
_ONLY_FOR_SPEED = ("threads", "scheduler")


def resumable(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that has the parameters ``inputs``, ``paths`` and ``model_name``."""

    @wraps(command)
    def resuming(**parameters: Any) -> None:
        settings = sorted(item for item in parameters.items() if item[0] not in _ONLY_FOR_SPEED)
        inputs = [*parameters["inputs"], parameters["model_name"] or ""]
        with ssp.resumable(f"{command.__name__} {settings}", inputs, parameters["paths"]):
            command(**parameters)

    return resuming


def place(path: str) -> str:
    """Where an output went."""
    return "standard output" if path == "-" else display_name(path)


def report(count: int, model: str, paths: Iterable[str], what: str = "predictions") -> None:
    """Nothing is said if all the results went to standard output or another stream."""
    if files := [display_name(path) for path in paths if not is_stream(path)]:
        proteins = "1 protein" if count == 1 else f"{count:,} proteins"
        logger.info(f"Wrote the {what} of {proteins}, by {model}, to {', '.join(files)}.")
