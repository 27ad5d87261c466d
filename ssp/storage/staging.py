"""Results wait under hidden names until all of a run's are complete and on disk, and then take their own."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from ssp.core.errors import InputError
from ssp.storage.devices import OutputFile, is_stream
from ssp.storage.signals import signals_held

_SYNCING_THREADS = 16
_open_stages: ContextVar[tuple[Stage, ...]] = ContextVar("open_stages", default=())
_mark = ContextVar("what the names of this run's scratch files start with", default="")


class Stage:
    """The outputs of one run.

    Attributes
    ----------
    moves
        The final path of each finished scratch file.
    updates
        The same for files inside a folder of results, which stand alone, and are replaced one by one in this order.
    cleanup
        Closed after the moves, or after a failure.
    inputs_seen
        The state in which the run first found each input.
    """

    def __init__(self, outputs: Iterable[str]) -> None:
        self.outputs = {os.path.realpath(path) for path in outputs}
        self.moves: dict[Path, Path] = {}
        self.updates: dict[Path, Path] = {}
        self.cleanup = ExitStack()
        self.inputs_seen: dict[str, object] = {}
        self._copies: dict[Path, str] = {}

    def scratch_file(self, path: str) -> Path:
        """An empty file that can become ``path``, and is no more widely readable than the file that it replaces."""
        with signals_held(), _refusing(path):
            if is_stream(path):
                import tempfile

                scratch, mode = _hidden_name(Path(tempfile.gettempdir())), 0o600
            else:
                target = Path(os.path.realpath(path))
                scratch, mode = _hidden_name(target.parent), _mode_for(target, path)
            scratch.touch(mode, exist_ok=False)
            self.cleanup.callback(scratch.unlink, missing_ok=True)
        return scratch

    def scratch_folder(self, folder: Path) -> Path:
        """Inside ``folder``, or beside it if it is new, so that renaming never crosses file systems."""
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"cannot write {folder}: it is not a folder")
        scratch = _hidden_name(folder if folder.is_dir() else folder.parent)
        with signals_held(), _refusing(folder):
            scratch.mkdir()
            self.cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        return scratch

    def finished(self, scratch: Path, path: str) -> None:
        if is_stream(path):
            self._copies[scratch] = path
        else:
            sync(scratch)
            self.moves[Path(os.path.realpath(path))] = scratch

    def publish(self) -> None:
        for scratch, path in self._copies.items():
            with scratch.open("rb") as source, io.BufferedWriter(OutputFile(path, path)) as stream:
                shutil.copyfileobj(source, stream)
        with signals_held():
            self._rename_all()

    def _rename_all(self) -> None:
        """No system renames several files at once. So the old ones all step aside first, and not even SIGKILL can
        leave a new file beside an old one. If a move fails, they come back.
        """
        with ExitStack() as undo:
            for target, scratch in self.moves.items():
                if len(self.moves) > 1 and os.path.lexists(target):
                    with _refusing(target):
                        old = target.replace(_old_name(scratch))
                    undo.callback(old.replace, target)
            for target, scratch in (self.updates | self.moves).items():
                if not os.path.lexists(target):
                    undo.callback(_take_back, target, scratch)
                elif target in self.updates:
                    with suppress(OSError):  # without hard links, this file cannot be restored
                        _old_name(scratch).hardlink_to(target)
                        undo.callback(_old_name(scratch).replace, target)
                with _refusing(target):
                    scratch.replace(target)
            undo.pop_all()
        for folder in {target.parent for target in self.updates | self.moves}:
            with suppress(OSError):  # not every system can sync a folder
                sync(folder)
        for scratch in self.moves.values():
            _old_name(scratch).unlink(missing_ok=True)


@contextmanager
def staging(outputs: Iterable[str]) -> Iterator[Stage]:
    """Published if the block succeeds. Within the block, the stage takes whatever is written to ``outputs``."""
    stage, outer = Stage(outputs), _open_stages.get()
    try:
        _open_stages.set((*outer, stage))
        yield stage
        stage.publish()
    finally:
        with signals_held():
            _open_stages.set(tuple(other for other in _open_stages.get() if other is not stage))
            stage.cleanup.close()


def open_stages() -> tuple[Stage, ...]:
    """Outermost first."""
    return _open_stages.get()


@contextmanager
def stage_for(path: str) -> Iterator[Stage]:
    """The stage of the run that declared ``path``, or else one of its own."""
    target = os.path.realpath(path)
    if declared := [stage for stage in open_stages() if target in stage.outputs]:
        yield declared[0]
    else:
        with staging([]) as stage:
            yield stage


@contextmanager
def marked_scratch() -> Iterator[str]:
    """Yields a new mark, by which :func:`remove_scratch` finds the scratch files that are made in the block."""
    token = _mark.set(os.urandom(6).hex())
    try:
        yield _mark.get()
    finally:
        _mark.reset(token)


def remove_scratch(mark: str, outputs: Iterable[str]) -> None:
    """Delete what a killed run left in, or beside, its outputs."""
    import glob
    import tempfile

    for output in outputs:
        target = Path(os.path.realpath(output))
        for folder in [Path(tempfile.gettempdir())] if is_stream(output) else [target.parent, target]:
            with suppress(OSError):
                for scratch in folder.glob(f".ssp-{glob.escape(mark)}{'?' * 12}.partial"):
                    shutil.rmtree(scratch) if scratch.is_dir() else scratch.unlink()


def _hidden_name(folder: Path) -> Path:
    return folder / f".ssp-{_mark.get()}{os.urandom(6).hex()}.partial"


def sync(path: Path) -> None:
    """Without this, a power cut could keep a file's new name and lose its data."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        os.close(descriptor)


def sync_files(paths: Sequence[Path]) -> None:
    """Several at a time, which the file system serves with one write to its journal."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_SYNCING_THREADS) as pool:
        for start in range(0, len(paths), 64 * _SYNCING_THREADS):
            list(pool.map(sync, paths[start : start + 64 * _SYNCING_THREADS]))


@contextmanager
def _refusing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _mode_for(target: Path, shown: str) -> int:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        mode = 0o666
    if target.is_dir() or shown.endswith(("/", os.sep)):
        raise InputError(f"cannot write {shown}: it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {shown}: it is read-only")
    return mode


def _old_name(scratch: Path) -> Path:
    return scratch.with_name(f"{scratch.name}.old")


def _take_back(target: Path, scratch: Path) -> None:
    if not scratch.exists():
        target.replace(scratch)
