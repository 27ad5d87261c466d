"""FASTA, PIR, and a sequence with no header at all."""

import io
import re
from collections.abc import Iterator
from itertools import chain

from Bio import SeqIO

from ssp.core.errors import InputError
from ssp.core.records import Protein
from ssp.read.fasta_records import fasta_lines, fasta_records
from ssp.read.lookalikes import STATE_LETTERS, in_blocks, is_three_letter_code
from ssp.read.preview import Previewed
from ssp.read.residues import INDENT, MAX_RECORD_CHARACTERS, TOO_LONG, SequenceError, is_plain, strip_layout
from ssp.read.sequences.checker import Checker

_USUAL_LINE_WIDTHS = range(50, 121, 10)
_SHORTEST_SURE_STATES = 5

_TEXT_LINE = re.compile(rf"^{INDENT}*+[^;\s]", re.MULTILINE)
# Behind a spreadsheet's quotation mark or a terminal's colour code, a header would pass for a title.
_HIDDEN_HEADER = re.compile(r"""^(["']|\x1b\[[0-9;]{0,20}m)>""", re.MULTILINE)
# A sequence, its three states, and then any eight states, confidence digits or probabilities.
_PREDICTION = re.compile(r"\s*+([A-Za-z]++)[^\S\n]*+\n\s*+([HEC]++)(?:\s++([HGIEBTSC]++))?(?:\s[0-9.\s]*+)?")
_HHSUITE_ANNOTATIONS = ("ss_pred", "ss_conf", "ss_dssp")
_PIR_PROTEINS = ("P1;", "F1;")
_PIR_TYPES = (*_PIR_PROTEINS, "DL;", "DC;", "RL;", "RC;", "XX;")
_PIR_NOTE = re.compile(r"[A-Z];")


def read(stream: Previewed, checker: Checker) -> Iterator[Protein | None]:
    """Each record's protein, or None for one that is skipped."""
    lines = fasta_lines(stream)
    top, first = _above_first_header(lines, checker.name)
    if not first:
        yield _headerless(top, checker)
        return
    if title := _TEXT_LINE.search(top):
        checker.warn(f"{checker.name}, line {_line_of(title)}: skipped the text above the first '>' header")
    checker.aligned = _is_aligned(stream)
    has_states = False
    for line, header, text, body in fasta_records(chain([first], lines), top.count("\n") + 1):
        identifier, description = words if len(words := header.split(None, 1)) == 2 else (header.strip(), "")
        if body is None:
            checker.refuse(line, identifier, f"{TOO_LONG}, or {MAX_RECORD_CHARACTERS:,} characters with its header")
        elif identifier in _HHSUITE_ANNOTATIONS:
            checker.notice("annotation", line, identifier, "skipped HH-suite's secondary-structure records")
        elif header.startswith(_PIR_TYPES):
            yield _pir(line, header, body, checker)
        elif _is_only_wrapped(text, body):
            yield checker.accept(line, identifier, description, text.rstrip("*"), line + 1)
        else:
            text = "".join(body).rstrip("\n")
            try:
                if sequence := _above_states(text, has_states):
                    text, has_states = sequence, True
                    checker.notice("states", line + 2, identifier, "here and in any later record, skipped the states")
            except SequenceError as error:
                checker.refuse(line + error.line, identifier, str(error))
            else:
                yield checker.accept(line, identifier, description, text, line + 1)


def _is_only_wrapped(letters: str, body: list[str]) -> bool:
    """Whether the letters say all that the lines do, which spares nearly every record a closer look."""
    if len(body) == 1:  # which is checked as it stands
        return len(body[0]) == len(letters) + 1
    if not is_plain(letters.rstrip("*")) or len("".join(body)) != len(letters) + len(body):
        return False
    could_be_states = not letters[-len(letters) // 3 :].upper().lstrip(STATE_LETTERS)
    return len(body[0]) >= max(len(body[1]), _USUAL_LINE_WIDTHS[0]) and not could_be_states


def _above_first_header(lines: Iterator[str], name: str) -> tuple[str, str]:
    """The text above the first header, and that header if there is one."""
    top, header = io.StringIO(), ""
    for line in lines:
        if line[0] == ">":
            header = line
            break
        top.write(line)
        if top.tell() > MAX_RECORD_CHARACTERS:
            raise InputError(f"{name}: no '>' header starts the file, and as one sequence {TOO_LONG}")
    if hidden := _HIDDEN_HEADER.search(top.getvalue()):
        raise InputError(f"{name}, line {_line_of(hidden)}: {hidden[1]!r} stands before the header's '>'")
    return top.getvalue(), header


def _line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1


def _is_aligned(stream: Previewed) -> bool:
    """Whether the first records have one width, and gaps in different columns.

    A dot or two is not enough, since two translations with stops may happen to be as long as each other.
    """
    start = stream.start[len(stream.top) :]
    rows = [letters for _, _, letters, _ in fasta_records(fasta_lines(io.StringIO(start)))]
    rows = rows if stream.is_short else rows[:-1]
    if not any("-" in row or "." in row for row in rows) or len({re.sub("[A-Za-z]", "X", row) for row in rows}) < 2:
        return False
    match_columns = {len(re.sub("[a-z.]", "", row)) for row in rows}
    if len(match_columns) == 1 and 0 not in match_columns and not all(row == row.upper() for row in rows):
        return True  # A2M or A3M, where insertions are in lower case
    return len(set(map(len, rows))) == 1 and any("-" in row or "..." in row for row in rows)


def _above_states(text: str, has_states: bool) -> str | None:
    """The sequence in a predictor's own output, which has a line of states in letters that are also residues."""
    if not (prediction := _PREDICTION.fullmatch(text)):
        return None
    sequence, ss3, ss8 = prediction.groups()
    if len(ss3) != len(sequence) or len(ss8 or ss3) != len(sequence) or not (has_states or sequence.strip("HEC")):
        return None
    if not has_states and (len(ss3) < _SHORTEST_SURE_STATES or "C" not in ss3):
        raise SequenceError("this line could be residues or predicted states; put the sequence alone on one line", 2)
    return sequence


def _pir(line: int, header: str, body: list[str], checker: Checker) -> Protein | None:
    """A description follows the header, a ``*`` ends the sequence, and notes such as ``C;Species`` may follow."""
    identifier, residues = header[3:].strip(), [each for each in body[1:] if not _PIR_NOTE.match(each)]
    if not header.startswith(_PIR_PROTEINS):
        checker.refuse(line, identifier, f"its PIR type is {header[:2]}, which is not a protein's")
        return None
    try:
        record = SeqIO.read(io.StringIO("".join([f">{header}\n", *body[:1], *residues])), "pir")
    except ValueError, IndexError:
        checker.refuse(line, identifier, "a PIR record has a line of description, and then a sequence that ends in '*'")
        return None
    identifier = (*record.id.split(), "")[0]
    return checker.accept(line, identifier, record.description, "".join(residues), line + 2)


def _headerless(text: str, checker: Checker) -> Protein | None:
    if not _TEXT_LINE.search(text):
        raise InputError(f"{checker.name}: the file is empty, or has only comments")
    lines = [line for line in strip_layout(text).split("\n") if line.strip()]
    if not is_three_letter_code(text):
        _check_is_one_sequence(text, lines, checker.name)
    protein = checker.accept(1, "", "", text.rstrip("\n"), 1)
    if protein and len(lines) > 1:
        checker.warn(f"{checker.name}: there is no '>' header; read its {len(lines):,} lines as one sequence")
    return protein


def _check_is_one_sequence(text: str, lines: list[str], name: str) -> None:
    advice = "put a line such as '>name' above each sequence, or a heading 'sequence' above their column"
    if any(re.search(r"\S *[\t,;]\s*\w", line) for line in lines):
        raise InputError(f"{name}: with no header, tabs, commas or semicolons part it like a table; {advice}")
    if not all(in_blocks(line.split()) for line in lines):
        raise InputError(f"{name}: with no '>' header, spaces could part its words or its sequences; {advice}")
    if len(lines) > 1 and not _is_wrapped(text, [len("".join(line.split())) for line in lines]):
        raise InputError(
            f"{name}: with no '>' header, its {len(lines):,} lines could be one sequence or one each; {advice}"
        )


def _is_wrapped(text: str, widths: list[int]) -> bool:
    """Whether lines of these many residues are one sequence, and not a list of peptides."""
    width, *middle, last = widths
    if last > width or any(other != width for other in middle):
        return False
    # Positions give the width away, where the numbers of a list would count 1, 2, 3.
    first_numbers = re.findall(r"[0-9]+", text)[:2]
    return width in _USUAL_LINE_WIDTHS or str(width) in first_numbers or str(width + 1) in first_numbers
