import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.decoding import decoded
from ssp.core.known_targets import MEMBRANE
from ssp.core.targets import SS3, SS8, reduce_to_ss3

_CROSS = "(H{5,}|B{5,})"
POSSIBLE = {
    SS3: re.compile("(H{3,}|[EC])+"),
    SS8: re.compile("(H{4,}|G{3,}|I{5,}|E{2,}|[BTSC])+"),
    MEMBRANE: re.compile(f"S{{5,}}|{_CROSS}|(S{{5,}}(?=o)|{_CROSS})?(i+({_CROSS}(?=o|$)|$)|o+({_CROSS}(?=i|$)|$))+"),
}


def random_track(target, length, seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet([0.4] * len(target), length).repeat(rng.integers(1, 7, length), axis=0)[:length]
    return ssp.Track(target, np.float32(probabilities), np.zeros(length, np.float32))


def expected_right(track, text):
    places = np.arange(len(text))
    right = track.probabilities[places, track.target.classes(text)].sum()
    if track.coarser:
        right += 3 * track.coarser.probabilities[places, SS3.classes(reduce_to_ss3(text))].sum()
    if track.target == MEMBRANE:
        if any(
            letter in "HB" and row[MEMBRANE.letters.index(letter)] < 0.25
            for letter, row in zip(text, track.probabilities, strict=True)
        ):
            return -np.inf
        either_side = np.column_stack([track.probabilities[:, :3], track.probabilities[:, 3:].sum(axis=1)])
        right += 100 * either_side[places, np.minimum(MEMBRANE.classes(text), 3)].sum()
    return right


@pytest.mark.parametrize(("target", "length"), [(SS3, 8), (SS8, 5), (MEMBRANE, 7)])
def test_the_string_is_the_best_of_all_possible_ones(target, length):
    possible = list(filter(POSSIBLE[target].fullmatch, map("".join, itertools.product(target.letters, repeat=length))))
    for track in decoded([random_track(target, length, seed) for seed in range(12)]):
        assert track.values in possible
        best = max(expected_right(track, text) for text in possible)
        assert expected_right(track, track.values) == pytest.approx(best, rel=1e-3)


@given(st.sampled_from(list(POSSIBLE)), st.lists(st.integers(1, 6) | st.integers(1, 90), min_size=1, max_size=9))
def test_every_string_is_possible_whatever_its_neighbours(target, lengths):
    tracks = [random_track(target, length, seed) for seed, length in enumerate(lengths)]
    for track, together in zip(tracks, decoded(tracks), strict=True):
        assert len(together.values) == len(track)
        assert POSSIBLE[target].fullmatch(together.values)
        assert together.values == decoded([track])[0].values
        assert together.probabilities is track.probabilities


def test_a_possible_string_is_left_as_it_is():
    text = "SSSSSSoooHHHHHHiiiBBBBBoBBBBBi"
    track = ssp.Track(MEMBRANE, np.eye(5, dtype=np.float32)[MEMBRANE.classes(text)], np.zeros(len(text)))
    assert decoded([track])[0].values == text


@pytest.mark.parametrize(
    ("inside", "outside", "repeats"),
    [([0.1, 0, 0, 0.5, 0.4], [0.1, 0, 0, 0.4, 0.5], 1), ([0, 0, 0, 0.9, 0.1], [0, 0, 0, 0.1, 0.9], 10)],
)
def test_no_helix_is_invented_so_that_the_side_can_change(inside, outside, repeats):
    probabilities = np.float32([inside] * 300 + [outside] * 200).repeat(repeats, axis=0)
    track = ssp.Track(MEMBRANE, probabilities, np.zeros(len(probabilities)))
    assert decoded([track])[0].values == "i" * len(track)


def test_three_states_follow_from_the_decoded_eight():
    (track,) = decoded([random_track(SS8, 200, seed=0)])
    assert track.coarser.values == reduce_to_ss3(track.values) != SS3.values(track.coarser.probabilities)
