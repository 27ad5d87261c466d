"""The states that a designer wants a sequence to have."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ssp.core.errors import InputError
from ssp.core.targets import SS3, SS8, States, Target, reduce_to_ss3

FREE = "."
_FREE_SPELLINGS = ".*?xX"


@lru_cache(8)
def wanted_states(text: str, target: Target) -> str:
    """In the target's letters, with ``FREE`` where any will do. Structure may be spelled as in a labelled table.

    Examples
    --------
    >>> wanted_states("LHHG- xx*EE", SS3)
    'CHHHC...EE'
    """
    if not isinstance(target, States) or FREE in target.letters:
        raise InputError(f"a target is a string of states, and this model predicts {target.name}")
    letters = "".join(text.split())
    if not letters.isascii():
        raise InputError(f"in the target: {max(letters)!r} is no state")
    mask = "".join("0" if each in _FREE_SPELLINGS and each not in target.letters else "1" for each in letters)
    if "1" not in mask:
        raise InputError("the target leaves every position free")
    try:
        states, mask = (SS8 if target == SS3 else target).read_cell(letters, mask)
    except InputError as error:
        raise InputError(f"in the target: {error}, or {FREE} for any") from None
    states = reduce_to_ss3(str(states)) if target == SS3 else str(states)
    return "".join(state if scored == "1" else FREE for state, scored in zip(states, mask, strict=True))


def other_length(residues: int, states: int) -> str:
    """Why a protein cannot be scored."""
    return f"it has {residues:,} residues, but the target has {states:,} states"


def matches(states: str, reference: str, blank: str) -> NDArray[np.bool_]:
    """Whether the two agree, at each position where ``reference`` is not ``blank``."""
    ours, theirs = (np.frombuffer(each.encode(), np.uint8) for each in (states, reference))
    return (ours == theirs)[theirs != ord(blank)]
