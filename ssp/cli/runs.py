"""What the two long-running commands, train and pretrain, do around a run."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ssp.core.errors import InputError, import_extra
from ssp.storage.devices import is_stream
from ssp.storage.publish import publishing


@contextmanager
def resumable_output(
    output: str, kind: str, inputs: Iterable[str | None], plot: str | None = None
) -> Iterator[tuple[Path, bool]]:
    """Refuse bad outputs early. Yields the checkpoint's path, and whether this process is the one that writes."""
    import_extra("torch", "train")
    from ssp.training.processes import current_process_group

    if is_stream(output) or Path(output).is_dir():
        raise InputError(f"cannot write {output}: a model needs an ordinary file")
    checkpoint = Path(f"{output}.checkpoint")
    if current_process_group().rank > 0:
        logging.getLogger("ssp").setLevel(logging.WARNING)
        yield checkpoint, False
        return
    with publishing([(output, kind), (plot, "plot")], inputs):
        yield checkpoint, True
    checkpoint.unlink(missing_ok=True)
