"""Predictions that give each protein as strings or segments: tables, JSON lines, FASTA, horiz and annotations."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any
from urllib.parse import unquote

from ssp.core.errors import InputError
from ssp.core.records import MAX_LENGTH
from ssp.core.targets import SS3, SS8
from ssp.read.dataset import read_sequence
from ssp.read.table import table_rows
from ssp.read.tool_columns import id_from_file
from ssp.read.tool_records import UNNAMED, Record

_HORIZ_LINE = re.compile(r"\s*(Pred|AA): ?(.*)")
_HORIZ_ID = re.compile(r"written by .*?\) (\S+)")
_ANNOTATION_ROWS = ("ss_", "sa_", "aa_")
_GFF_STATES = {"peptide_helix": "H", "beta_strand": "E", "peptide_coil": "C"}
_GFF_NAME = re.compile(r"ID=[^/;]*;Name=([^;]+)")


def read_rows(lines: Iterable[str], name: str) -> Iterator[Record]:
    for row in table_rows(lines, name):
        sequence = read_sequence(row) if "sequence" in row.cells else ""
        yield Record(f"{name}, line {row.line}", row.id, sequence, row.cells)


def read_jsonl(lines: Iterable[str], name: str) -> Iterator[Record]:
    import orjson

    for number, line in enumerate(lines, start=1):
        where = f"{name}, line {number}"
        try:
            if line.strip():
                yield _json_record(where, orjson.loads(line))
        except ValueError, KeyError, TypeError, AttributeError:
            raise InputError(f"{where}: not a prediction in ssp's jsonl, which has one object on each line") from None


def _json_record(where: str, fields: dict[str, Any]) -> Record:
    cells: dict[str, str | list[str]] = {
        key.lower(): value if isinstance(value, str) else list(map(str, value))
        for key, value in fields.items()
        if isinstance(value, str) or (isinstance(value, list) and "probabilities" not in key)
    }
    main = fields.get("alphabet", SS3.name).lower()
    if "labels" in cells:
        cells[main] = cells["labels"]
    prefixes = {name: f"{name}_" for name in cells} | {main: "", SS8.name: "state_"}
    scores = {
        track: dict(zip(fields[f"{prefix}letters"], zip(*fields[f"{prefix}probabilities"], strict=True), strict=True))
        for track, prefix in prefixes.items()
        if fields.get(f"{prefix}letters") and fields.get(f"{prefix}probabilities")
    }
    return Record(where, str(fields["id"]), str(fields.get("sequence", "")), cells, scores)


def has_residue_lines(lines: Iterable[str]) -> bool:
    """Whether the lines under each FASTA header are residues and then states, and not one wrapped string."""
    bodies = [body for _, _, body in _blocks(lines)]
    bodies = bodies[:-1] or bodies  # the last may have been cut by whoever peeks
    if not all(len(body) in (2, 5) and len(body[0]) == len(body[1]) and body[0].isalpha() for body in bodies):
        return False
    firsts, seconds = ("".join(body[line] for body in bodies) for line in (0, 1))
    # Two full lines of a wrapped string are alike in their letters. Residues have more kinds than states.
    return min(len(body[0]) for body in bodies) < 50 or len(set(firsts)) > max(len(SS8), len(set(seconds)) + 3)


def read_three_lines(lines: Iterable[str], name: str) -> Iterator[Record]:
    """S4PRED's ``fas``, which Biopython would read as one sequence. Lines for coil, helix and strand may follow."""
    for number, header, body in _blocks(lines):
        if len(body) not in (2, 5):
            raise InputError(f"{name}, line {number}: a line of residues and a line of states should follow")
        sequence, states, *scores = body
        # S4PRED abbreviates the probabilities of a long protein.
        by_letter = dict(zip("CHE", (line.split() for line in scores if "..." not in line), strict=False))
        yield Record(
            f"{name}, line {number}", _first_word(header), sequence, {UNNAMED: states}, {UNNAMED: by_letter}, 5e-4
        )


def _blocks(lines: Iterable[str]) -> list[tuple[int, str, list[str]]]:
    blocks: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(map(str.strip, lines), start=1):
        if line.startswith(">"):
            blocks.append((number, line[1:], []))
        elif line and blocks:
            blocks[-1][2].append(line)
    return blocks


def read_state_fasta(lines: Iterable[str], name: str) -> Iterator[Record]:
    for id, states in _fasta_records(lines):
        yield Record(name, id, "", {UNNAMED: states})


def read_a3m(lines: Iterable[str], name: str) -> Iterator[Record]:
    """HH-suite's ``ss_pred`` has a letter for each match column of the query, which is the first real row."""
    rows = _fasta_records(lines)
    states = [text for id, text in rows if id.startswith("ss_pred")]
    queries = [row for row in rows if not row[0].startswith(_ANNOTATION_ROWS) and not row[0].endswith("_consensus")]
    if len(states) != 1 or not queries:
        raise InputError(f"{name}: an A3M file should hold one ss_pred row, and its query")
    yield _without_gaps(
        name, queries[0][0], re.sub("[a-z.]", "", queries[0][1]), {SS3.name: states[0].replace(".", "")}
    )


def _fasta_records(lines: Iterable[str]) -> list[tuple[str, str]]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    return [(_first_word(header), text) for header, text in SimpleFastaParser(iter(lines))]


def read_stockholm(lines: Iterable[str], name: str) -> Iterator[Record]:
    from Bio import AlignIO

    try:
        rows = [row for alignment in AlignIO.parse(io.StringIO("".join(lines)), "stockholm") for row in alignment]
    except (ValueError, TypeError, AssertionError) as error:
        raise InputError(f"{name}: not valid Stockholm: {str(error)!r}") from None
    for row in rows:
        cells = {key.removeprefix("GR:").lower(): text for key, text in row.letter_annotations.items()}
        if states := cells.pop("secondary_structure", ""):
            cells[structure_name([states])] = states
        if cells:
            yield _without_gaps(name, row.id, str(row.seq), cells)


def _without_gaps(name: str, id: str, aligned: str, cells: dict[str, str]) -> Record:
    if any(len(text) != len(aligned) for text in cells.values()):
        raise InputError(f"{name}: the states of {id!r} are not one for each of its columns")
    kept = [letter.isalpha() for letter in aligned]
    return Record(name, id, "".join(compress(aligned, kept)), {k: "".join(compress(v, kept)) for k, v in cells.items()})


def structure_name(strings: Iterable[str]) -> str:
    """Of states that may be three or eight."""
    return SS8.name if any(re.search("[GIBTSgibts]", text) for text in strings) else SS3.name


def read_horiz(lines: Iterable[str], name: str) -> Iterator[Record]:
    """Proteins may follow one another, each under its own header."""
    proteins: list[tuple[int, str, dict[str, list[str]]]] = []
    for number, line in enumerate(lines, start=1):
        if "HFORMAT" in line or not proteins:
            named = _HORIZ_ID.search(line)
            proteins.append((number, named[1] if named else id_from_file(name), {"Pred": [], "AA": []}))
        if match := _HORIZ_LINE.match(line):
            proteins[-1][2][match[1]].append(match[2].strip())
    for number, id, parts in proteins:
        if states := "".join(parts["Pred"]):
            yield Record(f"{name}, line {number}", id, "".join(parts["AA"]), {SS3.name: states})


def read_gff3(lines: Iterable[str], name: str) -> Iterator[Record]:
    """The segments of the one track that covers every residue: the three states, or the user's own letters."""
    proteins: dict[tuple[str, str], list[tuple[int, int, str]]] = {}
    for number, line in enumerate(lines, start=1):
        if line.startswith("##FASTA"):
            break
        if line.startswith("#") or not line.strip():
            continue
        fields = line.rstrip("\r\n").split("\t")
        if len(fields) != 9 or not all(re.fullmatch("[0-9]{1,9}", place) for place in fields[3:5]):
            raise InputError(f"{name}, line {number}: a GFF3 feature is nine fields, with a start and an end")
        if own := _GFF_NAME.match(fields[8]) if fields[2] not in _GFF_STATES else None:
            track, letter = unquote(own[1])[:-2].lower(), unquote(own[1])[-1]
        else:
            track, letter = SS3.name, _GFF_STATES.get(fields[2], "")
        if letter:
            proteins.setdefault((unquote(fields[0]), track), []).append((int(fields[3]), int(fields[4]), letter))
    for (id, track), segments in proteins.items():
        yield Record(name, id, "", {track: _joined(sorted(segments), f"{name}, protein {id[:80]!r}")})


def _joined(segments: list[tuple[int, int, str]], where: str) -> str:
    first = after = segments[0][0]
    for start, end, _ in segments:
        if start != after or not start <= end < first + MAX_LENGTH:
            raise InputError(f"{where}: its segments must give each residue one state, but do not at {after}")
        after = end + 1
    return "".join(letter * (end - start + 1) for start, end, letter in segments)


def read_jalview(lines: Iterable[str], name: str) -> Iterator[Record]:
    """A row without a graph is the structure, with coil left empty. Our other rows are labelled ``ssp TRACK``."""
    proteins: list[tuple[int, list[str], dict[str, str | list[str]]]] = []
    for number, line in enumerate(lines, start=1):
        kind, *fields = line.rstrip("\r\n").split("\t")
        if kind == "SEQUENCE_REF" and fields:
            proteins.append((number, fields, {}))
        elif kind.endswith("_GRAPH") and len(fields) > 1 and proteins:
            values = fields[-1].split("|")
            if kind == "NO_GRAPH":
                proteins[-1][2].setdefault(SS3.name, [value or "C" for value in values])
            else:  # a bar is its height, its letter and its colour
                track = fields[0].removeprefix("ssp ").lower()
                proteins[-1][2][track] = [value.split(",")[min(1, value.count(","))] for value in values]
    uses = Counter(fields[0] for _, fields, _ in proteins)
    for number, (id, *start), cells in proteins:
        where = f"{name}, line {number}"
        # Jalview knows NAME/27-86 as NAME, from 27.
        if cells and start and re.fullmatch("[0-9]{1,9}", start[0]):
            last = int(start[0]) + len(next(iter(cells.values()))) - 1
            yield Record(where, f"{id}/{start[0]}-{last}", "", cells)
        if uses[id] == 1:
            yield Record(where, id, "", cells)


def _first_word(header: str) -> str:
    return next(iter(header.split()), "")
