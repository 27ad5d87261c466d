"""The index of an output folder: which id each file holds. It also tells our files from the user's."""

import csv
import io
import re
from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from pathlib import Path

from ssp.core.errors import InputError

INDEX_NAME = "index.tsv"
_HEADER = ["id", "file"]

_LONGEST_STEM = 100
_UNSAFE = re.compile(r"[^A-Za-z0-9._+-]|^[.-]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def read_index(folder: Path) -> dict[str, str]:
    """The id of each file that earlier runs wrote."""
    path = folder / INDEX_NAME
    if not path.exists():
        return {}
    try:
        with path.open(encoding="utf-8", newline="") as text:
            header, *rows = csv.reader(text, "excel-tab")
        if header == _HEADER:
            return {name: id for id, name in rows}
    except (ValueError, csv.Error):
        pass
    raise foreign_file(path)


def extend_index(folder: Path, ids: Mapping[str, str]) -> None:
    """Appends in one write, so that jobs which share a folder keep one another's rows."""
    path = folder / INDEX_NAME
    rows = io.StringIO()
    table = csv.writer(rows, "excel-tab", lineterminator="\n")
    if not path.exists():
        table.writerow(_HEADER)
    table.writerows((id, name) for name, id in ids.items())
    with path.open("ab") as file:
        file.write(rows.getvalue().encode())


def foreign_file(path: Path) -> InputError:
    return InputError(f"cannot write {path}: it is not ssp's own output; move it or choose another folder")


class FileStems:
    """Gives each protein a safe file name of its own, even where the file system ignores case.

    An id gets the name that it had in earlier runs, and never that of another id.
    """

    def __init__(self, earlier: Mapping[str, str]) -> None:
        stems = {Path(name).stem: id for name, id in earlier.items() if id}
        self._taken = {stem.lower() for stem in stems}
        self._reusable: defaultdict[str, deque[str]] = defaultdict(deque)
        for stem, id in stems.items():
            self._reusable[id].append(stem)
        self._uses: Counter[str] = Counter()

    def claim(self, id: str) -> str:
        if self._reusable.get(id):
            return self._reusable[id].popleft()
        safe = _UNSAFE.sub("_", id[:_LONGEST_STEM])
        if not safe or _WINDOWS_DEVICE.match(safe):
            safe = f"_{safe}"
        stem = safe
        while stem.lower() in self._taken:
            self._uses[safe.lower()] += 1
            stem = f"{safe}~{self._uses[safe.lower()] + 1}"  # no safe name has a tilde
        self._taken.add(stem.lower())
        return stem
