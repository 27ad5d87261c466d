import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.alphabet import encode
from ssp.core.targets import SS3, SS8
from tests.made_up import chain_of, prediction_of

# Printed by Liu and Wang's SOV_refine.pl, to three decimals. The first eight are Table 1 of their paper.
REFERENCE = [
    ("CHHHHHHHHHHC", "CHCHCHCHCHCC", 0.583, 0.125, 0.149),
    ("CHHHHHHHHHHC", "CHHHCHHHCHHC", 0.833, 0.406, 0.371),
    ("CHHHHHHHHHHC", "CHHCCHHHHHCC", 0.750, 0.523, 0.464),
    ("CHHHHHHHHHHC", "CCCHHHHCCCCC", 0.500, 0.544, 0.459),
    ("CHHHHHHHHHHC", "CCCHHHHHCCCC", 0.583, 0.632, 0.567),
    ("CHHHHHHHHHHC", "CCCHHHHHHCCC", 0.667, 0.806, 0.678),
    ("CHHHHHHHHHHC", "CCCHHHHHHHCC", 0.750, 0.903, 0.797),
    ("CHHHHHHHHHHC", "CCCHHHHHHHHC", 0.833, 0.944, 0.937),
    ("CCHHHHHHCCEEEECC", "CCHHHHHHCCEEEECC", 1.000, 1.000, 1.000),
    ("CCHHHHHHCCEEEECC", "CCCHHHHHHCCEEECC", 0.812, 0.958, 0.938),
    ("CCHHHHHHCCEEEECC", "CHHHCHHHCCCCCCCC", 0.625, 0.412, 0.500),
    ("CCHHHHHHCCEEEECC", "CCCCCCCCCCCCCCCC", 0.375, 0.070, 0.051),
    ("HHHHHHHH", "EEEEEEEE", 0.000, 0.000, 0.000),
    ("HHHHHHHH", "HHHEEHHH", 0.750, 0.500, 0.422),
    ("H", "H", 1.000, 1.000, 1.000),
    ("CEEEECCHHHHHHHHCCEEEC", "CCEECCCCHHHHHEECCCHHC", 0.619, 0.714, 0.769),
]


def score(rows, alphabet=SS3):
    """Rows of observed states, predicted states and a mask."""
    chains, predictions = [], []
    for observed, predicted, mask in rows:
        sequence = "A" * len(observed)
        one_hot = np.eye(len(alphabet), dtype=np.float32)[encode(predicted, alphabet.letters)]
        chains.append(chain_of("a", sequence, observed, alphabet, mask or "1" * len(observed)))
        predictions.append(prediction_of("a", sequence, alphabet, one_hot, np.zeros(len(sequence)), "m"))
    return ssp.score_predictions(predictions, chains)


def runs(states, mask):
    found = []
    for position, state in enumerate(states):
        if mask[position] == "0":
            continue
        if found and found[-1][0] == state and position - 1 in found[-1][1]:
            found[-1][1].add(position)
        else:
            found.append((state, {position}))
    return found


def by_definition(observed, predicted, mask):
    """SOV'99 and SOV_refine as the papers write them, pair by pair."""
    length, observed_runs = mask.count("1"), runs(observed, mask)
    delta = len({state for state, _ in observed_runs}) / sum((len(r) / length) ** 2 for _, r in observed_runs)
    sov_99 = sov_refine = normaliser = 0
    for state, r in observed_runs:
        partners = [p for other, p in runs(predicted, mask) if other == state and p & r]
        normaliser += len(r) * max(1, len(partners))
        for p in partners:
            both, span = len(r & p), len(r | p)
            sov_99 += len(r) * (both + min(span - both, both, len(r) // 2, len(p) // 2)) / span
            sov_refine += len(r) * (both + min(span - both, delta * len(r) / length * both / span)) / span
    return 100 * sov_99 / normaliser, 100 * sov_refine / normaliser


@pytest.mark.parametrize(("observed", "predicted", "q3", "sov", "sov_refine"), REFERENCE)
def test_agrees_with_the_authors_program(observed, predicted, q3, sov, sov_refine):
    scores = score([(observed, predicted, None)])
    assert [scores.q3, scores.sov, scores.sov_refine] == pytest.approx([100 * q3, 100 * sov, 100 * sov_refine], abs=0.1)


def test_eight_states():
    scores = score([("CCHHHHTTSEEEEBCGGGC", "CHHHHHHTTEEECCCHHHC", None)], SS8)
    assert [scores.q8, scores.sov8, scores.sov8_refine] == pytest.approx([57.9, 61.4, 70.5], abs=0.1)


def test_by_state():
    classes = score([("CCHHHHHHCCEEEECC", "CHHHCHHHCCCCCCCC", None)]).classes
    assert [classes[state].sov for state in "HEC"] == pytest.approx([54.8, 0, 41.7], abs=0.1)


def test_a_masked_residue_ends_a_run():
    # Two observed helices, one found and one missed. Joined into one, they would score 75.
    assert score([("HHHHHHHHH", "HHHHCCCCC", "111101111")]).sov == pytest.approx(50)


stretches = st.tuples(st.sampled_from("HEC"), st.sampled_from("HEC"), st.sampled_from("1110"), st.integers(1, 6))
rows = st.lists(stretches, min_size=1, max_size=12).map(
    lambda parts: tuple("".join(part[i] * part[3] for part in parts) for i in range(3))
)


@given(st.lists(rows.filter(lambda row: "1" in row[2]), min_size=1, max_size=5))
def test_many_masked_chains_give_the_mean_of_the_definition(rows):
    scores = score(rows)
    assert [scores.sov, scores.sov_refine] == pytest.approx(np.mean([by_definition(*row) for row in rows], axis=0))
