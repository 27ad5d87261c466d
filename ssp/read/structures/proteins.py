"""The proteins of a structure, to predict."""

import warnings
from pathlib import Path

from ssp.core.errors import InputError, InputWarning
from ssp.read.structures.coordinates import plain_text, read_coordinates
from ssp.read.structures.ids import ChainIds, entry_names
from ssp.read.structures.placement import PlacedChain, place_chains
from ssp.write.printable import printable


def read_structure(text: str, name: str) -> dict[str, PlacedChain]:
    """The protein chains of PDB or mmCIF text by id, which follows from the file's ``name`` and the chain's."""
    try:
        chains, problems = place_chains(read_coordinates(plain_text(text)).chains)
    except InputError as error:
        raise InputError(printable(f"{name}: {error}")) from error
    if not chains:
        raise InputError(f"{name}: {problems[0]}")
    for problem in problems:
        warnings.warn(f"{name}: {problem}", InputWarning, stacklevel=2)
    (entry,), ids = entry_names([Path(name)]), ChainIds()
    return {ids.next(entry, chain.name): chain for chain in chains}
