import random

from hypothesis import given
from hypothesis import strategies as st

from ssp.core.alphabet import AMINO_ACIDS
from ssp.homology.near_copies import group_near_copies, with_near_copy

DICE = random.Random(0)


def sequences(shortest):
    lengths = st.integers(shortest, 45) | st.integers(shortest, 400)
    return st.builds(
        lambda letters, length, seed: "".join(random.Random(seed).choices(letters, k=length)),
        st.sampled_from(["Q", "GP", AMINO_ACIDS]),
        lengths,
        st.integers(0, 99),
    )


def protein(length):
    return "".join(DICE.choices(AMINO_ACIDS, k=length))


@given(sequences(6), st.data(), st.sampled_from([("W", 1), ("W", 0), ("", 1)]))
def test_any_one_edit_is_found(sequence, data, edit):
    at, (inserted, removed) = data.draw(st.integers(0, len(sequence) - 1)), edit
    assert group_near_copies([sequence, sequence[:at] + inserted + sequence[at + removed :]]) == [0, 0]


@given(sequences(5), st.data())
def test_a_few_substitutions_are_found(sequence, data):
    places = data.draw(st.sets(st.integers(0, len(sequence) - 1), max_size=min(len(sequence) // 4, 3)))
    copy = "".join("W" if at in places else letter for at, letter in enumerate(sequence))
    assert group_near_copies([sequence, copy]) == [0, 0]


@given(sequences(20), st.floats(0, 1))
def test_a_construct_with_longer_ends_is_found(sequence, share):
    added = len(sequence) // 4
    assert group_near_copies([sequence, "H" * int(share * added) + sequence + "S" * int((1 - share) * added)]) == [0, 0]


def test_strangers_stay_apart_even_with_one_tag():
    tag = "MGSSHHHHHHSSGLVPRGSH"
    strangers = [protein(12) for _ in range(2000)] + [tag + protein(length) for length in range(50, 300)]
    strangers += [tag, tag + protein(20), "MKV", "MKA"]
    assert group_near_copies(strangers) == list(range(len(strangers)))


def test_only_a_direct_copy_counts_between_two_sets():
    assert with_near_copy(["AAAAAW", "AAAAWW"], ["AAAAAA"]) == {"AAAAAW"}
    assert group_near_copies(["AAAAAW", "AAAAWW", "AAAAAA"]) == [0, 0, 0]
