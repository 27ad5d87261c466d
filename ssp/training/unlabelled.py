"""The sequences on which the ambiguity is measured."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ssp.compute.packing import batches
from ssp.core.errors import InputError
from ssp.core.records import Chain, fingerprint
from ssp.read.proteins import as_proteins_or_file
from ssp.storage.files import PathLike
from ssp.storage.locations import bundled

# Ambiguity needs no more residues than the members' errors have, within these bounds.
_FEWEST_RESIDUES, _MOST_RESIDUES = 10_000, 200_000
_RESIDUES_IN_MEMORY = 2_000_000


def sample_unlabelled(source: PathLike | Iterable[Any] | None, chains: Sequence[Chain], seed: int) -> list[str]:
    """A random sample of the unlabelled sequences that no member trains on."""
    proteins = as_proteins_or_file(bundled("data/unlabelled.fasta.gz") if source is None else source)
    labelled = {chain.sequence for chain in chains}
    unseen = (protein.sequence for protein in proteins if protein.sequence not in labelled)
    pool: list[str] = []
    for batch in batches(unseen, _RESIDUES_IN_MEMORY):
        # The sequences with the lowest hashes are a fair sample, however the file is ordered.
        pool = next(batches(sorted({*pool, *batch}, key=fingerprint), _RESIDUES_IN_MEMORY))
    if not pool:
        raise InputError("every unlabelled sequence is also a training chain; ambiguity needs others")
    pool.sort()
    np.random.default_rng(seed).shuffle(pool)
    residues = sum(len(chain.sequence) for chain in chains)
    return next(batches(pool, min(max(residues, _FEWEST_RESIDUES), _MOST_RESIDUES)))
