from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from ssp.homology.families import link_families
from ssp.homology.mmseqs import Hit


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19), st.sampled_from([0.3, 1.0])), max_size=25))
def test_small_families_are_connected_components(edges):
    expected = list(range(20))
    for _ in range(20):
        for a, b, _ in edges:
            expected[a] = expected[b] = min(expected[a], expected[b])
    assert link_families(20, [Hit(a, b, 1e-9, coverage) for a, b, coverage in edges]) == expected


def test_only_whole_chain_hits_make_a_giant_family():
    def largest(coverage):
        hits = [Hit(i, i + 1, 1e-9, coverage) for i in range(1999)]
        return max(Counter(link_families(2000, hits)).values())

    assert (largest(0.4), largest(0.9)) == (500, 2000)
