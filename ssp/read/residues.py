"""The rules that turn a sequence, as people type or paste it, into residue letters."""

import re

from ssp.core.errors import InputError
from ssp.core.records import MAX_LENGTH
from ssp.read import lookalikes
from ssp.read.lookalikes import looks_like_nucleotides, looks_like_states

UNNAMED = "sequence"
MAX_ID_LENGTH = 10_000
# Room for the longest sequence with its header, spaces, numbers and gaps.
MAX_RECORD_CHARACTERS = 4 * MAX_LENGTH

GAPS_REMOVED = "gaps were removed; positions refer to the sequence without them"
TOO_LONG = f"it is longer than the limit of {MAX_LENGTH:,} residues"

# Copying from a web page, or joining files, leaves these behind unseen.
INVISIBLE = "\ufeff\u200b"
INDENT = rf"[ \t\f\v\xa0\u2000-\u200a\u202f\u3000{INVISIBLE}]"

_COMMENT = re.compile(r"^[^\S\n]*+;.*", re.MULTILINE)
_POSITION_NUMBER = re.compile(r"[0-9](?<!\S[0-9])[0-9]*+(?!\S)")
_NOT_A_RESIDUE = re.compile(r"[^A-Za-z\s.-]")
_STOP_AT_THE_END = re.compile(r"\*[\s*.-]*+")
_DOT = re.compile(r"\.")

_STATES = "it looks like secondary structure, not a protein"
_THREE_LETTERS = "it is in three-letter code; write one letter for each residue"
_ONE_CHAIN_A_RECORD = "give each chain a record of its own"
_ADVICE = {
    "*": "a stop is accepted only at the end of a sequence",
    ".": "as a stop it is accepted only at the end of a sequence, and as a gap only in an alignment",
    ">": "a header must start a line of its own",
    ":": _ONE_CHAIN_A_RECORD,
    "/": _ONE_CHAIN_A_RECORD,
}


class SequenceError(InputError):
    """What is wrong with a sequence. Readers add the file and the record.

    ``line`` counts from 1 within the sequence's text, and is 0 if the fault is in no one line.
    """

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason)
        self.line = line


def quoted(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def only_letters(text: str) -> bool:
    """Every ASCII letter is a residue: the twenty, and X, B, Z, J, U and O."""
    return text.isascii() and text.encode().isalpha()


def is_plain(text: str) -> bool:
    """Letters of one case and nothing else, as nearly every sequence is."""
    return text.isascii() and (letters := text.encode()).isalpha() and (letters.isupper() or letters.islower())


def check_id(identifier: str) -> None:
    if len(identifier) > MAX_ID_LENGTH or not identifier.isprintable():
        raise SequenceError(f"an id is at most {MAX_ID_LENGTH:,} characters, all of them visible")


def check_header(header: str, text: str) -> None:
    if kind := lookalikes.declared_kind(header, text):
        raise SequenceError(f"its header says {kind!r}, so it is nucleotides, a ligand or states, and not a protein")


def check_sequence(sequence: str) -> None:
    """Refuse upper-case letters that are too few, too many or not a protein."""
    if not sequence:
        raise SequenceError("it has no sequence")
    if len(sequence) > MAX_LENGTH:
        raise SequenceError(TOO_LONG)
    if looks_like_nucleotides(sequence):
        raise SequenceError("it looks like a nucleotide sequence; translate it to protein first")
    if looks_like_states(sequence):
        raise SequenceError(_STATES)


def clean_sequence(text: str, aligned: bool | None = None) -> tuple[str, bool]:
    """The upper-case residues of one sequence on any number of lines, and whether it had gaps.

    ``aligned`` says whether its file is an alignment, and is None if there is no file. Raises :class:`SequenceError`.
    """
    if text in lookalikes.NO_VALUE:
        raise SequenceError(f"{text!r} stands for a missing value, and is not a sequence", 1)
    if is_plain(text):
        sequence, had_gaps = text.upper(), False
    else:
        gapped = "".join(_checked_layout(text, aligned).split()).removesuffix(".")
        sequence = gapped.replace("-", "").replace(".", "").upper()
        had_gaps = len(sequence) < len(gapped)
    if not 0 < len(sequence) <= MAX_LENGTH or lookalikes.COULD_BE_LOOKALIKE.match(sequence):
        check_sequence(sequence)
        if lookalikes.is_joined_three_letter_code(sequence):
            raise SequenceError(_THREE_LETTERS)
    return sequence, had_gaps


def strip_layout(text: str) -> str:
    """Drop comments and position numbers. Everything else stays on its line."""
    for character in INVISIBLE:
        text = text.replace(character, "")
    if ";" in text:
        text = _COMMENT.sub("", text)
    return _POSITION_NUMBER.sub("", text)


def _checked_layout(text: str, aligned: bool | None) -> str:
    """Letters, gaps and white space, if the way that they are laid out is that of one sequence."""
    text = strip_layout(text)
    if lookalikes.is_three_letter_code(text):
        raise SequenceError(_THREE_LETTERS)
    if "-" in text and lookalikes.has_end_group(text, bool(aligned)):
        shown = quoted("".join(text.split()))
        raise SequenceError(f"{shown} has an end group, such as Ac-, H-, -OH, -NH2 or -amide; give the residues alone")
    if stray := _NOT_A_RESIDUE.search(text):
        if not _STOP_AT_THE_END.fullmatch(text, stray.start()):
            raise _stray_character(stray)
        text = text.replace("*", "")
    _check_lines(text.split("\n"))
    dots_are_gaps = aligned or "-" in text or (aligned is None and "..." in text)
    if not dots_are_gaps and (dot := _DOT.search(text.rstrip(". \t\n"))):
        raise _stray_character(dot)
    return text


def _check_lines(lines: list[str]) -> None:
    for number, line in enumerate(lines, start=1):
        if "\t" in line and not lookalikes.in_blocks([cell for cell in line.split("\t") if cell.strip()]):
            raise SequenceError("tabs part it like the cells of a table; give each sequence its own record", number)
    if lookalikes.has_states_with_blank_coil(lines):
        raise SequenceError(_STATES)
    if (index := lookalikes.first_line_of_states(lines)) is not None:
        raise SequenceError("from this line on it looks like secondary structure; leave the states out", index + 1)
    if (index := lookalikes.first_line_of_words(lines)) is not None:
        raise SequenceError(
            f"{quoted(lines[index].strip())} looks like words; if it is residues, use capitals and no spaces",
            index + 1,
        )


def _stray_character(found: re.Match[str]) -> SequenceError:
    character = found[0][0]
    advice = _ADVICE.get(character, "a sequence holds the letters A to Z, with X for an unknown residue")
    line = found.string.count("\n", 0, found.start()) + 1
    return SequenceError(f"{character!r} is not an amino acid; {advice}", line)
