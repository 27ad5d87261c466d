"""Each kind of target, against scipy and scikit-learn."""

import json
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import ssp
from ssp.core.alphabet import AMINO_ACIDS, decode, encode
from ssp.core.known_targets import DISORDER, MEMBRANE, PHI, RSA
from ssp.core.prediction import Origin
from ssp.core.targets import SS8
from ssp.evaluation import measures, report
from ssp.evaluation.ranks import spearman_tally, two_class_tallies


def simulate(*targets, chains=25, seed=0):
    """Labels are drawn from the predictions, which are better for some chains than for others, and often tied."""
    random = np.random.default_rng(seed)
    predictions, labelled = [], []
    for index in range(chains):
        length = random.integers(20, 80)
        tracks, observed = [], []
        for target in targets:
            choices = np.float32(random.dirichlet([random.uniform(0.05, 1)] * len(target), 12))
            probabilities = choices[random.integers(12, size=length)]
            classes = (probabilities.cumsum(axis=1)[:, :-1] < random.random((length, 1))).sum(axis=1)
            values = target.values(np.eye(len(target), dtype=np.float32)[classes])
            tracks.append(ssp.Track(target, probabilities, np.float32(random.random(length))))
            observed.append(ssp.Labels(target, values, decode(random.random(length) < 0.8, "01")))
        sequence = decode(random.integers(20, size=length), AMINO_ACIDS)
        predictions.append(ssp.Prediction(f"c{index}", sequence, tuple(tracks), Origin("m")))
        labelled.append(ssp.Chain(f"c{index}", sequence, tuple(observed)))
    return predictions, labelled


def known(chains, values):
    return np.concatenate([np.array(list(row))[c.observed[0].scored] for c, row in zip(chains, values, strict=True)])


def test_numbers(monkeypatch):
    monkeypatch.setattr(measures, "_BATCH_RESIDUES", 300)
    predictions, chains = simulate(RSA)
    observed, predicted = known(chains, [c.labels for c in chains]), known(chains, [p.rsa for p in predictions])
    scores = ssp.score_predictions(predictions, chains)
    assert scores.pearson == pytest.approx(stats.pearsonr(observed, predicted)[0], abs=1e-6)
    assert scores.spearman == pytest.approx(stats.spearmanr(observed, predicted)[0])
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(observed, predicted))
    assert scores.mean_error == pytest.approx((predicted - observed).mean(), abs=1e-6)
    assert set(scores.intervals) == {"pearson", "spearman", "mae", "mean_error", "kl", "ambiguity"}


def test_angles_go_the_short_way_round():
    predictions, chains = simulate(PHI)
    gaps = np.radians(known(chains, [c.labels for c in chains]) - known(chains, [p.phi for p in predictions]))
    scores = ssp.score_predictions(predictions, chains)
    assert scores.mae == pytest.approx(np.abs(np.angle(np.exp(1j * gaps), deg=True)).mean(), rel=1e-5)
    assert scores.pearson is None


def test_two_classes():
    predictions, chains = simulate(DISORDER)
    observed = known(chains, [c.labels for c in chains]) == "1"
    probability = known(chains, [p.disorder for p in predictions])
    scores = ssp.score_predictions(predictions, chains)
    assert scores.auc == pytest.approx(metrics.roc_auc_score(observed, probability))
    assert scores.average_precision == pytest.approx(metrics.average_precision_score(observed, probability))
    assert scores.mcc == pytest.approx(metrics.matthews_corrcoef(observed, probability > 0.5))
    assert scores.baseline == pytest.approx(100 * max(observed.mean(), 1 - observed.mean()))


@pytest.mark.parametrize("figure", ["auc", "average_precision", "spearman"])
def test_a_bootstrap_sample_is_near_that_of_ranking_again(figure):
    random = np.random.default_rng(0)
    chain = np.arange(40).repeat(200)
    truth = random.normal(size=len(chain)) + random.normal(size=40)[chain]
    score = (truth + random.normal(size=len(chain)) * random.uniform(0.2, 3, 40)[chain]).round(2)
    if figure == "spearman":
        observed = truth.clip(0)  # half are tied, as buried residues are
        tally, exact = spearman_tally(observed, score, chain), lambda x, y: stats.spearmanr(x, y)[0]
    else:
        observed = (truth > 2.3).astype(int)
        tally = two_class_tallies(observed, score, chain)[figure]
        exact = metrics.roc_auc_score if figure == "auc" else metrics.average_precision_score
    weights = random.multinomial(40, [1 / 40] * 40, 20)
    again = [exact(observed.repeat(each[chain]), score.repeat(each[chain])) for each in weights]
    assert np.abs(tally.reweighted(weights.astype(float)) - again).max() < 0.1 * np.std(again)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 4)), min_size=1, max_size=30))
def test_ties_and_undefined_ranks(pairs):
    observed, score = np.array(pairs).T
    chain = np.zeros(len(pairs), int)
    auc = two_class_tallies(observed, score, chain)["auc"].value()
    rho = spearman_tally(observed, score, chain).value()
    assert auc == pytest.approx(metrics.roc_auc_score(observed, score) if np.ptp(observed) else np.nan, nan_ok=True)
    defined = np.ptp(observed) and np.ptp(score)
    assert rho == pytest.approx(stats.spearmanr(observed, score)[0] if defined else np.nan, nan_ok=True, abs=1e-9)


def test_constant_labels_have_no_correlation():
    predictions, chains = simulate(RSA, chains=3)
    flat = [replace(c, observed=(replace(c.observed[0], values=np.full_like(c.labels, 0.3)),)) for c in chains]
    plain = json.loads(report.as_json([ssp.score_predictions(predictions, flat)], {}))
    assert (plain["pearson"], plain["spearman"], "pearson" in plain["intervals"]) == (None, None, False)


@dataclass(frozen=True)
class Charge(ssp.Target):
    """Shows two letters for its three classes."""

    def __len__(self):
        return 3

    def classes(self, labels):
        return encode(labels, "nc")

    def values(self, probabilities):
        return decode(probabilities.argmax(axis=1), "ncc")


@dataclass(frozen=True)
class Count(Charge):
    def classes(self, labels):
        return labels.astype(int)

    def values(self, probabilities):
        return probabilities @ np.float32([0, 1, 2])


def test_a_users_own_kind_is_scored_by_what_it_shows():
    predictions, chains = simulate(Charge("charge"), Count("count"))
    scores = ssp.score_predictions(predictions, chains)
    charged = known(chains, [c.labels for c in chains]) == "c"
    probability = known(chains, [p.probabilities[:, 1:].sum(axis=1) for p in predictions])
    assert scores.auc == pytest.approx(metrics.roc_auc_score(charged, probability))
    assert scores["count"].pearson > 0.3


def test_further_targets_count_only_the_chains_that_have_them():
    predictions, chains = simulate(SS8, RSA, DISORDER, chains=6)
    partly = [replace(c, observed=c.observed[:1] if i % 2 else c.observed[:2]) for i, c in enumerate(chains)]
    scores = ssp.score_predictions(predictions, partly)
    alone = ssp.score_predictions(predictions[::2], [replace(c, observed=c.observed[1:2]) for c in chains[::2]])
    assert (scores.chains, list(scores.targets), scores["ss8"] is scores) == (6, ["rsa"], True)
    assert scores.targets["rsa"] == alone
    assert ssp.compare(scores, alone)["rsa.spearman"] == (0, (0, 0), 1)
    rows = scores.per_chain()
    one = ssp.score_predictions(predictions[2:3], chains[2:3])
    assert (rows[2]["q8"], rows[2]["rsa.spearman"]) == pytest.approx((one.q8, one["rsa"].spearman))
    assert (rows[1]["id"], rows[1]["rsa.mae"]) == ("c1", None)


def test_a_model_predicts_only_the_chains_that_it_is_scored_on():
    predictions, chains = simulate(RSA, DISORDER, chains=4)
    only_rsa = [replace(each, predicted=each.predicted[:1]) for each in predictions]
    model = SimpleNamespace(
        targets=[RSA], has_seen=lambda _: True, predict_many=lambda some: [only_rsa[int(c.id[1])] for c in some]
    )
    scores = ssp.evaluate(model, [replace(chains[0], observed=chains[0].observed[1:]), *chains[1:]])
    assert (scores.chains, scores.trained_on) == (3, 3)


def test_a_lone_target_takes_a_column_of_the_users_own_but_not_another_known_one():
    predictions, chains = simulate(PHI, chains=2)

    def named(name):
        return [replace(c, observed=(replace(c.observed[0], target=ssp.Angles(name)),)) for c in chains]

    assert ssp.score_predictions(predictions, named("phi_nmr")).mae == ssp.score_predictions(predictions, chains).mae
    with pytest.raises(ssp.InputError, match="of phi, but the chains are labelled with psi"):
        ssp.score_predictions(predictions, named("psi"))


def test_letters_are_the_tracks_and_not_the_likeliest():
    class Smooth(ssp.States):
        def values(self, probabilities):
            return "n" * len(probabilities)

    target = Smooth("own", "ny")
    prediction = ssp.Prediction("a", "MK", (ssp.Track(target, np.float32([[0, 1], [0, 1]]), np.zeros(2)),), Origin("m"))
    assert (
        ssp.score_predictions([prediction], [ssp.Chain("a", "MK", (ssp.Labels(target, "nn", "11"),))]).accuracy == 100
    )


def topology(**starts_and_ends):
    letters = ["i"] * 80
    for letter, segments in starts_and_ends.items():
        for start, end in segments:
            letters[start:end] = letter * (end - start)
    return "".join(letters)


def test_membrane_proteins_and_segments(tmp_path):
    cases = [
        (topology(H=[(5, 25), (40, 60)]), topology(H=[(10, 30), (46, 60), (70, 78)])),  # 5 off is right, 6 is not
        (topology(H=[(5, 25)]), topology(S=[(0, 25)])),
        (topology(B=[(5, 13), (20, 28)]), topology(B=[(6, 13), (24, 32)])),  # the second shares only a third
        (topology(S=[(0, 20)]), topology(S=[(0, 9)], H=[(30, 50)])),
        (topology().replace("i", "-", 30), topology(S=[(0, 20)])),  # false, although the labels there are unknown
    ]
    for name, column in (("data", 0), ("tool", 1)):
        rows = "".join(f"p{i}\t{AMINO_ACIDS[i] + 'LK' * 39}E\t{case[column]}\n" for i, case in enumerate(cases))
        (tmp_path / name).write_text("id\tsequence\tmembrane\n" + rows)
    scores = ssp.evaluate_file(tmp_path / "tool", ssp.read_dataset(tmp_path / "data", labels=[MEMBRANE]))
    assert scores.counts == {
        "helical_proteins": (1, 2),
        "barrels": (1, 1),
        "false_membrane_proteins": (1, 2),
        "helix_recall": (1, 3),
        "helix_precision": (1, 3),
        "strand_recall": (1, 2),
        "strand_precision": (1, 2),
        "signal_peptides": (1, 1),
        "false_signal_peptides": (2, 4),
    }
    assert (scores.helical_proteins, scores.intervals["barrels"]) == (50, (100, 100))
    assert "Membrane helices found (%): 1 of 3" in report.as_text([scores], {})
