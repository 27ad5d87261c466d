"""The index of an output folder: which proteins each file holds. It also tells our files from the user's."""

import csv
import hashlib
import os
import re
from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.storage.files import text_writer
from ssp.storage.names import DistinctNames
from ssp.write.cells import as_text, without_mark
from ssp.write.formats.registry import FORMATS

INDEX_NAME = "index.tsv"
RUN_STEM = "predictions"
_HEADER = ["id", "file", "sequence_hash"]

_LONGEST_STEM = 100
_UNSAFE = re.compile(r"[^A-Za-z0-9._+-]|^[.-]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_ONE_PROTEIN = tuple(format.suffixes[0] for format in FORMATS.values() if format.one_protein)
# The index of ssp 0.1 has no hashes, so the files themselves must tell their residues.
_RESIDUES = {
    ".ss2": re.compile(r"^ *[0-9]+ ([A-Z]) ", re.MULTILINE),
    ".horiz": re.compile(r"^  AA: ([A-Z]+)", re.MULTILINE),
    ".a3m": re.compile(r"^>ss_conf .*\n.*\n>.*\n(.*)", re.MULTILINE),
}


class Identity(NamedTuple):
    """What makes two results the same protein's. An empty hash is unknown, and matches no protein."""

    id: str
    sequence_hash: str

    @classmethod
    def of(cls, id: str, sequence: str) -> Identity:
        return cls(id, hashlib.sha256(sequence.encode()).hexdigest()[:16])


type Index = Mapping[str, Collection[Identity]]


def read_index(folder: Path) -> Index:
    """The proteins in each file that earlier runs wrote, and that is still there."""
    path = folder / INDEX_NAME
    if not path.exists():
        return {}
    index: defaultdict[str, list[Identity]] = defaultdict(list)
    present = set(os.listdir(folder))  # noqa: PTH208
    try:
        with path.open(encoding="utf-8-sig", newline="") as text:
            rows = csv.reader(text, "excel-tab")
            if (header := next(rows, None)) not in (_HEADER, _HEADER[:2]):
                raise foreign_file(path)
            for id, name, *hashed in (row for row in rows if len(row) > 1 and row[1] in present):
                known = header == _HEADER and hashed
                index[name] += [Identity(without_mark(id), hashed[0])] if known else _identify(id, folder / name)
    except (UnicodeError, csv.Error) as error:
        raise foreign_file(path) from error
    return dict(index)


def _identify(id: str, path: Path) -> list[Identity]:
    if path.suffix == ".tsv":
        with path.open(encoding="utf-8", errors="replace") as table:
            return [Identity.of(*f"{row}\t".split("\t")[:2]) for row in islice(table, 1, None)] or [Identity(id, "")]
    if path.suffix not in _RESIDUES:
        return [Identity(id, "")]
    residues = _RESIDUES[path.suffix].findall(path.read_text(encoding="utf-8", errors="replace"))
    return [Identity.of(id, "".join(residues).replace("-", "").upper())]


def write_index(index: Index, path: Path) -> None:
    with text_writer(path, str(path)) as text:
        table = csv.writer(text, "excel-tab", lineterminator="\n")
        table.writerow(_HEADER)
        table.writerows((as_text(id), name, hashed) for name, proteins in index.items() for id, hashed in proteins)


def foreign_file(path: Path) -> InputError:
    return InputError(f"cannot write {path}: it is not ssp's own output; move it or choose another folder")


class FileStems:
    """Gives each protein a safe file name of its own, even where the file system ignores case.

    A protein gets the name that it had in earlier runs, and never that of another id or another sequence.
    """

    def __init__(self, earlier: Index) -> None:
        owners: dict[str, Identity] = {}
        for name, (protein, *_) in earlier.items():
            if name.endswith(_ONE_PROTEIN):
                stem = name.rpartition(".")[0]
                owners[stem] = max(protein, owners.get(stem, protein))  # a known hash, if any of its files has one
        self._names = DistinctNames("~", fold_case=True, taken=owners)  # no safe name has a tilde
        self._reusable: defaultdict[Identity, deque[str]] = defaultdict(deque)
        for stem, protein in owners.items():
            self._reusable[protein].append(stem)
        self._earlier_ids = {protein.id for protein in owners.values()}
        self.displaced: list[str] = []  # stems that are new although the folder has that id already

    def claim(self, protein: Identity) -> str:
        if self._reusable.get(protein):
            return self._reusable[protein].popleft()
        safe = _UNSAFE.sub("_", protein.id[:_LONGEST_STEM])
        stem = self._names.claim(f"_{safe}" if not safe or _WINDOWS_DEVICE.match(safe) else safe)
        if protein.id in self._earlier_ids:
            self.displaced.append(stem)
        return stem


def run_stem(earlier: Index, suffixes: Collection[str], proteins: Collection[Identity]) -> str:
    """The first name for the files that hold a whole run under which no protein's result would be lost."""
    names, now = DistinctNames("~"), set(proteins)
    while True:
        stem = names.claim(RUN_STEM)
        if all(now.issuperset(earlier.get(stem + suffix, ())) for suffix in suffixes):
            return stem
