import re
import weakref
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.alignment import Alignment, Row
from ssp.core.alphabet import AMINO_ACIDS
from ssp.core.targets import SS3, Angles, Numbers, States
from ssp.core.tracks import Track
from ssp.model.pooling import MAX_SEQUENCES
from tests.made_up import prediction_of

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
NEDD8 = "MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG"


class ByLetter:
    """A model whose opinion of a residue depends on its letter alone, which makes columns easy to trace."""

    contents = SimpleNamespace(decoded_targets=())

    def __init__(self):
        rng = np.random.default_rng(0)
        self.opinions = dict(zip(AMINO_ACIDS, np.float32(rng.dirichlet([1, 1, 1], 20)), strict=True))
        self.seen = []

    def predict_many(self, proteins):
        for id, sequence in proteins:
            self.seen.append(sequence)
            probabilities = np.array([self.opinions[letter] for letter in sequence])
            yield prediction_of(id, sequence, SS3, probabilities, np.full(len(sequence), 0.01, np.float32), "toy")


def a3m(*texts):
    return Alignment([Row(f"row{n}", text) for n, text in enumerate(texts)])


@pytest.fixture(scope="module")
def model():
    return ssp.load()


@pytest.mark.parametrize("others", [[], [UBIQUITIN] * 3, ["-" * 76], [UBIQUITIN[:30] + "-" * 46]])
def test_an_alignment_with_nothing_new_gives_exactly_the_plain_result(model, others):
    pooled, plain = ssp.predict_alignment(model, [UBIQUITIN, *others]), model.predict(UBIQUITIN)
    assert np.array_equal(pooled.state_probabilities, plain.state_probabilities)
    assert np.array_equal(pooled.ambiguity, plain.ambiguity)


def test_pooled_strings_are_decoded_as_the_models_own_are():
    classic = ssp.load("classic")
    lone_helix = re.compile("(?<!H)H{1,2}(?!H)")
    assert lone_helix.search(ssp.predict_alignment(classic, [UBIQUITIN, NEDD8]).ss3)
    decoding = SimpleNamespace(predict_many=classic.predict_many, contents=SimpleNamespace(decoded_targets=(SS3,)))
    assert not lone_helix.search(ssp.predict_alignment(decoding, [UBIQUITIN, NEDD8]).ss3)


def test_copies_of_a_homologue_change_nothing(model):
    once = ssp.predict_alignment(model, [UBIQUITIN, NEDD8])
    often = ssp.predict_alignment(model, [UBIQUITIN, *[NEDD8] * 500])
    assert np.array_equal(once.probabilities, often.probabilities)
    assert not np.allclose(once.probabilities, model.predict(UBIQUITIN).probabilities, atol=0.01)


def test_eight_states_stay_a_distribution_and_change_with_the_pool():
    compact = ssp.load("compact")
    pooled = ssp.predict_alignment(compact, [UBIQUITIN, NEDD8[:40] + "-" * 36])
    plain = compact.predict(UBIQUITIN).state_probabilities
    assert pooled.state_probabilities.sum(axis=1) == pytest.approx([1] * 76, abs=1e-5)
    assert pooled.state_probabilities[40:] == pytest.approx(plain[40:], abs=1e-5)
    assert np.abs(pooled.state_probabilities[:40] - plain[:40]).max() > 0.05


def test_each_column_pools_its_own_residues_and_the_rest_keep_their_opinion():
    toy = ByLetter()
    pooled = ssp.predict_alignment(toy, a3m("MK-ElADGGG", "wW-YyyFH-GGG"))
    assert pooled.sequence == "MKELADGGG"
    # The homologue is half identical, so the query counts double.
    pairs = ("MW", "KK", "EF", "AH", "DD", "GG", "GG", "GG")
    means = np.array([toy.opinions[own] ** (2 / 3) * toy.opinions[other] ** (1 / 3) for own, other in pairs])
    composition = (means / means.sum(axis=1, keepdims=True)).mean(axis=0)
    for position, mean in {0: means[0], 2: means[2], 4: means[3]}.items():
        assert pooled.ambiguity[position] == pytest.approx(0.01 - np.log(mean.sum()), abs=1e-6)
        found = np.diff(np.log(pooled.probabilities[position] / composition)) / np.diff(np.log(mean / composition))
        assert found[0] == pytest.approx(found[1], rel=1e-3)  # the geometric mean's evidence, raised to one power
        assert found[0] > 1
    for position in (1, 3, 5):
        assert pooled.probabilities[position] == pytest.approx(toy.opinions[pooled.sequence[position]], abs=1e-6)


def test_a_local_hit_is_predicted_between_the_querys_residues():
    toy = ByLetter()
    ssp.predict_alignment(toy, a3m("MKELAEKL", "--WyY-F--"))
    assert toy.seen == ["MKELAEKL", "MKWYYFKL"]


def test_a_deep_alignment_costs_a_bounded_number_of_predictions():
    toy, rng = ByLetter(), np.random.default_rng(0)
    ssp.predict_alignment(toy, [UBIQUITIN[:20] + "".join(rng.choice(list(AMINO_ACIDS), 20)) for _ in range(1000)])
    assert len(toy.seen) == MAX_SEQUENCES


@pytest.mark.parametrize("letters", ["ACGT", "CHHE"])
def test_a_homologue_that_looks_like_dna_or_states_is_left_out(model, letters):
    query = letters * 18 + "MKVW"
    pooled = ssp.predict_alignment(model, [query, letters * 19])
    assert np.array_equal(pooled.probabilities, model.predict(query).probabilities)


@pytest.mark.filterwarnings("ignore::ssp.InputWarning")
@given(st.integers(1, 12).flatmap(lambda n: st.lists(st.text("MKEL-", min_size=n, max_size=n), max_size=6)))
def test_the_result_is_a_distribution_for_each_residue_of_the_query(texts):
    texts = [f"M{text}" for text in texts] or ["M"]
    pooled = ssp.predict_alignment(ByLetter(), texts)
    assert pooled.sequence == texts[0].replace("-", "")
    assert pooled.probabilities.sum(axis=1) == pytest.approx([1] * len(pooled), abs=1e-5)
    assert (pooled.ambiguity > 0.00999).all()


def test_a_file_name_is_not_taken_for_an_alignment(model):
    with pytest.raises(TypeError, match=r"ssp\.read_alignment"):
        ssp.predict_alignment(model, "family.a3m")


def test_a_stream_of_alignments_gives_what_each_does_alone(model):
    alignments = [[UBIQUITIN, NEDD8], [NEDD8], [NEDD8[:40], UBIQUITIN[:40], "-" * 9 + NEDD8[9:39] + "W"], [UBIQUITIN]]
    for found, rows in zip(ssp.predict_alignments(model, alignments), alignments, strict=True):
        assert found.sequence == rows[0]
        np.testing.assert_allclose(found.probabilities, ssp.predict_alignment(model, rows).probabilities, atol=1e-5)


def test_a_stream_holds_only_the_alignments_in_flight():
    held = []

    def endless():
        while True:
            held.append(weakref.ref(alignment := a3m(UBIQUITIN * 10, NEDD8 * 10)))
            yield alignment

    stream = ssp.predict_alignments(ssp.load("classic", threads=1), endless())
    assert max(sum(each() is not None for each in held) for _ in islice(stream, 70)) < 12


def test_a_row_that_is_no_homologue_has_no_vote_and_is_counted():
    classic = ssp.load("classic", threads=1)
    rows = {"query": UBIQUITIN, "nedd8": NEDD8}
    with pytest.warns(ssp.InputWarning, match="no vote for 2 of 4 rows.*'reversed'"):
        pooled = ssp.predict_alignment(classic, rows | {"reversed": UBIQUITIN[::-1], "shifted": NEDD8[9:] + "-" * 9})
    assert np.array_equal(pooled.probabilities, ssp.predict_alignment(classic, rows).probabilities)


@pytest.mark.parametrize("target", [Numbers.evenly("rsa", 0, 1, 4), Angles("phi", 4), States("zone", "abcd")])
def test_any_other_track_is_the_plain_geometric_mean(target):
    def opinion(letter):
        return np.float32([0.7, 0.1, 0.1, 0.1] if letter in "MK" else [0.1, 0.2, 0.3, 0.4])

    class TwoTracks(ByLetter):
        def predict_many(self, proteins):
            for p in super().predict_many(proteins):
                other = Track(target, np.array([opinion(letter) for letter in p.sequence]), p.ambiguity)
                yield replace(p, predicted=(*p.predicted, other))

    pooled = ssp.predict_alignment(TwoTracks(), ["MKEL", "WWEL"])
    mean = opinion("M") ** (2 / 3) * opinion("W") ** (1 / 3)
    assert pooled.tracks[target.name].probabilities[0] == pytest.approx(mean / mean.sum(), abs=1e-6)
    assert np.array_equal(pooled.probabilities, ssp.predict_alignment(ByLetter(), ["MKEL", "WWEL"]).probabilities)
