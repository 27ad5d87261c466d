"""A folder of results: a file per protein, several formats, or both."""

import os
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from ssp.core.errors import InputError, InputWarning
from ssp.core.prediction import Prediction
from ssp.storage.devices import naming_write_errors
from ssp.storage.locks import folder_locked
from ssp.storage.publish import Inputs
from ssp.storage.staging import Stage, sync, sync_files
from ssp.write.formats.registry import Format
from ssp.write.index import (
    INDEX_NAME,
    RUN_STEM,
    FileStems,
    Identity,
    Index,
    foreign_file,
    read_index,
    run_stem,
    write_index,
)
from ssp.write.streams import FileSink, write_alone


class FolderSink:
    """Gathers files in a hidden folder, from which they are published.

    A file is replaced only if the folder's index lists it, and the new one holds every protein that it held.
    """

    def __init__(self, stage: Stage, stack: ExitStack, path: str, formats: Sequence[Format], inputs: Inputs) -> None:
        self._folder, self._inputs = Path(path), inputs
        self._stage = stage
        self._scratch = self._stage.scratch_folder(self._folder)
        stack.enter_context(naming_write_errors(path, self._scratch))
        self._earlier = read_index(self._folder)
        self._stems = FileStems(self._earlier)
        self._proteins: list[Identity] = []
        self._scratch_stems: list[str] = []
        self._one_protein = {format.suffixes[0]: format for format in formats if format.one_protein}
        self._whole_run = {
            format.suffixes[0]: FileSink(stack, self._reserve(RUN_STEM + format.suffixes[0]), format)
            for format in formats
            if not format.one_protein
        }

    def add(self, prediction: Prediction) -> None:
        self._proteins.append(Identity.of(prediction.id, prediction.sequence))
        for file in self._whole_run.values():
            file.add(prediction)
        if self._one_protein:
            self._scratch_stems.append(stem := self._stems.claim(self._proteins[-1]))
            for suffix, format in self._one_protein.items():
                write_alone(prediction, self._reserve(stem + suffix), format)

    def finish(self) -> None:
        """Other jobs may have used the folder meanwhile, so the names are settled only now, under its lock."""
        for file in self._whole_run.values():
            file.finish()
        sync_files(list(self._scratch.iterdir()))
        self._stage.cleanup.enter_context(folder_locked(self._folder))
        earlier = read_index(self._folder)
        index = dict(earlier)
        # The index goes first: after SIGKILL it may list a file that is missing, but never misses one of ours.
        moves = {self._folder / INDEX_NAME: self._scratch / INDEX_NAME}
        for scratch_name, name, proteins in self._files(earlier):
            self._check_replaceable(name, earlier)
            moves[self._folder / name], index[name] = self._scratch / scratch_name, proteins
        write_index(index, self._scratch / INDEX_NAME)
        sync(self._scratch / INDEX_NAME)
        real = self._folder.resolve()
        if clashes := self._stage.outputs.intersection(str(real / path.name) for path in moves):
            raise InputError(f"the same output is named twice: {clashes.pop()}")
        if self._folder.exists():
            self._stage.updates.update(moves)
        else:
            self._stage.moves[self._folder] = self._scratch

    def _files(self, earlier: Index) -> Iterator[tuple[str, str, Collection[Identity]]]:
        """Each file's name in the hidden folder, its final name, and its proteins."""
        stem = run_stem(earlier, self._whole_run, self._proteins)
        for suffix in self._whole_run:
            yield RUN_STEM + suffix, stem + suffix, self._proteins
        if stem != RUN_STEM:
            self._warn(f"other proteins' results, so this run's are in {stem}{next(iter(self._whole_run))}")
        stems = FileStems(earlier)
        for scratch_stem, protein in zip(self._scratch_stems, self._proteins, strict=False):
            stem = stems.claim(protein)
            for suffix in self._one_protein:
                yield scratch_stem + suffix, stem + suffix, [protein]
        if stems.displaced:
            self._warn(f"results under {len(stems.displaced):,} of these ids; the new are like {stems.displaced[0]}")

    def _warn(self, message: str) -> None:
        warnings.warn(f"{self._folder} already has {message}", InputWarning, stacklevel=2)

    def _reserve(self, name: str) -> Path:
        if name not in self._earlier and os.path.lexists(self._folder / name):
            self._earlier = read_index(self._folder)  # another job may have written it
            self._check_replaceable(name, self._earlier)
        return self._scratch / name

    def _check_replaceable(self, name: str, index: Index) -> None:
        path = self._folder / name
        if os.path.lexists(path):
            self._inputs.protect(path)
            if name not in index or path.is_dir():
                raise foreign_file(path)


class FileOrFolderSink:
    """A one-protein format at a new path, which becomes a file for one protein and a folder for more."""

    def __init__(self, stage: Stage, stack: ExitStack, path: str, format: Format, inputs: Inputs) -> None:
        self._stage, self._stack, self._path, self._format, self._inputs = stage, stack, path, format, inputs
        self._held: list[Prediction] = []
        self._folder: FolderSink | None = None

    def add(self, prediction: Prediction) -> None:
        self._held.append(prediction)
        if self._folder is None and len(self._held) > 1:
            self._folder = FolderSink(self._stage, self._stack, self._path, [self._format], self._inputs)
        while self._folder and self._held:
            self._folder.add(self._held.pop(0))

    def finish(self) -> None:
        sink = self._folder or FileSink(self._stack, self._path, self._format)
        for prediction in self._held:
            sink.add(prediction)
        sink.finish()
