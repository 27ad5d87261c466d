"""Reading FASTA as a stream. docs/input.md gives the rules.

Biopython's parsers lose a record after a BOM, fuse records at a glued header and give no line numbers.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from ssp.core.errors import InputError, InputWarning
from ssp.core.records import MAX_LENGTH, Protein
from ssp.read.proteins import as_protein as as_protein  # transitional
from ssp.read.residues import (
    GAPS_REMOVED,
    INVISIBLE,
    TOO_LONG,
    UNNAMED,
    SequenceError,
    clean_sequence,
    quoted,
    strip_layout,
)
from ssp.storage.files import PathLike, display_name, open_text

MAX_ID_LENGTH = 10_000
# Room for the longest sequence with its header, spaces, numbers and gaps.
MAX_RECORD_CHARACTERS = 4 * MAX_LENGTH

_BLOCK_CHARACTERS = 1 << 17
_REMEMBERED_IDS = 100_000
_REPEATS_LISTED = 10
_USUAL_LINE_WIDTHS = range(50, 121, 10)
_SHORTEST_SURE_STATES = 5

_INDENT = rf"[ \t\f\v\xa0\u2000-\u200a\u202f\u3000{INVISIBLE}]*+"
_HEADER_START = re.compile(rf"\n{_INDENT}>")
_BLANK_LAST_LINE = re.compile(rf"\n{_INDENT}\Z")
_TEXT_LINE = re.compile(rf"^{_INDENT}[^;\s]", re.MULTILINE)
_FASTQ = re.compile(r"\s*+@.*\n.*\n\+")
# Behind a spreadsheet's quotation mark or a terminal's colour code, a header would pass for a title.
_HIDDEN_HEADER = re.compile(r"""^(["']|\x1b\[[0-9;]{0,20}m)>""", re.MULTILINE)
# A sequence, its three states, and then any eight states, confidence digits or probabilities.
_PREDICTION = re.compile(r"\s*+([A-Za-z]++)[^\S\n]*+\n\s*+([HEC]++)(?:\s++([HGIEBTSC]++))?(?:\s[0-9.\s]*+)?")
_HHSUITE_ANNOTATIONS = ("ss_pred", "ss_conf", "ss_dssp")
_PIR_PREFIXES = ("P1;", "F1;")


def read_fasta(path: PathLike, *more: PathLike, skip_invalid: bool = False) -> Iterator[Protein]:
    """The proteins of one or more FASTA files, lazily and in order.

    Parameters
    ----------
    path, *more
        Plain or gzipped files; ``-`` is standard input.
    skip_invalid
        Go on past a bad record, with an ``InputWarning`` for each. It is still an error if none is good.
    """
    return _Reader(skip_invalid, _warn).read([path, *more])


def check_fasta(paths: Iterable[PathLike], *, skip_invalid: bool = False) -> int | None:
    """Raise now, without warnings, what :func:`read_fasta` would raise later.

    A pipe can be read only once, and is left alone. Returns the number of residues, or None with a pipe.
    """
    paths = list(paths)
    files = [path for path in paths if not _is_stream(path)]
    reader = _Reader(skip_invalid, lambda message: None)
    if len(files) == len(paths):
        return sum(len(protein.sequence) for protein in reader.read(files))
    for path in files:
        for _ in reader.read_file(path):
            pass
    return None


def check_id(identifier: str) -> None:
    if len(identifier) > MAX_ID_LENGTH or not identifier.isprintable():
        raise SequenceError(f"an id is at most {MAX_ID_LENGTH:,} characters, all of them visible")


def _is_stream(path: PathLike) -> bool:
    return path == "-" or (Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()))


def _warn(message: str) -> None:
    # warnings.warn would remember every message, and a huge file can have millions.
    warnings.warn_explicit(message, InputWarning, __file__, 0, __name__)


def _is_wrapped(text: str, widths: list[int]) -> bool:
    """Whether lines of these many residues are one sequence, and not a list of peptides."""
    width, *middle, last = widths
    if last > width or any(other != width for other in middle):
        return False
    # Positions give the width away, where the numbers of a list would count 1, 2, 3.
    first_numbers = re.findall(r"[0-9]+", text)[:2]
    return width in _USUAL_LINE_WIDTHS or str(width) in first_numbers or str(width + 1) in first_numbers


def _split_records(stream: TextIO) -> Iterator[tuple[int, str]]:
    """The text above the first header, then each record after its ``>``, with the number of its first line.

    The first piece starts with a line break that ends line 0. A piece that outgrows ``MAX_RECORD_CHARACTERS``
    is handed over as far as it was read, and the rest of it is dropped.
    """
    line, unfinished, dropping = 0, "\n", False
    while block := stream.read(_BLOCK_CHARACTERS):
        *pieces, unfinished = _HEADER_START.split(unfinished + block)
        for piece in pieces:
            if not dropping:
                yield line, piece
            line += piece.count("\n") + 1
            dropping = False
        if len(unfinished) > MAX_RECORD_CHARACTERS:
            if not dropping:
                yield line, unfinished
            kept = "\n" if _BLANK_LAST_LINE.search(unfinished) else ""  # a header may follow on this line
            line += unfinished.count("\n") - len(kept)
            unfinished, dropping = kept, True
    if not dropping:
        yield line, unfinished


class _Reader:
    """One pass over some files, and what it has to remember from record to record."""

    def __init__(self, skip_invalid: bool, warn: Callable[[str], None]) -> None:
        self.skip_invalid = skip_invalid
        self.warn = warn
        self.name = ""
        self.noticed: Counter[str] = Counter()
        self.seen_ids: set[int] = set()
        self.last_fault = "there is no input"

    def read(self, paths: list[PathLike]) -> Iterator[Protein]:
        for path in paths:
            yield from self.read_file(path)
        if not self.seen_ids:
            raise InputError(f"no record is valid; {self.last_fault}")
        if (unlisted := self.noticed["repeated id"] - _REPEATS_LISTED) > 0:
            self.warn(f"{unlisted:,} more records repeat an earlier id")

    def read_file(self, path: PathLike) -> Iterator[Protein]:
        self.name = display_name(path)
        del self.noticed["states"]
        with open_text(path) as stream:
            pieces = _split_records(stream)
            _, top = next(pieces)
            self._check_top(top)
            has_headers = False
            for line, text in pieces:
                if not has_headers:
                    has_headers = True
                    self._skip_title(top)
                header, _, body = text.partition("\n")
                identifier = words[0] if (words := header.split(None, 1)) else UNNAMED
                if protein := self._accept(identifier, body, line, len(text)):
                    yield protein
        if not has_headers and (protein := self._accept_headerless(top)):
            yield protein

    def _check_top(self, top: str) -> None:
        if _FASTQ.match(top):
            raise InputError(f"{self.name}: this is FASTQ; ssp reads protein sequences in FASTA format")
        if "\0" in top:
            raise InputError(f"{self.name}: not plain text; save it as FASTA in UTF-8")
        if len(top) > MAX_RECORD_CHARACTERS:
            raise InputError(f"{self.name}: no '>' header starts the file, and as one sequence {TOO_LONG}")
        if hidden := _HIDDEN_HEADER.search(top):
            line = top.count("\n", 0, hidden.start())
            raise InputError(f"{self.name}, line {line}: {hidden[1]!r} stands before the header's '>'")

    def _skip_title(self, top: str) -> None:
        if title := _TEXT_LINE.search(top):
            line = top.count("\n", 0, title.start())
            self.warn(f"{self.name}, line {line}: skipped the text above the first '>' header")

    def _accept_headerless(self, top: str) -> Protein | None:
        if not _TEXT_LINE.search(top):
            raise InputError(f"{self.name}: the file is empty, or has only comments")
        try:
            bare = strip_layout(top)
        except SequenceError as error:
            self._refuse(f"{self.name}, line {error.line - 1}: there is no '>' header, and {error}")
            return None
        widths = [width for line in bare.split("\n") if (width := len("".join(line.split())))]
        if len(widths) > 1:
            if not _is_wrapped(top, widths):
                raise InputError(
                    f"{self.name}: with no '>' header, its {len(widths):,} lines could be one sequence "
                    "or one each; put a line such as '>name' above each sequence"
                )
            self.warn(f"{self.name}: there is no '>' header; read its {len(widths):,} lines as one sequence")
        return self._accept(UNNAMED, top[1:], 0, len(top))

    def _accept(self, identifier: str, body: str, line: int, characters: int) -> Protein | None:
        """The protein of the record whose header is on ``line``, or None if it is skipped."""
        if identifier in _HHSUITE_ANNOTATIONS:
            self._notice("annotation", line, identifier, "skipped HH-suite's secondary-structure records")
            return None
        try:
            if characters > MAX_RECORD_CHARACTERS:
                raise SequenceError(f"{TOO_LONG}, or {MAX_RECORD_CHARACTERS:,} characters with its header")
            check_id(identifier)
            if identifier.startswith(_PIR_PREFIXES):
                raise SequenceError("this is PIR format, whose second line is not sequence; convert it to FASTA")
            if "\n" in body and (prediction := _PREDICTION.fullmatch(body)):
                body = self._without_states(prediction, line, identifier)
            sequence, had_gaps = clean_sequence(body)
        except SequenceError as error:
            self._refuse(f"{self._place(line + error.line, identifier)}: {error}")
            return None
        if had_gaps:
            self._notice("gaps", line, identifier, f"here and in any later record, {GAPS_REMOVED}")
        if (key := hash(identifier)) in self.seen_ids:
            self._notice("repeated id", line, identifier, "the id was used before; both are kept", _REPEATS_LISTED)
        elif len(self.seen_ids) < _REMEMBERED_IDS:
            self.seen_ids.add(key)
        return Protein(identifier, sequence)

    def _without_states(self, prediction: re.Match[str], line: int, identifier: str) -> str:
        """A predictor's own output has a line of states, in letters that are also amino acids."""
        sequence, ss3, ss8 = prediction.groups()
        if len(ss3) != len(sequence) or len(ss8 or ss3) != len(sequence):
            return prediction.string
        if not self.noticed["states"]:
            if not sequence.strip("HEC"):
                return prediction.string
            if len(ss3) < _SHORTEST_SURE_STATES or "C" not in ss3:
                raise SequenceError(
                    "this line could be residues or predicted states; put the sequence alone on one line", 2
                )
        self._notice("states", line + 2, identifier, "here and in any later record, skipped predicted states")
        return sequence

    def _place(self, line: int, identifier: str) -> str:
        return f"{self.name}, line {max(line, 1)}, record {quoted(identifier)}"

    def _notice(self, kind: str, line: int, identifier: str, message: str, times: int = 1) -> None:
        self.noticed[kind] += 1
        if self.noticed[kind] <= times:
            self.warn(f"{self._place(line, identifier)}: {message}")

    def _refuse(self, message: str) -> None:
        if not self.skip_invalid:
            raise InputError(message) from None
        self.last_fault = message
        self.warn(f"skipped {message}")
