"""Outputs that are written to and never replaced: pipes, devices, and descriptors such as ``/dev/stdout``."""

import errno
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_DESCRIPTOR = re.compile(r"/(?:dev|proc/[0-9]+(?:/task/[0-9]+)?)/fd/([0-9]+)")
_MOST_LINKS = 40
_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


def descriptor_of(path: str) -> int | None:
    """The open descriptor that the path names. Resolving it would give the file that the shell redirected to."""
    link = Path(path)
    for _ in range(_MOST_LINKS):
        link = Path(os.path.realpath(link.parent), link.name)
        if named := _DESCRIPTOR.fullmatch(str(link)):
            return int(named[1])
        if not os.path.islink(link):  # noqa: PTH114, which never raises
            break
        link = link.parent / link.readlink()
    return None


def is_stream(path: str) -> bool:
    if path == "-" or descriptor_of(path) is not None:
        return True
    return os.path.exists(path) and not (Path(path).is_file() or Path(path).is_dir())  # noqa: PTH110


class OutputFile(io.FileIO):
    """A file or stream whose write errors give the name that the user knows it by."""

    def __init__(self, path: str | Path, shown: str) -> None:
        descriptor = descriptor_of(str(path))
        self._shown = shown
        try:
            super().__init__(path if descriptor is None else os.dup(descriptor), "w")
        except OSError as error:
            error.filename = shown
            raise

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            error.filename = self._shown
            raise


@contextmanager
def naming_write_errors(shown: str, scratch: Path | None = None) -> Iterator[None]:
    """For what others' code writes: a full disk comes with no file name, or with that of our scratch file."""
    try:
        yield
    except OSError as error:
        if error.filename is None and error.errno in _WRITE_ERRORS:
            error.filename = shown
        elif scratch and (failed := Path(str(error.filename))).is_relative_to(scratch):
            error.filename = str(shown / failed.relative_to(scratch))
        raise
