import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssp.model.row_weights import column_weights, diverse_rows, homologous_rows, identities


def columns_of(texts):
    return np.array([list(text.encode()) for text in texts], np.uint8)


@st.composite
def alignments(draw):
    query = draw(st.text("MKEL", min_size=1, max_size=12))
    return [query, *draw(st.lists(st.text("MKEL-", min_size=len(query), max_size=len(query)), max_size=12))]


@given(alignments(), st.integers(1, 8))
def test_each_chosen_row_is_the_farthest_from_those_before_it(texts, count):
    def distance(text, chosen):
        return min(sum(a not in ("-", b) for a, b in zip(text, texts[n], strict=True)) for n in chosen)

    chosen = diverse_rows(columns_of(texts), count)
    assert chosen[0] == 0
    for place in range(1, len(chosen)):
        farthest = max(distance(text, chosen[:place]) for text in texts)
        assert distance(texts[chosen[place]], chosen[:place]) == farthest > 0
    assert len(chosen) == count or not any(distance(text, chosen) for text in texts)


def test_a_rare_row_is_found_in_a_deep_wide_alignment():
    texts = ["M" * 256] * 5000
    texts[3777] = "K" * 256
    assert diverse_rows(columns_of(texts), 10) == [0, 3777]


def test_identity_counts_only_shared_columns():
    assert identities(columns_of(["MKEL", "MA--", "--EL"])).tolist() == [[1, 0.5, 1], [0.5, 1, 0], [1, 0, 1]]


@given(alignments())
def test_weights_sum_to_one_and_skip_gaps(texts):
    columns = columns_of(texts)
    weights = column_weights(columns, identities(columns))
    assert weights.sum(axis=0) == pytest.approx(1)
    assert not weights[columns == ord("-")].any()
    assert weights[0].all()


def test_copies_share_about_one_vote_and_an_unrelated_row_has_none():
    columns = columns_of(["MMMMMMMM", "MMKKKKKK", *["EEEEEEMM"] * 9, "WWWWWWWW"])
    weights = column_weights(columns, identities(columns))
    assert weights[2:11].sum(axis=0) == pytest.approx(weights[1], rel=0.01)
    assert not weights[11].any()


@pytest.mark.parametrize(("length", "share"), [(40, 0.05), (150, 0.005)])
def test_unrelated_proteins_are_seldom_taken_for_homologues(proteins, length, share):
    unrelated = [each[10 : 10 + length] for each in proteins if len(each) > 160]
    kept = [homologous_rows(columns_of(unrelated[n : n + 11]))[1:] for n in range(len(unrelated) - 10)]
    assert np.mean(kept) < share


def test_a_remote_homologue_is_vouched_for_by_those_between(proteins):
    query, remote = (next(each[:120] for each in proteins[start:] if len(each) > 120) for start in (0, 100))
    between = "".join(pair[n % 2] for n, pair in enumerate(zip(query, remote, strict=True)))
    assert homologous_rows(columns_of([query, remote])).tolist() == [True, False]
    assert homologous_rows(columns_of([query, remote, between])).all()


@pytest.mark.parametrize("rows", [["A" * 30] * 2, ["MKELAEKLVRDF", "LRDIGDRIIKEY"], ["MKELAEKLVRDF", "WWGP--------"]])
def test_repeats_similar_residues_and_short_fragments_keep_their_vote(rows):
    assert homologous_rows(columns_of(rows)).all()
