"""Which strings of states a real protein could have."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ssp.core.known_targets import MEMBRANE
from ssp.core.targets import SS3, SS8, Target

# As a run's predecessor: the start of the chain.
START = "^"


class Run(NamedTuple):
    """At least ``shortest`` residues of one letter, which at each of them has ``least_probability`` or more.

    ``after`` names the runs that it may follow; None is any.
    """

    letter: str
    shortest: int = 1
    after: tuple[str, ...] | None = None
    least_probability: float = 0


@dataclass(frozen=True, eq=False)
class Grammar:
    """Named runs, one after another.

    A residue is worth 1 if its letter is right, and ``group_worth`` more if that is in the right one of ``groups``.
    """

    runs: Mapping[str, Run]
    groups: tuple[str, ...] = ()
    group_worth: int = 0


def _in_any_order(letters: str, **shortest: int) -> dict[str, Run]:
    return {letter: Run(letter, shortest.get(letter, 1)) for letter in letters}


_SHORTEST_IN_MEMBRANE = 5  # as in TMbed


def _crossing(letter: str, side: str) -> Run:
    # Without a floor, a long enough chain would invent a crossing in order to change sides.
    return Run(letter, _SHORTEST_IN_MEMBRANE, after=(START, side), least_probability=0.25)


GRAMMARS: dict[Target, Grammar] = {
    # DSSP's helices have two turns at least, and a strand of one residue is a bridge.
    SS8: Grammar(_in_any_order(SS8.letters, H=4, G=3, I=5, E=2), groups=("HGI", "EB", "TSC"), group_worth=3),
    SS3: Grammar(_in_any_order(SS3.letters, H=3)),
    # Each crossing changes the side, and a signal peptide leads the chain out.
    MEMBRANE: Grammar(
        {
            "inside": Run("i", after=(START, "helix in", "strand in")),
            "outside": Run("o", after=(START, "signal", "helix out", "strand out")),
            "signal": Run("S", _SHORTEST_IN_MEMBRANE, after=(START,)),
            "helix out": _crossing("H", "inside"),
            "helix in": _crossing("H", "outside"),
            "strand out": _crossing("B", "inside"),
            "strand in": _crossing("B", "outside"),
        },
        # Sides are far less sure than crossings.
        groups=("H", "B", "S", "io"),
        group_worth=100,
    ),
}
