"""DSSP's classic output, which has to be read by column."""

import re

from ssp.core.alphabet import RESIDUE_LETTERS
from ssp.core.errors import InputError
from ssp.core.targets import SS8
from ssp.read.structures.residues import Residue, ResolvedChain

_TABLE_HEADER = re.compile(r"^  #  RESIDUE AA STRUCTURE.*\n?", re.MULTILINE)
_RESIDUE_COUNT = re.compile(r"^([ \d]{4}\d).{0,20}TOTAL NUMBER OF RESIDUES", re.MULTILINE)
_VERSION = re.compile(r"by the program DSSP, ([\w .,/()-]{1,100})")
_ROW = re.compile(
    r".{5}(?:.{8}!(?P<end>\*)?|(?P<number> *-?\d+)(?<=^.{10})(?P<code>.)(?P<chain>.).(?P<aa>.)..(?P<state>.))"
)
_NUMBER = re.compile(r" *-?\d+(\.\d)?")

# Coil is a space, and P is version 4's polyproline helix.
_STATES = {state: state for state in SS8.letters} | {" ": "C", "P": "C"}


def is_dssp(text: str) -> bool:
    return _TABLE_HEADER.search(text) is not None


def dssp_version(text: str) -> str:
    version = _VERSION.search(text)
    return f"DSSP file, {version[1].strip()}" if version else "DSSP file"


def read_dssp(text: str) -> list[ResolvedChain]:
    """Chains end where the file marks an end, because their names may have been cut to one letter."""
    header = _TABLE_HEADER.search(text)
    if not header:
        raise InputError("not in DSSP's classic format")
    chains: list[ResolvedChain] = []
    rows, chain_ended, broken = 0, True, False
    first_line = text.count("\n", 0, header.end()) + 1
    for line_number, line in enumerate(text[header.end() :].split("\n"), first_line):
        if not line.strip():
            continue
        row = _match_row(line, line_number)
        if row["number"] is None:
            chain_ended, broken = chain_ended or bool(row["end"]), True
            continue
        rows += 1
        if chain_ended or row["chain"].strip() != chains[-1].name:
            chains.append(ResolvedChain(row["chain"].strip(), []))
        residues = chains[-1].residues
        letter, number = _amino_acid(row["aa"]), int(row["number"])
        # A mixed position has a row for each type. But mkdssp 4.6 numbers every residue 0 in some files.
        if residues and number and residues[-1].author_number == (number, row["code"]):
            residues[-1].letters += letter
        else:
            residues.append(Residue(letter, number, row["code"], follows_break=broken, state=_STATES[row["state"]]))
            residues[-1].area, residues[-1].phi, residues[-1].psi = _measures(line)
        chain_ended = broken = False
    if (count := _RESIDUE_COUNT.search(text, 0, header.start())) and rows < int(count[1]):
        raise InputError(f"cut short: it has {rows:,} of its {int(count[1]):,} residues")
    return chains


def _match_row(line: str, line_number: int) -> re.Match[str]:
    row = _ROW.match(line)
    if not row:
        raise InputError(f"line {line_number} is not a row of DSSP output")
    if row["state"] and row["state"] not in _STATES:
        raise InputError(f"line {line_number} has the unknown DSSP state {row['state']!r}")
    return row


def _measures(line: str) -> tuple[float | None, float | None, float | None]:
    """The area, phi and psi. An angle is 360 where it has no neighbour to be measured by."""
    area, phi, psi = (
        float(field) if _NUMBER.fullmatch(field) else None for field in (line[34:38], line[103:109], line[109:115])
    )
    return area, None if phi == 360 else phi, None if psi == 360 else psi


def _amino_acid(letter: str) -> str:
    """The two cysteines of a disulphide share a lower-case letter."""
    if letter.islower():
        return "C"
    return letter if letter in RESIDUE_LETTERS else "X"
