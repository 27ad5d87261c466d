"""Where a protein's residues lie in an alignment."""

from typing import NamedTuple

from ssp.core.alignment import Alignment


class AlignedRow(NamedTuple):
    """A protein in all of its alignment's columns. Insertions are in lower case, and gaps are ``-`` or ``.``."""

    alignment: Alignment
    text: str

    def spread(self, values: str, gap: str) -> str:
        """Puts each residue's character in that residue's column."""
        each = iter(values)
        return "".join([next(each) if letter.isalpha() else gap for letter in self.text])
