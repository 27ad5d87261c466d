"""Grouping sequences into families by their hits."""

from collections.abc import Iterable
from operator import attrgetter

from ssp.homology.mmseqs import Hit
from ssp.homology.union_find import root

# A hit that spans this much of the longer sequence relates whole chains, and not just a domain of each.
_WHOLE_CHAIN = 0.8
# Shared domains would chain much of the PDB into one family, and no folds could be balanced. So they stop
# joining families at the larger of these sizes.
_DOMAIN_FAMILY_SIZE = 500
_DOMAIN_FAMILY_SHARE = 0.05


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
