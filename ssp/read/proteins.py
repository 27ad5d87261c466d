"""Proteins as a program hands them over, under the rules of a record in a file."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ssp.core.errors import InputError, InputWarning
from ssp.core.records import Chain, Protein
from ssp.read.residues import GAPS_REMOVED, UNNAMED, SequenceError, check_header, clean_sequence, quoted
from ssp.read.sequences.files import read_proteins

_READER = "ssp.read_proteins"
_FILE_NAME = re.compile(r"\.(fasta|faa|fa|fas|gz|txt|csv|tsv|pdb|cif)\Z")
# Longer than any gene's symbol.
_SURELY_NO_ID = re.compile(r"[A-Z-]{15,}")


def as_protein(item: Any) -> Protein:
    """A str, Seq, SeqRecord, Protein, Chain or (id, sequence) pair."""
    identifier, text, description = parts_of(item)
    if "." in text and _FILE_NAME.search(text):
        raise InputError(f"{quoted(text)} looks like a file name; read the file with {_READER}")
    try:
        if description and type(item) is not Protein:
            check_header(f"{identifier} {description}", text)
        sequence, had_gaps = clean_sequence(text)
    except SequenceError as error:
        raise InputError(f"record {quoted(identifier)}: {error}") from None
    if had_gaps:
        warnings.warn(GAPS_REMOVED, InputWarning, stacklevel=2)
    return (
        item if type(item) is Protein and item == (identifier, sequence) else Protein(identifier, sequence, description)
    )


def as_proteins(items: Any) -> Iterator[Protein]:
    """Each of an iterable of proteins, or of a mapping of ids to sequences, lazily.

    What would iterate as something else, such as a string's letters, is a TypeError at once.
    """
    return map(as_protein, members(items, _READER))


def as_proteins_or_file(source: Any) -> Iterator[Protein]:
    """:func:`as_proteins`, but a string or a path names a file to read."""
    return read_proteins(source) if isinstance(source, str | os.PathLike) else as_proteins(source)


def members(items: Any, reader: str) -> Iterator[Any]:
    """What a collection of sequences holds. ``reader`` is the function that reads such a collection from a file."""
    if isinstance(items, str | bytes | os.PathLike | io.IOBase):
        advice = f"put one sequence in a list, or read a file with {reader}"
    elif hasattr(items, "columns"):
        advice = 'pass zip(table["id"], table["sequence"])'
    elif _is_one_protein(items) or not (isinstance(items, Iterable) or hasattr(items, "__getitem__")):
        advice = "put the proteins in a list, even if there is only one"
    else:
        return iter(items.items() if isinstance(items, Mapping) else items)
    raise TypeError(f"expected several sequences or a mapping of ids to them, not a {type(items).__name__}; {advice}")


def parts_of(item: Any) -> tuple[str, str, str]:
    """The id, the text of the sequence, and the description."""
    if isinstance(item, str):
        return UNNAMED, item, ""
    if isinstance(item, (Protein, Chain)):
        text = item.sequence if isinstance(item.sequence, str) else parts_of(item.sequence)[1]
        return str(item.id), text, getattr(item, "description", "")
    if isinstance(item, tuple) and len(item) == 2:
        return str(item[0]), *parts_of(item[1])[1:]
    if _is_record(item):
        identifier = UNNAMED if item.id in (None, "", "<unknown id>") else item.id
        # Biopython's FASTA parser leaves the id in the description.
        words = [] if item.description in (None, "<unknown description>") else item.description.split()
        description = " ".join(words[words[:1] == [identifier] :])
        return identifier, "" if item.seq is None else parts_of(item.seq)[1], description
    if _is_seq(item):
        return UNNAMED, str(item) if item.defined else "", ""
    raise InputError(f"a protein is a str, Seq, SeqRecord or (id, sequence) pair, not {type(item).__name__}")


def _is_one_protein(item: Any) -> bool:
    match item:
        case Protein() | {"id": _, "sequence": _}:
            return True
        case tuple((str(first), second)):
            return not (isinstance(second, tuple) or _SURELY_NO_ID.fullmatch(first))
    return _is_record(item) or _is_seq(item)


# Whoever holds a Biopython object has imported its module, so these two never need to.
def _is_record(item: Any) -> bool:
    return (records := sys.modules.get("Bio.SeqRecord")) is not None and isinstance(item, records.SeqRecord)


def _is_seq(item: Any) -> bool:
    return (seqs := sys.modules.get("Bio.Seq")) is not None and isinstance(item, seqs.Seq | seqs.MutableSeq)
