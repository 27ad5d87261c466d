"""Proteins to predict, with the states that their structures show."""

import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ssp.core.errors import InputError, InputWarning, SetupError
from ssp.core.records import Protein
from ssp.read.sequences.checker import Checker
from ssp.read.sequences.files import read_files
from ssp.storage.files import PathLike

if TYPE_CHECKING:
    from ssp.read.structures.placement import PlacedChain


def read_structures(path: PathLike, *more: PathLike, skip_invalid: bool = False) -> Iterator[Protein]:
    """As :func:`ssp.read_proteins`, but mkdssp also fills in each ``chain.ss8``, or a warning says why it cannot.

    Examples
    --------
    >>> p = ssp.load("classic").predict(next(ssp.read_structures("data/structures/4ZHL.cif.gz")))
    >>> p.chain.name, p.numbers[:2], p.chain.ss3[:6]
    ('U', ('16', '17'), 'CECCEE')
    """
    return read_files([path, *more], Checker(skip_invalid, observe=observe))


def observe(chains: Sequence[PlacedChain], file: str) -> None:
    """A prediction is worth having without the observed states, so a failure is only a warning."""
    from ssp.structures.mkdssp import assign_states

    try:
        assign_states(chains)
    except SetupError as error:
        warnings.warn(f"observed states are left out: {error}", InputWarning, stacklevel=2)
    except InputError as error:
        warnings.warn(f"{file}: observed states are left out: {error}", InputWarning, stacklevel=2)
