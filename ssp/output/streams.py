"""One format in one file."""

from contextlib import ExitStack, closing
from typing import Protocol

from ssp.files import PathLike, atomic_path, write_text
from ssp.formats.registry import Format
from ssp.prediction import Prediction


class Sink(Protocol):
    """Takes predictions. What it wrote appears when the ``ExitStack`` that it was opened on closes cleanly."""

    def add(self, prediction: Prediction) -> None: ...

    def finish(self) -> None: ...


class FileSink:
    def __init__(self, stack: ExitStack, path: PathLike, format: Format) -> None:
        out = stack.enter_context(atomic_path(path) if format.binary else write_text(path))
        self._writer = stack.enter_context(closing(format.writer_class()(out)))
        self._begun = False

    def add(self, prediction: Prediction) -> None:
        if not self._begun:
            self._writer.begin(prediction)
            self._begun = True
        self._writer.write(prediction)

    def finish(self) -> None:
        self._writer.end()
