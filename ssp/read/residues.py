"""The rules that turn a sequence, as people type or paste it, into residue letters."""

import re
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.core.records import MAX_LENGTH
from ssp.core.targets import SS3

UNNAMED = "sequence"
GAPS_REMOVED = "gaps were removed; positions refer to the sequence without them"
TOO_LONG = f"it is longer than the limit of {MAX_LENGTH:,} residues"

# Copying from a web page, or joining files, leaves these behind unseen.
INVISIBLE = "\ufeff\u200b"

_NUCLEOTIDES = "ACGTUN"
_SHORTEST_NUCLEOTIDE = 30
_SHORTEST_STATES = 20

_COMMENT = re.compile(r"^[^\S\n]*+;.*", re.MULTILINE)
_POSITION_NUMBER = re.compile(r"[0-9](?<!\S[0-9])[0-9]*+(?!\S)")
_NOT_A_RESIDUE = re.compile(r"[^A-Za-z\s.-]")
_STOP_AT_THE_END = re.compile(r"\*[\s*.-]*+")

_ONE_CHAIN_A_RECORD = "give each chain a record of its own"
_ADVICE = {
    "*": "a stop is accepted only at the end of a sequence",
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


class Cleaned(NamedTuple):
    sequence: str
    had_gaps: bool


def quoted(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def only_letters(text: str) -> bool:
    """Every ASCII letter is a residue: the twenty, and X, B, Z, J, U and O."""
    return text.isascii() and text.encode().isalpha()


def looks_like_nucleotides(sequence: str) -> bool:
    """Repeats of one or two letters, such as polyalanine, are usually peptides and pass."""
    return len(sequence) >= _SHORTEST_NUCLEOTIDE and not sequence.lstrip(_NUCLEOTIDES) and len(set(sequence)) > 2


def looks_like_states(sequence: str) -> bool:
    """H, E and C are residues too, but cysteine among nothing but H and E is a predictor's coil."""
    return (
        len(sequence) >= _SHORTEST_STATES
        and not sequence.lstrip(SS3.letters)
        and "C" in sequence
        and len(set(sequence)) > 1
    )


def check_sequence(sequence: str) -> None:
    """Refuse upper-case letters that are too few, too many or not a protein."""
    if not sequence:
        raise SequenceError("it has no sequence")
    if len(sequence) > MAX_LENGTH:
        raise SequenceError(TOO_LONG)
    if looks_like_nucleotides(sequence):
        raise SequenceError("it looks like a nucleotide sequence; translate it to protein first")
    if looks_like_states(sequence):
        raise SequenceError("it holds only H, E and C, so it looks like secondary structure, not a protein")


def strip_layout(text: str) -> str:
    """Drop comments, position numbers and a final stop. Letters, gaps and white space stay on their lines."""
    for character in INVISIBLE:
        text = text.replace(character, "")
    if ";" in text:
        text = _COMMENT.sub("", text)
    text = _POSITION_NUMBER.sub("", text)
    if not (stray := _NOT_A_RESIDUE.search(text)):
        return text
    if _STOP_AT_THE_END.fullmatch(text, stray.start()):
        return text.replace("*", "")
    advice = _ADVICE.get(stray[0], "a sequence holds the letters A to Z, with X for an unknown residue")
    raise SequenceError(f"{stray[0]!r} is not an amino acid; {advice}", text.count("\n", 0, stray.start()) + 1)


def clean_sequence(text: str) -> Cleaned:
    """The upper-case residues of one sequence, on any number of lines. Raises :class:`SequenceError`."""
    letters = aligned = text.replace("\n", "").rstrip("*")
    if not only_letters(letters):
        aligned = "".join(strip_layout(text).split())
        letters = aligned.replace("-", "").replace(".", "")
    sequence = letters.upper()
    check_sequence(sequence)
    return Cleaned(sequence, len(sequence) < len(aligned))
