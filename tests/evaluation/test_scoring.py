import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import ssp
from ssp.core.alphabet import decode, encode
from ssp.core.prediction import Origin
from ssp.core.targets import SS3, SS8, States
from ssp.evaluation import measures, report
from tests.made_up import chain_of, prediction_of, relabelled


def simulate(alphabet=SS8, chains=60, seed=0):
    """Chains whose labels are drawn from their predictions, which are therefore calibrated."""
    random = np.random.default_rng(seed)
    pairs = []
    for index in range(chains):
        length = random.integers(20, 200)
        sequence = decode(random.integers(8, size=length), "ADFGIKLM")
        probabilities = random.dirichlet([random.uniform(0.2, 2)] * len(alphabet), length)
        labels = decode(random.multinomial(1, probabilities).argmax(axis=1), alphabet.letters)
        mask = decode(random.random(length) < 0.9, "01")
        prediction = prediction_of(
            f"c{index}", sequence, alphabet, probabilities.astype(np.float32), random.random(length), "m"
        )
        pairs.append((prediction, chain_of(f"c{index}", sequence, labels, alphabet, mask)))
    return map(list, zip(*pairs, strict=True))


def scored(chains, values):
    return np.array(
        [x for c, row in zip(chains, values, strict=True) for x, m in zip(row, c.mask, strict=True) if m == "1"]
    )


def in_three_states(prediction):
    return replace(prediction, predicted=(prediction.main,))


def test_figures_agree_with_scikit_learn():
    predictions, chains = simulate()
    scores = ssp.score_predictions(predictions, chains)
    for alphabet, q, kl, classes, confusion, attribute in [
        (SS3, scores.q3, scores.kl3, scores.classes, scores.confusion, "probabilities"),
        (SS8, scores.q8, scores.kl, scores.classes8, scores.confusion8, "state_probabilities"),
    ]:
        observed = scored(chains, [encode(getattr(c, alphabet.name), alphabet.letters) for c in chains])
        probabilities = scored(chains, [getattr(p, attribute) for p in predictions])
        predicted = probabilities.argmax(axis=1)
        assert scores.residues == len(observed)
        assert q == pytest.approx(100 * metrics.accuracy_score(observed, predicted))
        assert kl == pytest.approx(metrics.log_loss(observed, probabilities), rel=1e-5)
        table = [list(row.values()) for row in confusion.values()]
        assert table == metrics.confusion_matrix(observed, predicted).tolist()
        precision, recall, f1, support = metrics.precision_recall_fscore_support(observed, predicted, average=None)
        for state, letter in enumerate(alphabet.letters):
            ours = classes[letter]
            assert ours.observed == support[state]
            assert [ours.precision, ours.recall, ours.f1] == pytest.approx(
                [100 * precision[state], 100 * recall[state], 100 * f1[state]]
            )
            assert ours.mcc == pytest.approx(metrics.matthews_corrcoef(observed == state, predicted == state))
    assert scores.ambiguity == pytest.approx(scored(chains, [p.ambiguity for p in predictions]).mean())


def test_calibration_errors_of_opposite_sign_do_not_cancel():
    # Half the residues claim 0.9 and are right half the time; the others claim 0.5 and are always right.
    probabilities = np.array([[0.9, 0.05, 0.05]] * 4 + [[0.5, 0.25, 0.25]] * 4, np.float32)
    prediction = prediction_of("a", "A" * 8, SS3, probabilities, np.zeros(8), "m")
    scores = ssp.score_predictions([prediction], [chain_of("a", "A" * 8, "HHCCHHHH", SS3, "1" * 8)])
    assert scores.ece == pytest.approx((0.4 + 0.5) / 2)
    assert scores.intervals == {}
    assert scores.classes["E"].recall is None


def test_calibrated_predictions_have_little_calibration_error():
    scores = ssp.score_predictions(*simulate(chains=400))
    assert max(scores.ece, scores.ece8) < 0.01


def test_interval_agrees_with_scipy():
    predictions, chains = simulate(SS3)
    right = [(scored([c], [c.ss3]) == scored([c], [p.ss3])).sum() for p, c in zip(predictions, chains, strict=True)]
    reference = stats.bootstrap(
        (right, [chain.mask.count("1") for chain in chains]),
        lambda right, counts, axis: 100 * right.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        random_state=1,
    )
    interval = ssp.score_predictions(predictions, chains).intervals["q3"]
    assert interval == pytest.approx(tuple(reference.confidence_interval), abs=0.25)


def test_batches_do_not_change_the_scores(monkeypatch):
    whole = ssp.score_predictions(*simulate())
    monkeypatch.setattr(measures, "_BATCH_RESIDUES", 300)
    batched = ssp.score_predictions(*simulate())
    assert batched.confusion8 == whole.confusion8
    assert batched.intervals == whole.intervals


def test_either_side_in_three_states_makes_the_scores_three_state():
    predictions, chains = simulate()
    full = ssp.score_predictions(predictions, chains)
    for scores in [
        ssp.score_predictions(map(in_three_states, predictions), chains),
        ssp.score_predictions(predictions, [relabelled(c, labels=c.ss3, alphabet=SS3) for c in chains]),
    ]:
        assert (scores.q3, scores.kl, scores.kl3, scores.ece) == (full.q3, full.kl3, full.kl3, full.ece)
        assert json.loads(json.dumps(scores.as_dict(), allow_nan=False))["q8"] is None


def test_own_labels():
    predictions, chains = simulate(States("disorder", "DO"))
    scores = ssp.score_predictions(predictions, chains)
    right = scored(chains, [c.labels for c in chains]) == scored(chains, [p.states for p in predictions])
    assert scores.accuracy == pytest.approx(100 * right.mean())
    assert (scores.q3, scores.kl3, list(scores.classes)) == (None, None, ["D", "O"])
    stranger = relabelled(chains[0], labels="M" * len(chains[0].mask), alphabet=States("disorder", "M"))
    with pytest.raises(ssp.InputError, match="'c0' has the label 'M'"):
        ssp.score_predictions(predictions[:1], [stranger])
    with pytest.raises(ssp.InputError, match="of disorder, but the chains are labelled with ss3"):
        ssp.score_predictions(predictions[:1], [relabelled(stranger, alphabet=SS3)])


def test_wholly_masked_chains_are_left_out():
    predictions, chains = simulate(chains=3)
    chains[1] = relabelled(chains[1], mask="0" * len(chains[1].mask))
    assert ssp.score_predictions(predictions, chains) == ssp.score_predictions(predictions[::2], chains[::2])
    with pytest.raises(ssp.InputError, match="nothing to score"):
        ssp.score_predictions(predictions[1:2], chains[1:2])


def test_predictions_must_match_the_chains():
    predictions, chains = simulate(chains=3)
    for wrong, message in [
        (predictions[:2], "fewer"),
        (predictions + predictions, "more"),
        (predictions[::-1], "not of the sequence"),
        ([in_three_states(predictions[0]), *predictions[1:]], "other states"),
    ]:
        with pytest.raises(ssp.InputError, match=message):
            ssp.score_predictions(wrong, chains)


def test_pairing_finds_a_gain_that_separate_intervals_hide():
    predictions, chains = simulate(SS3)
    better = []
    for prediction, chain in zip(predictions, chains, strict=True):
        probabilities = prediction.state_probabilities.copy()
        probabilities[:2] = np.eye(3)[encode(chain.ss3[:2], SS3.letters)]
        better.append(replace(prediction, predicted=(replace(prediction.predicted[0], probabilities=probabilities),)))
    first, second = ssp.score_predictions(better, chains), ssp.score_predictions(predictions, chains)
    difference, (low, high), p = ssp.compare(first, second)["q3"]
    assert first.intervals["q3"][0] < second.q3
    assert 0 < low < difference == first.q3 - second.q3 < high
    assert p < 0.01
    assert ssp.compare(first, first)["q3"] == (0, (0, 0), 1)


def test_only_like_is_compared_with_like():
    predictions, chains = simulate()
    scores = ssp.score_predictions(predictions, chains)
    three_state = ssp.score_predictions(map(in_three_states, predictions), chains)
    assert set(ssp.compare(scores, three_state)) == {"q3", "sov", "sov_refine", "kl3", "ece"}
    with pytest.raises(ssp.InputError, match="same chains"):
        ssp.compare(scores, ssp.score_predictions(predictions[::-1], chains[::-1]))


def test_scores_against_different_labels_are_not_compared():
    predictions, chains = simulate(SS3, chains=5)
    all_coil = [relabelled(chain, labels="C" * len(chain.mask)) for chain in chains]
    with pytest.raises(ssp.InputError, match="same labels, but those of ss3 differ"):
        ssp.compare(ssp.score_predictions(predictions, chains), ssp.score_predictions(predictions, all_coil))
    own = ssp.score_predictions(*simulate(States("buried", "ny"), chains=5))
    with pytest.raises(ssp.InputError, match="not ss3 and buried"):
        ssp.compare(ssp.score_predictions(predictions, chains), own)


def test_copies_of_a_chain_do_not_narrow_the_interval():
    predictions, chains = simulate(SS3, chains=20)
    alone = ssp.score_predictions(predictions, chains)
    copied = ssp.score_predictions(predictions * 9, chains * 9)
    assert (copied.chains, copied.families) == (180, 20)
    assert copied.intervals["q3"] == pytest.approx(alone.intervals["q3"])


def test_relatives_are_resampled_together():
    predictions, chains = simulate(SS3, chains=20)
    mutants = [
        (replace(p, sequence=x + p.sequence[1:]), replace(c, sequence=x + c.sequence[1:], cluster=c.id))
        for x in "CEHNPQRST"
        for p, c in zip(predictions, chains, strict=True)
    ]
    clustered = ssp.score_predictions(*zip(*mutants, strict=True))
    assert clustered.intervals["q3"] == pytest.approx(ssp.score_predictions(predictions, chains).intervals["q3"])


def test_a_sequence_links_two_clusters_and_one_family_has_no_interval():
    predictions, chains = simulate(SS3, chains=2)
    linked = [replace(chains[i], cluster=cluster) for i, cluster in [(0, "a"), (1, "b"), (1, "a")]]
    scores = ssp.score_predictions([*predictions, predictions[1]], linked)
    assert (scores.families, scores.intervals) == (1, {})
    assert ssp.compare(scores, scores)["q3"] == (0, None, None)


def test_scores_name_the_weights_and_survive_pickling():
    predictions, chains = simulate(chains=3)
    predictions = [replace(each, origin=Origin("m", "0123abcd", "int8")) for each in predictions]
    scores = ssp.score_predictions(predictions, chains)
    assert (scores.as_dict()["weights"], scores.precision) == ("0123abcd", "int8")
    assert "Weights 0123abcd, int8" in report.as_text([scores], {})
    assert pickle.loads(pickle.dumps(scores)) == scores
