"""What a structure or a DSSP file shows of a protein chain."""

import math
from dataclasses import dataclass, field

Point = tuple[float, float, float]

BACKBONE = ("N", "CA", "C", "O")
# What closes a chain: the oxygens of a carboxyl group in each force field's names, or the nitrogen of CHARMM's amide.
TERMINAL_ATOMS = frozenset(("OXT", "OT1", "OT2", "OC1", "OC2", "O1", "O2", "NT"))
LONGEST_PEPTIDE_BOND = 2.5  # Å, as in DSSP

_BY_SIDE_CHAIN_ATOMS = ("G", "A", "CS", "PTV", "DILMN", "EKQ", "H", "FR", "Y", "", "W")
_SIDE_CHAIN_ATOMS = {letter: count for count, letters in enumerate(_BY_SIDE_CHAIN_ATOMS) for letter in letters}


@dataclass(slots=True)
class Residue:
    """One resolved position.

    Attributes
    ----------
    letters
        The parent amino acid; several, where the position is a mixture.
    number, insertion_code
        The author's name for the position, which need not count from 1 or in steps of 1. No code is a space.
    index
        Where it is in the deposited sequence, from 0, if the file says.
    atoms, b_factors
        Of one conformer, without hydrogens.
    follows_break
        No peptide bond to the residue before it is seen.
    is_terminal
        A carboxyl group or a cap takes the place of a next residue.
    state, phi, psi, area, plddt
        DSSP's state, angles and accessible area, and a predictor's confidence, once they are known.
    """

    letters: str
    number: int
    insertion_code: str
    index: int | None = None
    atoms: dict[str, Point] = field(default_factory=dict)
    b_factors: list[float] = field(default_factory=list)
    follows_break: bool = False
    is_terminal: bool = False
    state: str | None = None
    phi: float | None = None
    psi: float | None = None
    area: float | None = None
    plddt: float | None = None

    @property
    def author_number(self) -> tuple[int, str]:
        return self.number, self.insertion_code

    @property
    def has_backbone(self) -> bool:
        return all(name in self.atoms for name in BACKBONE)

    @property
    def has_side_chain(self) -> bool:
        """All of it."""
        return len(self.atoms.keys() - BACKBONE - TERMINAL_ATOMS) >= min(
            _SIDE_CHAIN_ATOMS.get(letter, 0) for letter in self.letters
        )

    def is_bonded_to(self, following: Residue) -> bool:
        carbon, nitrogen = self.atoms.get("C"), following.atoms.get("N")
        return bool(carbon and nitrogen and math.dist(carbon, nitrogen) <= LONGEST_PEPTIDE_BOND)


@dataclass
class ResolvedChain:
    """The resolved residues in order, and the whole sequence if the file has one."""

    name: str
    residues: list[Residue]
    deposited_sequence: str = ""
