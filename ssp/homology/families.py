"""Grouping sequences into families by their hits."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from ssp.homology.mmseqs import Hit, search
from ssp.homology.near_copies import group_near_copies
from ssp.homology.union_find import root

# A hit that spans this much of the longer sequence relates whole chains, and not just a domain of each.
_WHOLE_CHAIN = 0.8
# Shared domains would chain much of the PDB into one family, and no folds could be balanced. So they stop
# joining families at the larger of these sizes.
_DOMAIN_FAMILY_SIZE = 500
_DOMAIN_FAMILY_SHARE = 0.05

# Linkage needs a path between relatives, not every pair. These keep a large family from costing its square:
# the targets that a query is aligned to, and the members of a known family that are queries.
_CANDIDATES = 300
_QUERIES_OF_A_FAMILY = 32
# Large families are found first, by rounds of random probes, for as long as a round spares this many queries.
_PROBES = 8
_WORTHWHILE_QUERIES = 200
_WORTHWHILE_SHARE = 0.05


def find_families(sequences: Sequence[str], threads: int | None = None) -> list[int]:
    """For each sequence, the lowest index of its family. Near-copies are always of one family."""

    def hits_of(queries: list[int], candidates: int) -> Iterator[Hit]:
        found = search([sequences[query] for query in queries], sequences, threads=threads, candidates=candidates)
        return (hit._replace(query=queries[hit.query]) for hit in found)

    count = len(sequences)
    dice = random.Random(0)
    order = dice.sample(range(count), count)
    hits = [Hit(index, first, 0, 1) for index, first in enumerate(group_near_copies(sequences))]
    queries = _needed_queries(order, hits)
    worthwhile = max(_WORTHWHILE_QUERIES, _WORTHWHILE_SHARE * count)
    while len(queries) > worthwhile:
        hits += hits_of(dice.sample(queries, _PROBES), candidates=count)
        before, queries = len(queries), _needed_queries(order, hits)
        if before - len(queries) < worthwhile:
            break
    return link_families(count, chain(hits, hits_of(queries, _CANDIDATES)))


def _needed_queries(order: list[int], hits: list[Hit]) -> list[int]:
    """The first members of each family that is known so far. The rest are still found, as targets."""
    families = link_families(len(order), (hit for hit in hits if hit.coverage >= _WHOLE_CHAIN))
    seen = Counter[int]()
    needed = []
    for index in order:
        seen[families[index]] += 1
        if seen[families[index]] <= _QUERIES_OF_A_FAMILY:
            needed.append(index)
    return needed


def link_families(count: int, hits: Iterable[Hit]) -> list[int]:
    """Single linkage over ``count`` sequences. Each family is known by its lowest index."""
    parents, sizes = list(range(count)), [1] * count

    def join(hit: Hit, largest: float) -> None:
        first, second = sorted((root(parents, hit.query), root(parents, hit.target)))
        if first != second and sizes[first] + sizes[second] <= largest:
            parents[second] = first
            sizes[first] += sizes[second]

    domain_hits = []
    for hit in hits:
        if hit.coverage >= _WHOLE_CHAIN:
            join(hit, count)
        else:
            domain_hits.append(hit)
    for hit in sorted(domain_hits, key=attrgetter("evalue", "query", "target")):
        join(hit, max(_DOMAIN_FAMILY_SIZE, _DOMAIN_FAMILY_SHARE * count))
    return [root(parents, member) for member in range(count)]
