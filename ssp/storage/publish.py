"""The one way in which a run's outputs appear, and the one guard over what they may replace."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ssp.core.errors import InputError
from ssp.storage.devices import is_stream
from ssp.storage.files import PathLike
from ssp.storage.kinds import check_suffix, kind_of
from ssp.storage.staging import Stage, staging

FOLDER = "folder"


@contextmanager
def publishing(
    outputs: Mapping[Any, str] | Iterable[tuple[PathLike | None, str]], inputs: Iterable[PathLike | None] = ()
) -> Iterator[Stage]:
    """Refuse bad outputs now. What the block writes to them appears together, and only if the block succeeds.

    Parameters
    ----------
    outputs
        Each path and the kind of file that it will be: ``model``, ``encoder``, ``predictions``, ``table``, ``plot``
        and so on. Give pairs where the user may have named a path twice, which a dict would hide. None is skipped.
    inputs
        Files that the run reads. None, and names that are no file, are skipped.
    """
    pairs = outputs.items() if isinstance(outputs, Mapping) else outputs
    declared = [(os.fspath(path), kind) for path, kind in pairs if path is not None]
    check_outputs(declared, inputs)
    with staging(path for path, _ in declared if path != "-") as stage:
        yield stage


def check_outputs(outputs: Iterable[tuple[str, str]], inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse outputs that are unwritable, are inputs, repeat one another, or hold another kind of ssp file."""
    protected = Inputs(inputs)
    seen = set()
    for path, kind in outputs:
        if not path:
            raise InputError("the output's name is empty")
        protected.protect(path)
        place = _identity(path, 1) or os.path.realpath(path)
        if place in seen and place != os.devnull:
            raise InputError(f"the same output is named twice: {path}")
        seen.add(place)
        if kind == FOLDER or is_stream(path):
            continue
        check_suffix(path, kind)
        with staging([]) as trial:
            trial.scratch_file(path)
        if (found := kind_of(Path(path))) not in (None, kind):
            raise InputError(f"cannot write {path}: it is an ssp {found} file; delete it first, or choose another name")


class Inputs:
    """The files that a run reads, under any of their names."""

    def __init__(self, paths: Iterable[PathLike | None]) -> None:
        self._identities = {_identity(path, 0) for path in paths if path} - {None}

    def protect(self, output: PathLike) -> None:
        if _identity(output, 1) in self._identities:
            raise InputError(f"cannot write {'standard output' if output == '-' else output}: it is also an input")


def _identity(path: PathLike, standard_stream: int) -> tuple[int, int] | None:
    """None for what cannot be lost or mixed up: a missing file, a folder, a terminal."""
    with suppress(OSError, ValueError):
        status = os.stat(standard_stream if path == "-" else path)  # noqa: PTH116
        if stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode):
            return status.st_dev, status.st_ino
    return None
