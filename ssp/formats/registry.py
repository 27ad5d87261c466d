"""The formats that predictions can be written in. A writer is imported only when it is used."""

import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ssp.errors import InputError
from ssp.files import PathLike

if TYPE_CHECKING:
    from ssp.formats.writer import Writer


class Format(NamedTuple):
    """A format's name, its writer under ``ssp.formats``, and what its files can hold.

    ``one_protein``: a file holds one protein, so many need a folder.
    ``repeats``: such files may still follow one another on standard output.
    ``structure_only``: there is no place for labels of the user's own.
    """

    name: str
    writer: str
    suffixes: tuple[str, ...]
    binary: bool = False
    one_protein: bool = False
    repeats: bool = False
    structure_only: bool = False

    def writer_class(self) -> type["Writer"]:
        return pkgutil.resolve_name(f"ssp.formats.{self.writer}")


_FORMATS = (
    Format("tsv", "tsv:TsvWriter", (".tsv",)),
    Format("fasta", "state_fasta:FastaWriter", (".fasta", ".fa", ".fas")),
    Format("s4pred", "state_fasta:ThreeLineWriter", (".fas",)),
)
FORMATS = {format.name: format for format in _FORMATS}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def format_of(path: PathLike) -> Format:
    """The first format with the path's suffix, ignoring ``.gz``; otherwise ``tsv``."""
    name = Path(path).name.lower().removesuffix(".gz")
    return next((format for format in _FORMATS if name.endswith(format.suffixes)), FORMATS["tsv"])
