"""Naming chains after their files."""

import os
import re
from collections import Counter
from pathlib import Path

from ssp.storage.files import PathLike
from ssp.storage.names import DistinctNames

_SUFFIX = re.compile(r"\.(pdb\d*|ent|cif|mmcif|dssp)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
# Ids end up in tables, spreadsheets and FASTA headers.
_UNSAFE_IN_ID = re.compile(r"[^\w./+-]|^[+-]")


def has_structure_suffix(path: PathLike) -> bool:
    return _SUFFIX.search(os.fspath(path)) is not None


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
        self._names = DistinctNames("~")

    def next(self, entry: str, chain: str) -> str:
        return self._names.claim(_UNSAFE_IN_ID.sub("_", f"{entry}_{chain}" if chain else entry) or "_")
