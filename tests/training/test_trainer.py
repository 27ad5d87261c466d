from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.targets import SS3, SS8, States
from ssp.training import features
from ssp.training import trainer as loop
from ssp.training.corpus import UNSCORED, labelled_pieces
from ssp.training.folds import chain_folds
from ssp.training.recipe import METHODS, default_recipe
from ssp.training.schedules import schedule_of
from tests.made_up import chain_of, relabelled


@pytest.fixture(scope="module")
def train(proteins):
    def run(chains, encoder="sparse", **options):
        return ssp.train(chains, encoder, **{"unlabelled": proteins[:3], "device": "cpu", "threads": 1} | options)

    return run


def weights_of(model):
    return np.concatenate(
        [array.reshape(len(array), -1) for array in model.contents.ensembles[0].weights.values()], axis=1
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("schedule", ["fast", "dissertation"])
def test_every_method_learns_a_rule(train, rule_chains, method, schedule):
    model = train(rule_chains[:35], method=method, schedule=schedule, epochs=10)
    assert model.alphabet == SS3
    assert ssp.evaluate(model, rule_chains[35:]).q3 > 90


def test_the_seed_decides_the_model(train, rule_chains):
    first, again, other = (weights_of(train(rule_chains, epochs=2, seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("encoder", ["sparse", "compact"])
def test_no_member_learns_from_its_own_fold(train, rule_chains, encoder):
    folds = chain_folds(rule_chains, seed=0)
    changed = [
        relabelled(c, labels=c.labels[::-1]) if fold == 3 else c for c, fold in zip(rule_chains, folds, strict=True)
    ]
    before, after = (weights_of(train(chains, encoder, epochs=1)) for chains in (rule_chains, changed))
    assert (before == after).all(axis=1).tolist() == [member == 3 for member in range(7)]


def test_masked_labels_are_never_read(train, rule_chains):
    masked = [relabelled(chain, mask="0" * 10 + chain.mask[10:]) for chain in rule_chains]
    changed = [relabelled(chain, labels="E" * 10 + chain.labels[10:]) for chain in masked]
    assert np.array_equal(weights_of(train(masked, epochs=1)), weights_of(train(changed, epochs=1)))


def test_the_kept_epoch_has_the_lowest_estimate_and_its_figures_are_true(train, rule_chains, proteins):
    rng = np.random.default_rng(0)
    noise = [relabelled(chain, labels="".join(rng.permutation(list(chain.labels)))) for chain in rule_chains]
    model = train(noise, epochs=6)
    training = model.contents.ensembles[0].training
    kept = training["kept"]
    assert kept == min(training["history"], key=lambda epoch: epoch["estimate"]) != training["history"][-1]

    held_out = []
    for member in range(7):
        alone = ssp.Model(
            "", replace(model.contents, ensembles=(model.contents.ensembles[0].member(member),)), model.runtime
        )
        own = [chain for chain, fold in zip(noise, chain_folds(noise, 0), strict=True) if fold == member]
        held_out.append(ssp.evaluate(alone, own).kl)
    ambiguity = np.concatenate([prediction.ambiguity for prediction in model.predict_many(proteins[:3])]).mean()
    assert kept["estimate"] == pytest.approx(np.mean(held_out) - ambiguity, abs=3e-3)


def test_streaming_from_the_cache_learns_as_well(train, rule_chains, monkeypatch):
    in_memory = train(rule_chains, "compact", epochs=4).contents.ensembles[0].training["kept"]["estimate"]
    monkeypatch.setattr(features, "_CPU_MEMORY", 400_000)
    streamed = train(rule_chains, "compact", epochs=4).contents.ensembles[0].training["kept"]["estimate"]
    assert streamed != in_memory
    assert streamed == pytest.approx(in_memory, rel=0.1)


def test_the_users_own_labels(train, rule_chains, tmp_path):
    own = States("membrane", "im")
    marks = str.maketrans(SS8.letters, "mmmiiiii")
    chains = [relabelled(chain, labels=chain.labels.translate(marks), alphabet=own) for chain in rule_chains]
    train(chains[:35]).save(tmp_path / "own.h5")
    model = ssp.load(tmp_path / "own.h5")
    assert model.alphabet == own
    scores = ssp.evaluate(model, chains[30:])
    assert scores.accuracy > 90
    assert scores.trained_on == 5


def test_starting_from_a_shipped_model(train, rule_chains):
    shipped = ssp.load("classic")
    tuned = train(rule_chains, None, start_from="classic", epochs=1)
    assert np.corrcoef(weights_of(shipped).ravel(), weights_of(tuned).ravel())[0, 1] > 0.9
    assert len(tuned.contents.trained_on) == len(shipped.contents.trained_on) + len(rule_chains)
    with pytest.raises(ssp.InputError, match="one or the other"):
        train(rule_chains, "sparse", start_from="classic")


def test_an_esm_encoder_trains_in_eight_states(train, rule_chains, random_esm):
    model = train(rule_chains[:35], "esm2-8m", esm_folder=random_esm[1], epochs=20)
    assert ssp.evaluate(model, rule_chains[35:]).q8 > 50


@pytest.mark.parametrize("stop_after", [1, 3])
def test_a_stopped_run_resumes_to_the_same_model(train, rule_chains, tmp_path, monkeypatch, stop_after):
    unbroken = train(rule_chains, "compact", epochs=4)
    epochs_run = []
    train_epoch = loop.Trainer._train_epoch

    def counted(self, epoch):
        epochs_run.append(epoch)
        train_epoch(self, epoch)
        if len(epochs_run) == stop_after + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop.Trainer, "_train_epoch", counted)
    with pytest.raises(KeyboardInterrupt):
        train(rule_chains, "compact", epochs=4, checkpoint=tmp_path / "state")
    resumed = train(rule_chains, "compact", epochs=4, checkpoint=tmp_path / "state")
    assert epochs_run == [*range(stop_after + 1), *range(stop_after, 4)]
    assert np.array_equal(weights_of(resumed), weights_of(unbroken))


def test_another_runs_checkpoint_is_not_resumed(train, rule_chains, tmp_path):
    train(rule_chains, epochs=1, checkpoint=tmp_path / "state")
    with pytest.warns(ssp.InputWarning, match="other data or settings"):
        second = train(rule_chains[1:], epochs=1, checkpoint=tmp_path / "state")
    assert np.array_equal(weights_of(second), weights_of(train(rule_chains[1:], epochs=1)))


@given(st.lists(st.tuples(st.integers(0, 41), st.none() | st.sampled_from("abcdefgh")), max_size=30))
def test_clusters_and_identical_sequences_stay_in_one_fold(rule_chains, extra):
    chains = rule_chains + [replace(rule_chains[index], cluster=cluster) for index, cluster in extra]
    placed = list(zip(chains, chain_folds(chains, seed=0), strict=True))
    assert {fold for _, fold in placed} == set(range(7))
    for chain, fold in placed:
        related = (
            other.sequence == chain.sequence or (chain.cluster and other.cluster == chain.cluster) for other in chains
        )
        assert {other_fold for (_, other_fold), linked in zip(placed, related, strict=True) if linked} == {fold}


@given(st.integers(1, 5000))
def test_each_residue_of_a_long_chain_is_scored_once(length):
    chain = chain_of("long", "A" * length, "H" * length, SS3, "1" * length)
    assert sum((piece.labels != UNSCORED).sum() for piece in labelled_pieces(chain, 0, 256)) == length


def test_the_dissertations_schedule():
    schedule = schedule_of(default_recipe("sparse", 97_000, "lop", "dissertation", 0))
    assert [schedule.batch(epoch) for epoch in (0, 9, 10, 25)] == [288, 288, 576, 864]
    assert schedule.rate(25.5) == pytest.approx(schedule.rate(0) / 3)
    assert schedule.gives_up(1.11, best=1)
    assert not schedule.gives_up(1.09, best=1)


def test_unusable_data_is_refused(train, rule_chains):
    with pytest.raises(ssp.InputError, match="at least 7 unrelated"):
        train([replace(chain, cluster="one family") for chain in rule_chains])
    with pytest.raises(ssp.InputError, match="also a training chain"):
        train(rule_chains, unlabelled=rule_chains[:3])
    with pytest.raises(ssp.InputError, match="no scored residue"):
        train([])
