"""Where a protein's residues lie in a structure."""

from typing import NamedTuple

from ssp.core.targets import reduce_to_ss3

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
