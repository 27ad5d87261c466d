"""Which chains can be trained on, and which of them must stay together in a fold."""

from collections.abc import Iterable, Sequence

import numpy as np

from ssp.core.errors import InputError
from ssp.core.records import Chain
from ssp.homology.union_find import root
from ssp.meta.folds import assign_folds
from ssp.training.recipe import FOLDS


def usable_chains(chains: Iterable[Chain]) -> list[Chain]:
    """The chains with a scored residue, which must share one alphabet."""
    usable = [chain for chain in chains if "1" in chain.mask]
    if not usable:
        raise InputError("the training data has no scored residue")
    for chain in usable:
        if chain.alphabet != usable[0].alphabet:
            raise InputError(f"chain {chain.id} has {chain.alphabet.name} labels, unlike {usable[0].id}")
        if not len(chain.sequence) == len(chain.labels) == len(chain.mask):
            raise InputError(f"chain {chain.id}: the sequence, labels and mask differ in length")
    if len(usable[0].alphabet) < 2:
        raise InputError("every residue has the same label; training needs at least two")
    return usable


def families(chains: Sequence[Chain]) -> list[int]:
    """A number for each chain, shared by those that a cluster or an identical sequence links."""
    parents = list(range(len(chains)))

    first_with: dict[tuple[str, str], int] = {}
    for index, chain in enumerate(chains):
        for link in (("sequence", chain.sequence), ("cluster", chain.cluster or "")):
            if link[1]:
                parents[root(parents, index)] = root(parents, first_with.setdefault(link, index))
    return [root(parents, index) for index in range(len(chains))]


def chain_folds(chains: Sequence[Chain], seed: int) -> list[int]:
    """A fold for each chain, with families whole and about as many scored residues in each fold."""
    groups = families(chains)
    if (count := len(set(groups))) < FOLDS:
        raise InputError(
            f"training needs at least {FOLDS} unrelated chains or clusters, one for each fold; the data has {count}"
        )
    sizes = np.array([chain.mask.count("1") for chain in chains])
    return assign_folds(np.array(groups), FOLDS, np.random.default_rng(seed), sizes).tolist()
