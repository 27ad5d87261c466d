import random

from hypothesis import given
from hypothesis import strategies as st

from ssp.core.alphabet import AMINO_ACIDS
from ssp.read.structures.placement import on_deposited_sequence, on_resolved_sequence
from ssp.read.structures.residues import Residue, ResolvedChain


def resolved(sequence, indices, number):
    residues = [Residue(sequence[i], number(i), " ", follows_break=i - 1 not in indices) for i in indices]
    return ResolvedChain("A", residues, sequence)


def placed(chain):
    return [i for i, residue in enumerate(on_deposited_sequence(chain).residues) if residue]


@given(
    st.integers(),
    st.lists(st.tuples(st.integers(0, 119), st.integers(1, 15)), max_size=4),
    st.integers(-50, 900),
)
def test_residues_return_to_where_they_came_from(seed, gaps, offset):
    sequence = "".join(random.Random(seed).choices(AMINO_ACIDS, k=120))
    indices = [i for i in range(120) if not any(0 <= i - start < length for start, length in gaps)]
    assert placed(resolved(sequence, indices, lambda i: i + offset)) == indices


def test_numbering_places_a_lone_residue_among_its_like():
    sequence = "MKTAYIAKQRGGGGGGGQISFVKSHF"
    indices = [*range(10), 14, *range(17, 26)]
    assert placed(resolved(sequence, indices, lambda i: i + 200)) == indices


def test_letters_place_fragments_whose_numbering_hides_the_gap():
    sequence = "MKTAYIAKQRGSGSGQISFVKSHF"
    indices = [*range(10), *range(15, 24)]
    assert placed(resolved(sequence, indices, indices.index)) == indices


def test_a_fusion_partner_numbered_from_1000_adds_a_bounded_gap():
    chain = resolved("MKTAY", [0, 1, 3, 4], lambda i: i + 1000 * (i > 2))
    assert on_resolved_sequence(chain).sequence == "MK" + "X" * 100 + "AY"
