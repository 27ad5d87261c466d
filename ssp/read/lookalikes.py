"""Text that is made of amino acids' letters, and is no protein. docs/input.md gives the rules."""

import re
from itertools import groupby

_NUCLEOTIDES = "ACGTUN"
_SHORTEST_NUCLEOTIDES = 30

STATE_LETTERS = "HGIEBTSCLP"
_SHORTEST_STATES = 20
_SHORTEST_WITH_A_TURN = 12
_FEWEST_STATES_BESIDE_COIL = 11  # more than the usual tags of histidine
_COIL_MARKS = str.maketrans(" -.", "CCC")

_CODES = "Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Sec|Pyl|Asx|Glx|Xaa|Ter"
_CODE = re.compile(_CODES, re.IGNORECASE)
_JOINED_CODES = re.compile(rf"({_CODES.upper()})(?!\1*$)(?:{_CODES.upper()}){{2,}}+")
# Nearly every sequence fails this within a letter or two, and is then spared each test for which it stands.
COULD_BE_LOOKALIKE = re.compile(
    rf"[{_NUCLEOTIDES}]{{{_SHORTEST_NUCLEOTIDES}}}|[{STATE_LETTERS}]{{{_SHORTEST_WITH_A_TURN}}}|{_JOINED_CODES.pattern}"
)
_WORD = re.compile(r"[A-Z][a-z]{2}(?=[A-Z][a-z])|[A-Za-z]+")

# Whatever its case. A group that is not listed shows by being written like a name, as Dansyl and pNA are.
_END_GROUP = re.compile(
    r"ace|acetyl|biotin|boc|fitc|fmoc|formyl|h2n|nh2?|(?:co)?(?:oh|ome|nh2)|cho|nme|amide|acid", re.I
)
_LIKE_A_NAME = re.compile(r"[a-z]?[A-Z][a-z]{1,11}|[a-z][A-Z]{1,3}[a-z]*")

# What programs write where they have no value. NA and NAN are left out, being peptides as well.
NO_VALUE = frozenset(
    spelling
    for word in ("none", "null", "unknown", "undefined", "unavailable", "sequenceunavailable")
    for spelling in (word, word.upper())
) | {"nan", "NaN"}
_LONGEST_WORD = 24
_UNSPEAKABLE = re.compile(r"(.)\1\1|[^aeiouy]{5}|q(?!u)|^[^aeiouy]*$|[^a-z]", re.IGNORECASE)
_SMALL_LETTERS = re.compile(r"[A-Z]?[a-z]+")
_NOT_IN_PROTEINS = re.compile(r"[OUou]")

_SAYS_NO_PROTEIN = re.compile(
    r"""\S*+\s+mol:(na)\b                            # the PDB's pdb_seqres.txt
      | [^|\s]*+\|(dna|rna|smiles|ccd|ligand)(?:\||$)  # Boltz
      | (dna|rna|ligand|glycan)\|                   # Chai
      | \w++:\w*+:(secstr|disorder)$                  # the PDB's ss.txt and ss_dis.txt
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ONLY_BASES = re.compile(rf"\s*+[{_NUCLEOTIDES}IX][{_NUCLEOTIDES}IX\s]*+", re.IGNORECASE)
_SPEAKS_OF_NUCLEOTIDES = re.compile(r"(?<![a-z])[a-z]{0,3}[DR]NA(?![a-z]|-[a-z])|5'-|primer|oligo(?!pep)", re.I)


def looks_like_nucleotides(sequence: str) -> bool:
    """Repeats of one or two letters, such as polyalanine, are usually peptides and pass."""
    return len(sequence) >= _SHORTEST_NUCLEOTIDES and not sequence.lstrip(_NUCLEOTIDES) and len(set(sequence)) > 2


def declared_kind(header: str, text: str) -> str | None:
    """The word by which a header says that its record is no protein.

    A field that is meant for the purpose is enough. A mere mention is not, or DNA polymerase would be refused.
    """
    if ("|" in header or ":" in header) and (field := _SAYS_NO_PROTEIN.match(header)):
        return field[field.lastindex or 0]
    if _ONLY_BASES.fullmatch(text) and (mention := _SPEAKS_OF_NUCLEOTIDES.search(header)):
        return mention[0]
    return None


def looks_like_states(letters: str) -> bool:
    """Whether capitals are DSSP's states: runs of helix or strand, with coil or turns between them.

    Tags and linkers are made of the same letters, but lack the coil, or are mostly glycine, serine and proline.
    """
    if len(letters) < _SHORTEST_WITH_A_TURN or letters.lstrip(STATE_LETTERS):
        return False
    ends_in_coil = letters[0] == letters[-1] and letters[0] in "CL"
    if len(letters) < _SHORTEST_STATES and not (ends_in_coil and "TT" in letters):
        return False
    if not letters.lstrip("HEC"):
        return "C" in letters and len(set(letters)) > 1
    runs = [letter for letter, _ in groupby(letters)]
    if len(runs) > 0.7 * len(letters) or {"L", "C"} <= set(letters):
        return False
    if "B" in letters or "CCC" in letters:
        return True
    has_coil = "TT" in letters or runs.count("C") > 1 or (ends_in_coil and "HHHH" in letters)
    return has_coil and ("HHHH" in letters or "EEE" in letters) and sum(map(letters.count, "GSP")) < 0.4 * len(letters)


def has_states_with_blank_coil(lines: list[str]) -> bool:
    """DSSP writes coil as a space, and other programs as a dash."""
    text = "".join(lines).upper()
    if text.lstrip(f"{STATE_LETTERS} -.") or sum(map(str.isalpha, text)) < _FEWEST_STATES_BESIDE_COIL:
        return False
    # Spaces are layout if they only part blocks, or stand at one end.
    if all(in_blocks(line.split()) for line in lines) and not text[0] == text[-1] == " ":
        text = text.replace(" ", "")
    return looks_like_states(text.translate(_COIL_MARKS))


def first_line_of_states(lines: list[str]) -> int | None:
    """The index at which lines of states begin, below a sequence of about their length."""
    start = len(lines)
    while start > 1 and not lines[start - 1].upper().lstrip(f"{STATE_LETTERS} -."):
        start -= 1
    states = "".join(lines[start:]).upper().translate(_COIL_MARKS)
    as_long = 0.8 < len(states) / max(len("".join(lines[:start])), 1) < 1.25
    return start if as_long and states.strip("C") and looks_like_states(states) else None


def is_joined_three_letter_code(sequence: str) -> bool:
    """GLYILELYS. One code over and over, as in ALAALAALA, may well be a design."""
    return len(sequence) % 3 == 0 and _JOINED_CODES.fullmatch(sequence) is not None


def is_three_letter_code(text: str) -> bool:
    """Gly-Ile-Lys, with anything between the codes, and with some room for end groups and unusual residues."""
    words = [word for word in _WORD.findall(text) if len(word) > 2]
    codes = sum(len(word) == 3 and _CODE.fullmatch(word) is not None for word in words)
    return codes > 1 and "--" not in text and 3 * codes >= 0.4 * sum(map(len, words))


def has_end_group(text: str, aligned: bool) -> bool:
    """Whether a dash joins a chemist's group to either end of a peptide. In an alignment, H- is a residue."""
    first, *rest = "".join(text.split()).split("-")
    if not (rest and first and rest[-1]):
        return False
    if _END_GROUP.fullmatch(first) or _END_GROUP.fullmatch(rest[-1]) or first == "Ac":
        return all(rest)
    named = first.upper() in ("H", "AC") or _LIKE_A_NAME.fullmatch(first) or _LIKE_A_NAME.fullmatch(rest[-1])
    return bool(named) and all(rest) and not aligned


def in_blocks(groups: list[str]) -> bool:
    """Whether the parts of a line are as a sequence is laid out: in one piece, by the letter, or in tens."""
    if len(groups) < 2:
        return True
    width, *middle, last = map(len, groups)
    return (
        last <= width
        and all(other == width for other in middle)
        and (width == 1 or width % 10 == 0 or (width == 5 and len(groups) > 3))
    )


def first_line_of_words(lines: list[str]) -> int | None:
    """The index of the first line with a word: letters that can be spoken, and that show two of four signs.

    One sign is not enough, since people do put a tag on a line of its own, or in lower case, or before a space.
    """
    filled = [(index, groups) for index, line in enumerate(lines) if (groups := line.split())]
    has_capitals = not "".join(lines).islower()
    for (index, groups), (_, following) in zip(filled, [*filled[1:], (0, [])], strict=False):
        if in_blocks(groups) and len(groups) > 2:
            continue
        words = [word for group in groups if _can_be_spoken(word := group.strip(".-"))]
        stands_alone = len(filled) == 1 or len("".join(groups)) < len("".join(following))
        for word in words:
            signs = (
                not in_blocks(groups),
                stands_alone and len(words) == len(groups),
                has_capitals and _SMALL_LETTERS.fullmatch(word) is not None,
                _NOT_IN_PROTEINS.search(word) is not None and len(groups) + len(filled) > 2,
            )
            if sum(signs) > 1:
                return index
    return None


def _can_be_spoken(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_WORD and not _UNSPEAKABLE.search(word)
