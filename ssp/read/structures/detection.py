"""Telling a structure by its first lines, without the cost of importing its parser."""

import re

# About twice the largest entry of the PDB.
MAX_FILE_CHARACTERS = 500_000_000

# Whole upper-case words, because Rosetta's scores follow the atoms under names such as `atom_pair` and `model`.
ATOM_RECORD = re.compile(r"ATOM[ \d]|HETATM[^_]")
_ATOM_LINE = re.compile(f"^(?:{ATOM_RECORD.pattern})", re.MULTILINE)
_MMCIF = re.compile(r"^[ \t]*+data_\S*+\s++(?:#.*+\s++)*+(?:_\w+\.|loop_)", re.MULTILINE | re.IGNORECASE)
# Records with the fields that the format gives them, since ATOM or MODEL alone could be a peptide or a heading.
_PDB = re.compile(
    r"^(?:(?:ATOM  |HETATM).{20,30}\d\.\d{3}[ \d-]{2,8}\.\d{3}"
    r"|HEADER    .{40}\d\d-[A-Z]{3}-\d\d|CRYST1[ \d]{5}\.\d{3}|SEQRES [ \d]{2}\d"
    r"|(?:REMARK\b.*\n){3}|EXPDTA    [A-Z])",
    re.MULTILINE,
)


def before_atoms(text: str) -> str:
    """What follows the first atom may be scores, or the headers of later frames."""
    first_atom = _ATOM_LINE.search(text)
    return text[: first_atom.start()] if first_atom else text


def is_mmcif(text: str) -> bool:
    return _MMCIF.search(text) is not None


def is_structure(first_lines: str) -> bool:
    """Whether a file that starts so is PDB or mmCIF."""
    return is_mmcif(first_lines) or _PDB.search(first_lines) is not None
