"""Finding structure files, and naming their chains."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ssp.core.errors import InputError
from ssp.storage.files import PathLike

_SUFFIX = re.compile(r"\.(pdb\d*|ent|cif|mmcif|dssp)(\.gz)?$", re.IGNORECASE)
# Ids end up in tables, spreadsheets and FASTA headers.
_UNSAFE_IN_ID = re.compile(r"[^\w./+-]|^[+-]")


def has_structure_suffix(path: PathLike) -> bool:
    return _SUFFIX.search(os.fspath(path)) is not None


def find_structures(paths: Iterable[PathLike]) -> list[Path]:
    """Named files whatever their suffix, and the structure files under named folders; each file once."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: No such file or directory")
        for file in _structures_under(path) if path.is_dir() else [path]:
            files.setdefault(Path(os.path.realpath(file)), file)
    if not files:
        raise InputError("found no .pdb, .ent, .cif, .mmcif or .dssp file, gzipped or not")
    return list(files.values())


def _structures_under(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}") from error

    visited = set()
    for folder, subfolders, names in os.walk(top, onerror=refuse, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if has_structure_suffix(name) and name[0] != ".")


def entry_names(files: list[Path]) -> list[str]:
    """``1ubq`` for ``x/1ubq.pdb.gz``; where that is ambiguous, ``1ubq.pdb.gz`` or more of the path."""
    names = [_SUFFIX.sub("", file.name) for file in files]
    for depth in range(1, max(len(file.parts) for file in files) + 1):
        counts = Counter(names)
        names = [
            name if counts[name] == 1 else Path(*file.parts[-depth:]).as_posix()
            for name, file in zip(names, files, strict=True)
        ]
    return names


class ChainIds:
    """Hands out ``ENTRY_CHAIN``, with ``~2``, ``~3`` and so on after any repeat."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def next(self, entry: str, chain: str) -> str:
        plain = _UNSAFE_IN_ID.sub("_", f"{entry}_{chain}" if chain else entry) or "_"
        self._uses[plain] += 1
        return plain if self._uses[plain] == 1 else f"{plain}~{self._uses[plain]}"
