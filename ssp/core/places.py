"""Where a protein's residues lie: in a structure, or in an alignment."""

from typing import TYPE_CHECKING, NamedTuple

from ssp.core.targets import reduce_to_ss3

if TYPE_CHECKING:
    from ssp.core.alignment import Alignment

UNOBSERVED = "-"


class StructureChain(NamedTuple):
    """What a PDB or mmCIF file says of a protein.

    Attributes
    ----------
    entry, name
        The file's name without its suffix, and the author's name for the chain.
    numbers
        The author's number for each residue, with any insertion code, as in ``60A``. Empty where it is unresolved.
    ss8
        DSSP's state of each residue, or ``-`` where it has none. Empty if no states were assigned.
    """

    entry: str
    name: str
    numbers: tuple[str, ...]
    ss8: str = ""

    @property
    def ss3(self) -> str:
        return reduce_to_ss3(self.ss8)


class AlignedRow(NamedTuple):
    """A protein in all of its alignment's columns. Insertions are in lower case, and gaps are ``-`` or ``.``."""

    alignment: "Alignment"
    text: str

    def spread(self, values: str, gap: str) -> str:
        """Puts each residue's character in that residue's column."""
        each = iter(values)
        return "".join([next(each) if letter.isalpha() else gap for letter in self.text])
