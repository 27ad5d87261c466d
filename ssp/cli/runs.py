"""What the two long-running commands, train and pretrain, do around a run."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ssp.core.errors import InputError
from ssp.storage.files import check_writable, same_file


@contextmanager
def resumable_output(output: str, inputs: Iterable[str | None]) -> Iterator[tuple[Path, bool]]:
    """Refuse a bad output early. Yields the checkpoint's path, and whether this process is the one that writes."""
    if output == "-" or (Path(output).exists() and not Path(output).is_file()):
        raise InputError(f"cannot write {output}: a model needs an ordinary file")
    if any(same_file(name, output) for name in inputs if name):
        raise InputError(f"cannot write {output}: it is also an input")
    check_writable(output)

    from ssp.training.processes import current_team

    leads = current_team().leads
    if not leads:
        logging.getLogger("ssp").setLevel(logging.WARNING)
    checkpoint = Path(f"{output}.checkpoint")
    yield checkpoint, leads
    if leads:
        checkpoint.unlink(missing_ok=True)
