"""Keeping relatives apart. Two chains are related if they are near-copies, or if MMseqs2 finds a hit."""

import logging
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ssp.core.errors import InputError
from ssp.core.records import Chain, Protein
from ssp.homology.families import find_families
from ssp.homology.mmseqs import search, with_hit
from ssp.homology.near_copies import with_near_copy

logger = logging.getLogger(__name__)


def cluster_chains[Member: Chain](chains: Iterable[Member], *, threads: int | None = None) -> list[Member]:
    """The chains with ``cluster`` set to the name of their family: ``c1``, ``c2`` and so on.

    Parameters
    ----------
    chains
        Related ones are joined by single linkage.
    threads
        For MMseqs2; by default one for each core.

    Examples
    --------
    >>> chains = ssp.read_dataset("data/labelled.tsv")[:3]
    >>> [chain.cluster for chain in ssp.cluster_chains([*chains, chains[0]], threads=1)]
    ['c1', 'c2', 'c3', 'c1']
    """
    chains = list(chains)
    sequences = _distinct(chains)
    logger.info(f"Clustering {len(sequences):,} distinct sequences with MMseqs2.")
    families = find_families(sequences, threads)
    names = {family: f"c{number}" for number, family in enumerate(dict.fromkeys(families), 1)}
    clusters = {sequence: names[family] for sequence, family in zip(sequences, families, strict=True)}
    return [replace(chain, cluster=clusters[chain.sequence]) for chain in chains]


def split_chains[Member: Chain](
    chains: Iterable[Member], *, test_fraction: float = 0.2, seed: int = 0, threads: int | None = None
) -> tuple[list[Member], list[Member]]:
    """A training part and a test part of whole clusters, which are computed unless every chain has one.

    Chains that are related to the test part in spite of their cluster are in neither.

    Parameters
    ----------
    chains
        Of at least two families.
    test_fraction
        The share of the chains to aim for.
    seed
        Picks the test clusters.
    threads
        For MMseqs2; by default one for each core.

    Examples
    --------
    >>> train, test = ssp.split_chains(ssp.read_dataset("data/labelled.tsv"), threads=1)
    >>> {chain.cluster for chain in train} & {chain.cluster for chain in test}
    set()
    """
    if not 0 < test_fraction < 1:
        raise InputError(f"the test fraction must be between 0 and 1; got {test_fraction:g}")
    chains = list(chains)
    if not all(chain.cluster for chain in chains):
        chains = cluster_chains(chains, threads=threads)
    chosen = _choose_clusters(Counter(chain.cluster for chain in chains), test_fraction * len(chains), seed)
    test = [chain for chain in chains if chain.cluster in chosen]
    train = remove_homologues([chain for chain in chains if chain.cluster not in chosen], test, threads=threads)
    if not train:
        raise InputError("every other chain is related to the test part; the data has too few families to split")
    return train, test


def remove_homologues[Sequenced: Chain | Protein](
    chains: Iterable[Sequenced], reference: Iterable[Chain | Protein], *, threads: int | None = None
) -> list[Sequenced]:
    """The chains that are related to nothing in ``reference``, whichever of the two is the query.

    Parameters
    ----------
    chains, reference
        Labelled chains, or proteins as :func:`read_fasta` gives them.
    threads
        For MMseqs2; by default one for each core.

    Examples
    --------
    >>> peptides = [ssp.Protein("a", "GIGKFLKEAK"), ssp.Protein("b", "AEAAAKEAAAKA")]
    >>> ssp.remove_homologues(peptides, [ssp.Protein("mutant", "GIGKFLWEAK")], threads=1)
    [Protein(id='b', sequence='AEAAAKEAAAKA')]
    """
    chains, references = list(chains), _distinct(reference)
    kept = _distinct(chains)
    related = _related_queries(kept, references, threads)
    while True:
        kept = [sequence for sequence in kept if sequence not in related]
        # E-values fall as the targets get fewer, so each removal can bring new hits.
        related = {kept[hit.target] for hit in search(references, kept, threads=threads)}
        if not related:
            unrelated = set(kept)
            return [chain for chain in chains if chain.sequence in unrelated]


def count_homologues(
    chains: Iterable[Chain | Protein], reference: Iterable[Chain | Protein], *, threads: int | None = None
) -> int:
    """How many of the chains, as queries, have a relative in ``reference``.

    Parameters
    ----------
    chains, reference
        Labelled chains, or proteins as :func:`read_fasta` gives them.
    threads
        For MMseqs2; by default one for each core.

    Examples
    --------
    >>> peptides = [ssp.Protein("a", "GIGKFLKEAK"), ssp.Protein("b", "AEAAAKEAAAKA")]
    >>> ssp.count_homologues(peptides, [ssp.Protein("mutant", "GIGKFLWEAK")], threads=1)
    1
    """
    chains = list(chains)
    related = _related_queries(_distinct(chains), _distinct(reference), threads)
    return sum(chain.sequence in related for chain in chains)


def _distinct(chains: Iterable[Chain | Protein]) -> list[str]:
    return list(dict.fromkeys(chain.sequence for chain in chains))


def _related_queries(queries: list[str], targets: list[str], threads: int | None) -> set[str]:
    copies = with_near_copy(queries, targets)
    return copies | with_hit([query for query in queries if query not in copies], targets, threads=threads)


def _choose_clusters(sizes: Counter[str | None], wanted: float, seed: int) -> set[str | None]:
    """In random order, each cluster that brings the total closer to ``wanted``; never none or all."""
    if len(sizes) < 2:
        raise InputError("the chains are all of one family, so no test set can be split off")
    clusters = list(sizes)
    random.Random(seed).shuffle(clusters)
    chosen: set[str | None] = set()
    total = 0
    for cluster in clusters:
        if total + sizes[cluster] / 2 < wanted and len(chosen) < len(clusters) - 1:
            chosen.add(cluster)
            total += sizes[cluster]
    return chosen or {min(clusters, key=sizes.__getitem__)}
