"""Predictions with a line for each residue: PSIPRED's and S4PRED's ss2, Porter's table, NetSurfP's CSV and ours."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ssp.core.errors import InputError
from ssp.core.targets import SS3, SS8
from ssp.read.table import column_name
from ssp.read.tool_records import Record
from ssp.storage.files import compression_of
from ssp.write.cells import without_mark

_CSV_KEYS = ("id", "seq", "n")
# A line that has each of the keys as a cell.
CSV_HEADER: re.Pattern[str] = re.compile(
    "(?im)^" + "".join(rf'(?=(?:.*[,;\t])?[ "]*{key}[ "]*(?:[,;\t]|$))' for key in _CSV_KEYS)
)
PORTER_HEADER: re.Pattern[str] = re.compile(r"(?im:^#\s*(?:\w+\s+)?AA\s+SS\s)")

_SS2_LETTERS = "CHE"
_SS2_ZERO = 0.0005
_SS2_SCORE = re.compile(r"[0-9]{0,2}\.?[0-9]+([eE]-[0-9]+)?")
_PORTER_WORDS = {"HELIX": "H", "SHEET": "E", "STRAND": "E", "COIL": "C"}
_NETSURFP_NAMES = {"q3": SS3.name, "q8": SS8.name}
_PROBABILITY = re.compile(r"p\[(.+)_(.)\]", re.IGNORECASE)


def id_from_file(name: str) -> str:
    """For formats that hold none."""
    return Path(Path(name).stem if compression_of(name) else name).stem


def read_vertical(lines: Iterable[str], name: str) -> Iterator[Record]:
    """Position, residue, state and scores. These are of coil, helix and strand, unless a header says otherwise.

    A new protein begins wherever the first position comes again, as in S4PRED's output.
    """
    rows: list[list[str]] = []
    letters, zero, first_line = _SS2_LETTERS, _SS2_ZERO, 0

    def record() -> Iterator[Record]:
        if rows:
            _, residues, states, *scores = zip(*rows, strict=True)
            track = SS3.name if len(letters) == len(SS3) else SS8.name
            where, by_letter = f"{name}, line {first_line}", dict(zip(letters, scores, strict=True))
            yield Record(
                where, id_from_file(name), "".join(residues), {track: "".join(states)}, {track: by_letter}, zero
            )
            rows.clear()

    for number, line in enumerate(lines, start=1):
        fields = line.split()
        if header := PORTER_HEADER.match(line):
            yield from record()
            letters, zero = _letters_of_header(line[header.end() :].split(), f"{name}, line {number}"), _SS2_ZERO / 10
        if not fields or fields[0].startswith("#"):
            continue
        if not _is_residue_line(fields, letters):
            raise InputError(
                f"{name}, line {number}: a residue's line is a position, a residue, a state, "
                f"and the scores of {', '.join(letters)}"
            )
        if rows and fields[0] in (rows[0][0], "1"):
            yield from record()
        if not rows:
            first_line = number
        elif int(fields[0]) != (expected := int(rows[-1][0]) + 1):
            raise InputError(f"{name}, line {number}: position {fields[0]} should be {expected}")
        rows.append(fields)
    yield from record()


def _letters_of_header(words: list[str], where: str) -> str:
    letters = "".join(_PORTER_WORDS.get(word.upper(), word.upper()) for word in words)
    if sorted(letters) not in (sorted(SS3.letters), sorted(SS8.letters)):
        raise InputError(f"{where}: the header must name three or eight states, as in Helix, Sheet, Coil")
    return letters


def _is_residue_line(fields: list[str], letters: str) -> bool:
    return (
        len(fields) == 3 + len(letters)
        and bool(re.fullmatch(r"-?[0-9]{1,9} [A-Za-z] [A-Za-z]", " ".join(fields[:3])))
        and all(map(_SS2_SCORE.fullmatch, fields[3:]))
    )


def read_residue_csv(lines: Iterable[str], name: str) -> Iterator[Record]:
    """NetSurfP 3.0 quotes nothing, so the commas of a FASTA header end up among its cells."""
    numbered = enumerate(lines, start=1)
    header = next(line for _, line in numbered if CSV_HEADER.match(line))
    delimiter = max(",;\t", key=header.count)
    header_cells = _cells(header, delimiter)
    headings = list(map(without_mark, header_cells))
    id, residue, position = keys = [[*map(str.lower, headings), key].index(key) for key in _CSV_KEYS]
    if max(keys) == len(headings):
        raise InputError(f"{name}: the header's quotation marks or separators are misplaced")
    rows: list[list[str]] = []
    where = name
    for number, line in numbered:
        cells = _cells(line, delimiter)
        if not any(cells) or cells == header_cells:
            continue
        if (surplus := len(cells) - len(headings)) > 0:
            cells[id : id + surplus + 1] = [delimiter.join(cells[id : id + surplus + 1])]
        if surplus < 0 or len(cells[residue]) != 1:
            raise InputError(f"{name}, line {number}: it is not the header's {len(headings)} cells of one residue")
        if rows and (cells[id] != rows[0][id] or cells[position] == rows[0][position]):
            yield _csv_record(where, headings, rows)
            rows = []
        if not rows:
            where = f"{name}, line {number}"
        rows.append(cells)
    if rows:
        yield _csv_record(where, headings, rows)


def _cells(line: str, delimiter: str) -> list[str]:
    quoted = '"' in line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if quoted else line.split(delimiter)
    return list(map(str.strip, cells))


def _csv_record(where: str, headings: list[str], rows: list[list[str]]) -> Record:
    cells: dict[str, list[str]] = {}
    scores: dict[str, dict[str, Sequence[str]]] = {}
    for heading, column in zip(headings, zip(*rows, strict=True), strict=True):
        # A comma among the digits of one number can only be a decimal one.
        items = [item.replace(",", ".") if len(item) > 1 and heading.lower() != "id" else item for item in column]
        if match := _PROBABILITY.fullmatch(heading):
            track = _track_name(match[1])
            scores.setdefault(track, {})[match[2].upper() if track in _NETSURFP_NAMES.values() else match[2]] = items
        elif heading:
            cells[_track_name(heading)] = items
    id, *_ = without_mark(cells["id"][0]).lstrip(">").split() or [""]
    return Record(where, id, "".join(cells["seq"]), cells, scores)


def _track_name(heading: str) -> str:
    return _NETSURFP_NAMES.get(column_name(heading), column_name(heading))
