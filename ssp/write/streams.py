"""One format in one file."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Protocol

from ssp.core.errors import InputError
from ssp.core.prediction import Prediction
from ssp.storage.devices import is_stream
from ssp.storage.files import PathLike, atomic_path, write_text
from ssp.write.formats.registry import Format


class Sink(Protocol):
    """Takes predictions. ``finish`` completes its files; on failure, the ``ExitStack`` it was given closes them."""

    def add(self, prediction: Prediction) -> None: ...

    def finish(self) -> None: ...


class FileSink:
    def __init__(self, stack: ExitStack, path: PathLike, format: Format) -> None:
        self._open = stack.enter_context(ExitStack())
        out = self._open.enter_context(atomic_path(path) if format.binary else write_text(path))
        self._writer = self._open.enter_context(closing(format.open(out)))
        self._begun = False

    def add(self, prediction: Prediction) -> None:
        if not self._begun:
            self._writer.begin(prediction)
            self._begun = True
        self._writer.write(prediction)

    def finish(self) -> None:
        self._writer.end()
        self._open.close()


class OneProteinSink:
    """A one-protein format, bound for a place that cannot become a folder."""

    def __init__(self, stack: ExitStack, path: str, format: Format) -> None:
        self._file = FileSink(stack, path, format)
        self._held: list[Prediction] = []
        place = "standard output" if path == "-" else path if is_stream(path) else f"the existing file {path}"
        self._refusal = f"{format.name} takes a file for each protein: write to a folder, not to {place}"

    def add(self, prediction: Prediction) -> None:
        if self._held:
            raise InputError(self._refusal)
        self._held.append(prediction)

    def finish(self) -> None:
        self._file.add(*self._held)
        self._file.finish()


def write_alone(prediction: Prediction, path: Path, format: Format) -> None:
    """Straight to ``path``, which is in a folder that appears whole or not at all."""
    with ExitStack() as stack:
        out = path if format.binary else stack.enter_context(path.open("w", encoding="utf-8", newline=""))
        writer = stack.enter_context(closing(format.open(out)))
        writer.begin(prediction)
        writer.write(prediction)
        writer.end()
