"""FASTA as Biopython splits it, with what Biopython forgets: each record's lines, and where they were."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from Bio.SeqIO.FastaIO import SimpleFastaParser

from ssp.read.residues import INDENT, MAX_RECORD_CHARACTERS

_BLOCK_CHARACTERS = 1 << 16
# Biopython would join such a header, and its record, to the one above.
_INDENTED_HEADER = re.compile(rf"\n{INDENT}++>")


def fasta_lines(stream: TextIO) -> Iterator[str]:
    """Whole lines, with no header indented. One that is longer than any record may be is cut off past that length."""
    while block := stream.read(_BLOCK_CHARACTERS):
        block += (rest := stream.readline(MAX_RECORD_CHARACTERS + 1))
        while rest and rest[-1] != "\n":
            rest = stream.readline(_BLOCK_CHARACTERS)
        ended = "\n" + block + ("" if block[-1] == "\n" else "\n")
        yield from io.StringIO(_INDENTED_HEADER.sub("\n>", ended)[1:])


def fasta_records(lines: Iterable[str], start: int = 1) -> Iterator[tuple[int, str, str, list[str] | None]]:
    """The number of each header's line, its text, the record's letters, and the lines that they came from.

    ``lines`` begin with a header, on line ``start``. A record that outgrows ``MAX_RECORD_CHARACTERS`` is not held,
    and has None for its lines.
    """
    finished: tuple[int, list[str] | None] = (start, [])

    def watched() -> Iterator[str]:
        nonlocal finished
        header, size = start, 0
        body: list[str] = []
        for number, line in enumerate(lines, start):
            if line[0] == ">":
                finished = header, body if size <= MAX_RECORD_CHARACTERS else None
                header, size, body = number, len(line), []
                yield line
            elif (size := size + len(line)) <= MAX_RECORD_CHARACTERS:
                body.append(line)
                yield line
        finished = header, body if size <= MAX_RECORD_CHARACTERS else None

    for title, letters in SimpleFastaParser(watched()):
        yield finished[0], title, letters, finished[1]
