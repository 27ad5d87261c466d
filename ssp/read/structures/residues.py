"""What a structure or a DSSP file shows of a protein chain."""

from dataclasses import dataclass, field

Point = tuple[float, float, float]

BACKBONE = ("N", "CA", "C", "O")


@dataclass(slots=True)
class Residue:
    """One resolved position.

    Attributes
    ----------
    letters
        The parent amino acid; several, where the position is a mixture.
    number, insertion_code
        The author's name for the position, which need not count from 1 or in steps of 1.
    index
        Where it is in the deposited sequence, from 0, if the file says.
    follows_break
        No peptide bond to the residue before it is seen.
    state
        One of the eight DSSP states, once it has been assigned.
    """

    letters: str
    number: int
    insertion_code: str
    index: int | None = None
    backbone: dict[str, Point] = field(default_factory=dict)
    follows_break: bool = False
    plddt: float | None = None
    state: str | None = None

    def has_number(self, number: int, insertion_code: str) -> bool:
        return self.number == number and self.insertion_code == insertion_code


@dataclass
class ResolvedChain:
    """The resolved residues in order, and the whole sequence if the file has one."""

    name: str
    residues: list[Residue]
    deposited_sequence: str = ""
