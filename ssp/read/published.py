"""Labelled sets as others publish them, turned into the rows of our own table. docs/tables.md lists the layouts."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from ssp.core.cell_text import parse_letters
from ssp.core.errors import InputError, InputWarning
from ssp.read.residues import looks_like_nucleotides
from ssp.read.table import Header, Row, column_name, table_rows

# RCSB's ss.txt has two records for each chain, and its ss_dis.txt a third.
_RCSB_HEADER = re.compile(r">(\S+):(sequence|secstr|disorder)\s*")
_RCSB_COLUMNS = Header([], ["id", "sequence", "ss8", "mask"], {"id": 0, "sequence": 1, "ss8": 2, "mask": 3})
_RCSB_RESOLVED = str.maketrans("-X", "10")
_SPACED_BITS = re.compile(r"[01](\.0)? |[01]\.0$")
_FLIP = str.maketrans("01", "10")


def labelled_rows(lines: Iterator[str], name: str) -> Iterator[Row]:
    """The rows of a table in any layout that we know, or of RCSB's ``ss.txt``."""
    top = _first_lines(lines)
    if top and _RCSB_HEADER.fullmatch(top[-1]):
        return _rcsb_rows(chain(top, lines), name)
    return map(_in_our_terms, table_rows(chain(top, lines), name))


def _first_lines(lines: Iterator[str]) -> list[str]:
    """Up to and with the first that is not blank."""
    top = []
    for line in lines:
        top.append(line)
        if line.strip():
            break
    return top


def _in_our_terms(row: Row) -> Row:
    cells = row.cells
    if "chain_code" in cells and "id" not in map(column_name, row.header.headings) and "id" in cells:
        cells["id"] = f"{cells['id'].strip()}_{cells['chain_code'].strip()}"
    sequence = cells.get("sequence", "").strip()
    spaced = len(sequence) > 1 and not sequence[1::2].strip()
    if spaced:
        cells["sequence"] = sequence = sequence[::2]
    # A star that has a state stands for a rare residue, and not for a stop.
    if "*" in sequence and any(len(cells.get(column, "").strip()) == len(sequence) for column in ("ss8", "ss3")):
        cells["sequence"] = sequence.replace("*", "X")
    if cells.keys() & {"dssp3", "dssp8"} and _SPACED_BITS.match(cells.get("disorder", "").strip()):
        _use_netsurfp_masks(row, len(sequence))
    return row


def _use_netsurfp_masks(row: Row, length: int) -> None:
    """Its ``disorder`` is 1.0 for a *resolved* residue, and ``cb513_mask`` is 1.0 inside the domain that is scored."""
    with row.located():
        masks = [
            parse_letters(row.cells[name], length, name) for name in ("disorder", "cb513_mask") if name in row.cells
        ]
    both = "".join(map(min, masks[0], masks[-1], strict=True))
    row.cells.setdefault("mask", both)
    row.cells["disorder"] = masks[0].translate(_FLIP)
    row.cells["disorder_mask"] = masks[1] if len(masks) > 1 else "1" * length


def _rcsb_rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    nucleic_acids = 0
    for identifier, group in groupby(_rcsb_records(lines, name), key=lambda record: record[1]):
        records = list(group)
        parts = {kind: text for _, _, kind, text in records}
        row = Row(name, records[0][0], {"id": identifier.replace(":", "_")}, _RCSB_COLUMNS, [])
        if len(parts) < len(records) or not {"sequence", "secstr"} <= parts.keys():
            raise row.error("it needs one sequence record and one secstr record")
        residues = [text for line in parts["sequence"] if (text := line.strip())]
        row.cells["sequence"] = "".join(residues)
        row.cells["ss8"] = _rcsb_states(parts["secstr"], residues)
        row.cells["mask"] = "".join(map(str.strip, parts.get("disorder", []))).translate(_RCSB_RESOLVED)
        if looks_like_nucleotides(row.cells["sequence"]) and not row.cells["ss8"].strip("C"):
            nucleic_acids += 1
        else:
            yield row._replace(written=list(row.cells.values()))
    if nucleic_acids:
        warnings.warn(f"{name}: chains of DNA or RNA left out: {nucleic_acids:,}", InputWarning, stacklevel=2)


def _rcsb_records(lines: Iterable[str], name: str) -> Iterator[tuple[int, str, str, list[str]]]:
    """The line, chain, kind and text of each. Biopython's FASTA parsers would drop the spaces, which are coil."""
    record = None
    for number, line in enumerate(lines, start=1):
        if line.lstrip("\ufeff").startswith(">"):
            if not (header := _RCSB_HEADER.fullmatch(line.lstrip("\ufeff"))):
                raise InputError(f"{name}, line {number}: a header of ss.txt ends in :sequence, :secstr or :disorder")
            if record:
                yield record
            record = (number, header[1], header[2], list[str]())
        elif record:
            record[3].append(line)
    if record:
        yield record


def _rcsb_states(lines: list[str], residues: list[str]) -> str:
    """Editors drop the spaces at line ends. They are put back, by the lengths of the sequence's lines."""
    states = [line.rstrip("\n") for line in lines]
    if sum(map(len, states)) < sum(map(len, residues)) and lines and lines[-1].endswith("\n"):
        states[: len(residues)] = [line.ljust(len(above)) for line, above in zip(states, residues, strict=False)]
    return "".join(states).replace(" ", "C")
