"""Finding structure files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ssp.core.errors import InputError
from ssp.read.structures.ids import has_structure_suffix
from ssp.storage.files import PathLike


def find_structures(paths: Iterable[PathLike]) -> list[Path]:
    """Named files whatever their suffix, and the structure files under named folders; each file once."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: No such file or directory")
        for file in _structures_under(path) if path.is_dir() else [path]:
            files.setdefault(Path(os.path.realpath(file)), file)
    if not files:
        raise InputError("found no .pdb, .ent, .cif, .mmcif or .dssp file, compressed or not")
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
