"""Telling a file's format from its first lines, even if it is a pipe."""

import io
import re
from pathlib import Path
from typing import TextIO

from ssp.core.errors import InputError
from ssp.read.residues import INDENT
from ssp.storage.files import PathLike

PREVIEW_CHARACTERS = 1 << 16
ALIGNMENT_FORMATS = ("Stockholm", "Clustal")

CLUSTAL_TITLE = r"CLUSTAL\w*(?: .*)?$|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign) .*(?i:multiple sequence alignment)"

_FASTA_HEADER = re.compile(rf"^{INDENT}*+>", re.MULTILINE)
# Each is looked for at the start of the lines above any FASTA header.
_SIGNATURES = {
    "GenPept": r"LOCUS {2,}\S",
    "UniProt": r"ID   \S+ +(?:Reviewed|Unreviewed|STANDARD|PRELIMINARY);",
    "EMBL": r"ID   \S.*;",
    "Stockholm": r"# STOCKHOLM",
    "Clustal": CLUSTAL_TITLE,
    "FASTQ": r"\A\s*+@.*\n.*\n\+",
    "SAM": r"@(?:HD|SQ)\t",
    "GFF": r"##gff-version",
    "VCF": r"##fileformat=VCF",
    "MSF": r"!![AN]A_MULTIPLE_ALIGNMENT|.* MSF: +\d+ ",
    "NEXUS": r"(?i:#NEXUS)",
    "PHYLIP": r"\A\s*+\d+ +\d+ *\n(?!\s*[A-Za-z ]+$)",
    "a HMMER profile": r"HMMER\d",
    "a BLAST report": r"T?BLAST[NPX] \d",
    "PSIPRED's output": r"# PSIPRED [VH]FORMAT",
    "DSSP's output": r"==== Secondary Structure Definition",
    "HTML": r"(?i:<!DOCTYPE html|<html)",
    "XML": r"<\?xml",
    "RTF": r"\A\{\\rtf",
    "PDF": r"\A%PDF",
    "JSON": r'\A\s*+(?:\{\s*+"|\[\s*+[{"\[])',
    "YAML": r"sequences: *\n",
}


def is_read_once(path: PathLike) -> bool:
    """Standard input, a pipe or a device."""
    return path == "-" or (Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()))


class Previewed(io.StringIO):
    """A stream whose start has been looked at, and is still to be read.

    Attributes
    ----------
    start, is_short
        The first characters, and whether they are all that there is.
    top
        As much of them as stands above the first FASTA header.
    """

    def __init__(self, stream: TextIO, name: str) -> None:
        self.start = stream.read(PREVIEW_CHARACTERS)
        self.is_short = len(self.start) < PREVIEW_CHARACTERS
        self.top = self.start[: header.start()] if (header := _FASTA_HEADER.search(self.start)) else self.start
        self._stream = stream
        super().__init__(self.start)
        if "\0" in self.top.strip("\0"):
            raise InputError(f"{name}: not plain text; save it as FASTA in UTF-8")

    def signature(self) -> str | None:
        """The format that announces itself in the first lines, if any does."""
        if not self.top:
            return None
        top = self.top.replace("\xa0", " ")  # as copied from a web page
        return next((name for name, mark in _SIGNATURES.items() if re.search(f"(?m)^(?:{mark})", top)), None)

    def read(self, size: int | None = -1, /) -> str:
        if size is None or size < 0:
            return super().read() + self._stream.read()
        text = super().read(size)
        return text + self._stream.read(size - len(text))

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline(size)
        return line if line.endswith("\n") else line + self._stream.readline(max(size - len(line), -1))
