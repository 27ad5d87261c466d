"""PDB files as programs really write them, put back into the columns that gemmi reads."""

import re
from collections.abc import Iterator
from itertools import pairwise

import gemmi

from ssp.core.errors import InputError
from ssp.read.structures.amino_acids import is_amino_acid_name, three_letter_name
from ssp.read.structures.detection import ATOM_RECORD, before_atoms

_TER_RECORD = re.compile(r"TER(?![A-Za-z_])")
_END_RECORD = re.compile(r"END(MDL)?(?!\S)|MODEL +\d+\s*$")
_HEADER_RECORDS = ("TITLE ", "EXPDTA", "SEQRES", "MODRES", "CRYST1")
# Old entries have line numbers where the element and the charge now stand.
_COLUMNS = 76
_LONG_SERIAL = re.compile(r"(?<=^.{6}\d{5})\d+(?= )")
# The coordinates, found by their decimal points, say where a chain name ends.
_LONG_CHAIN = re.compile(r".{20} (\S{2,}?)(?!0\d)[ \d-]{3}\d.   (?:.{4}\.\d{3}){3}")
# No force field has a second state of these, so a letter after one of them begins a chain id.
_ONE_STATE = ("ALA", "GLN", "GLY", "ILE", "LEU", "MET", "PRO", "SER", "THR", "VAL")

# An atom's line and its chain's name, if that did not fit the columns; or None for a TER record.
_Record = tuple[str, str] | None


def read_pdb(text: str) -> gemmi.Structure:
    """The first model, with a chain for each run of atoms between TER records, changes of name and repeats."""
    header = [line for line in before_atoms(text).split("\n") if line.startswith(_HEADER_RECORDS)]
    names, body = [], []
    for name, atoms in _runs(list(_first_model(text.split("\n")))):
        names.append(name)
        body += [*atoms, "TER"]
    structure = gemmi.read_pdb_string("\n".join(header + body), max_line_length=_COLUMNS, split_chain_on_ter=True)
    for chain, name in zip(structure[0], names, strict=True):
        chain.name = name
    return structure


def _first_model(lines: list[str]) -> Iterator[_Record]:
    started = False
    for number, line in enumerate(lines, 1):
        if ATOM_RECORD.match(line):
            started = True
            if record := _in_columns(line, number):
                yield record
        elif _TER_RECORD.match(line):
            yield None
        elif started and _END_RECORD.match(line):
            return


def _in_columns(line: str, number: int) -> _Record:
    """A long serial number or chain name shifts all that follows. Solvent that is beyond repair is left out."""
    if _has_coordinates(line):
        return line, ""
    line = _LONG_SERIAL.sub("", line)
    if _has_coordinates(line):
        return line, ""
    if (chain := _LONG_CHAIN.match(line)) and _has_coordinates(mended := f"{line[:21]} {line[chain.end(1) :]}"):
        return mended, chain[1]
    if len(line) >= 54 and not any(map(is_amino_acid_name, re.findall("[A-Z]{3}", line[6:]))):
        return None
    raise InputError(f"line {number} is cut short, or its coordinates are not in columns 31 to 54: {line[:80]}")


def _has_coordinates(line: str) -> bool:
    try:
        float(line[30:38]), float(line[38:46]), float(line[46:54])
    except ValueError:
        return False
    return len(line) >= 54 and "\0" not in line and not line[30:38].strip().isdigit()


def _runs(records: list[_Record]) -> Iterator[tuple[str, list[str]]]:
    """Where numbering starts again a new run does, or gemmi would add its atoms to the earlier residues."""
    two_letter_ids = _two_letter_ids([record[0] for record in records if record])
    name, residue, atoms, seen = "", "", list[str](), set[str]()
    for record in [*records, None]:
        line, chain = record or ("", "")
        if line and line[20] != " " and line[20:22] not in two_letter_ids:
            line = f"{line[:17]}{three_letter_name(line[17:21])} {line[21:]}"
        chain = chain or line[20:22].strip()
        atom = line[12:27] + line[72:76]
        if atoms and (not line or chain != name or (line[17:27] != residue and atom in seen)):
            yield name, atoms
            atoms, seen = [], set()
        if line:
            name, residue = chain, line[17:27]
            atoms.append(f"{line[:20]}  {line[22:]}")
            seen.add(atom)


def _two_letter_ids(lines: list[str]) -> set[str]:
    """Column 21 ends a four-letter residue name or begins a chain id. Only an id goes on to the next residue."""
    residues = [line[17:22] for line in lines if line[12:16].strip() == "CA"]
    return {
        first[3:]
        for first, second in pairwise(residues)
        if first[3:] == second[3:] and (first.startswith(_ONE_STATE) or second.startswith(_ONE_STATE))
    }
