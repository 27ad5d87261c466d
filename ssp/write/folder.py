"""A folder of results: a file per protein, several formats, or both."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ssp.core.errors import InputError
from ssp.core.prediction import Prediction
from ssp.write.formats.registry import Format
from ssp.write.index import FileStems, extend_index, foreign_file, read_index
from ssp.write.plan import Inputs
from ssp.write.streams import FileSink, write_alone


class FolderSink:
    """Gathers files in a hidden folder, and moves them into place at the end.

    It replaces only files that the folder's index lists under the same id.
    """

    def __init__(self, stack: ExitStack, path: str, formats: Sequence[Format], inputs: Inputs) -> None:
        self._folder, self._inputs = Path(path), inputs
        self._earlier = read_index(self._folder)
        self._stems = FileStems(self._earlier)
        self._ids: dict[str, str] = {}
        self._scratch = stack.enter_context(_scratch_folder(self._folder))
        stack.enter_context(self._published())
        self._one_protein = [format for format in formats if format.one_protein]
        self._shared = [
            FileSink(stack, self._reserve("predictions", format, id=""), format)
            for format in formats
            if not format.one_protein
        ]

    def add(self, prediction: Prediction) -> None:
        for file in self._shared:
            file.add(prediction)
        if self._one_protein:
            stem = self._stems.claim(prediction.id)
            for format in self._one_protein:
                write_alone(prediction, self._reserve(stem, format, prediction.id), format)

    def finish(self) -> None:
        for file in self._shared:
            file.finish()

    def _reserve(self, stem: str, format: Format, id: str) -> Path:
        name = stem + format.suffixes[0]
        self._inputs.protect(self._folder / name)
        self._check_replaceable(name, id, self._earlier)
        self._ids[name] = id
        return self._scratch / name

    def _check_replaceable(self, name: str, id: str, index: Mapping[str, str]) -> None:
        path = self._folder / name
        if os.path.lexists(path) and (index.get(name) != id or path.is_dir()):
            raise foreign_file(path)

    @contextmanager
    def _published(self) -> Iterator[None]:
        yield
        if not self._folder.exists():
            extend_index(self._scratch, self._ids)
            with suppress(OSError):  # another job may have just made the folder
                self._scratch.rename(self._folder)
                return
        self._merge()

    def _merge(self) -> None:
        index = read_index(self._folder)
        with ExitStack() as undo:
            for name, id in self._ids.items():
                self._check_replaceable(name, id, index)
                target, replaced = self._folder / name, self._scratch / f".{name}"
                if os.path.lexists(target):
                    target.replace(replaced)
                    undo.callback(replaced.replace, target)
                else:
                    undo.callback(target.unlink, missing_ok=True)
                (self._scratch / name).replace(target)
            extend_index(self._folder, {name: id for name, id in self._ids.items() if index.get(name) != id})
            undo.pop_all()


class FileOrFolderSink:
    """A one-protein format at a new path, which becomes a file for one protein and a folder for more."""

    def __init__(self, stack: ExitStack, path: str, format: Format, inputs: Inputs) -> None:
        self._stack, self._path, self._format, self._inputs = stack, path, format, inputs
        with _scratch_folder(Path(path)):  # an unwritable place fails now
            self._held: list[Prediction] = []
        self._folder: FolderSink | None = None

    def add(self, prediction: Prediction) -> None:
        self._held.append(prediction)
        if self._folder is None and len(self._held) > 1:
            self._folder = FolderSink(self._stack, self._path, [self._format], self._inputs)
        while self._folder and self._held:
            self._folder.add(self._held.pop(0))

    def finish(self) -> None:
        if self._folder is None:
            file = FileSink(self._stack, self._path, self._format)
            file.add(*self._held)
            file.finish()


@contextmanager
def _scratch_folder(folder: Path) -> Iterator[Path]:
    """Inside ``folder``, or beside it if it is new, so that renaming never crosses file systems."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"cannot write {folder}: it is not a folder")
    scratch = (folder if folder.is_dir() else folder.parent) / f".ssp-{secrets.token_hex(6)}.partial"
    try:
        scratch.mkdir()
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
