"""Which chains must stay together in a fold, and the folds of an ensemble."""

import shutil
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.compute.programs import MMSEQS
from ssp.core.errors import InputError
from ssp.core.records import Chain
from ssp.core.targets import Target
from ssp.homology.near_copies import group_near_copies
from ssp.homology.relatives import cluster_chains
from ssp.homology.union_find import root
from ssp.meta.folds import assign_folds
from ssp.training.recipe import FOLDS


class Families(NamedTuple):
    """A number for each chain, shared by relatives. Unless ``complete``, only near-copies are known to be related."""

    numbers: NDArray[np.intp]
    complete: bool


def find_families(chains: Sequence[Chain], threads: int | None = None) -> Families:
    """Link the chains by their clusters and identical sequences and, if any has no cluster, by their similarity."""
    links: list[Sequence[Hashable]] = [
        [chain.sequence for chain in chains],
        [chain.cluster or None for chain in chains],
    ]
    complete = all(chain.cluster for chain in chains)
    if not complete and shutil.which(MMSEQS.command):
        links.append([chain.cluster for chain in cluster_chains(chains, threads=threads)])
        complete = True
    elif not complete:
        links.append(group_near_copies([chain.sequence for chain in chains]))

    parents = list(range(len(chains)))
    first_with: dict[Hashable, int] = {}
    for index, keys in enumerate(zip(*links, strict=True)):
        for kind, key in enumerate(keys):
            if key is not None:
                parents[root(parents, index)] = root(parents, first_with.setdefault((kind, key), index))
    return Families(np.array([root(parents, index) for index in range(len(chains))]), complete)


def scored_residues(chain: Chain, targets: Sequence[Target]) -> NDArray[np.bool_]:
    """(targets, residues)"""
    found = [chain.labels_of(target.name) for target in targets]
    return np.array([labels.scored if labels else np.zeros(len(chain.sequence), bool) for labels in found])


def deal_folds(
    chains: Sequence[Chain], families: Families, targets: Sequence[Target], seed: int
) -> list[tuple[Chain, int]]:
    """The chains that have any of the targets, each with a fold. Families stay whole, and folds are about equal."""
    counts = np.array([scored_residues(chain, targets).sum(axis=1) for chain in chains])
    for target, column in zip(targets, counts.T, strict=True):
        if (count := len(set(families.numbers[column > 0]))) < FOLDS:
            raise InputError(
                f"training needs at least {FOLDS} unrelated chains or clusters with {target.name}, one for each fold; "
                f"the data has {count}. A `cluster` column states which chains count as related"
            )
    usable = np.flatnonzero(counts.any(axis=1)).tolist()
    folds = assign_folds(families.numbers[usable], FOLDS, np.random.default_rng(seed), counts[usable].sum(axis=1))
    return [(chains[index], fold) for index, fold in zip(usable, folds.tolist(), strict=True)]
