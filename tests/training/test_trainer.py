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
from ssp.training.folds import deal_folds, find_families
from ssp.training.recipe import METHODS, Settings, default_recipe
from ssp.training.schedules import schedule_of
from tests.made_up import chain_of, relabelled


def chain_folds(chains, seed):
    return [fold for _, fold in deal_folds(chains, find_families(chains), [SS8], seed)]


def weights_of(model):
    return np.concatenate(
        [array.reshape(len(array), -1) for array in model.contents.ensembles[0].weights.values()], axis=1
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("schedule", ["fast", "dissertation"])
def test_every_method_learns_a_rule(train, chains, method, schedule):
    model = train(chains[:35], method=method, schedule=schedule, epochs=10)
    assert model.targets == (SS3,)
    assert ssp.evaluate(model, chains[35:]).q3 > 90


def test_the_seed_decides_the_model(train, chains):
    first, again, other = (weights_of(train(chains, epochs=2, seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("encoder", ["sparse", "compact"])
def test_no_member_learns_from_its_own_fold(train, chains, encoder):
    folds = chain_folds(chains, seed=0)
    changed = [relabelled(c, labels=c.labels[::-1]) if fold == 3 else c for c, fold in zip(chains, folds, strict=True)]
    before, after = (weights_of(train(chains, encoder, epochs=1)) for chains in (chains, changed))
    assert (before == after).all(axis=1).tolist() == [member == 3 for member in range(7)]


def test_masked_labels_are_never_read(train, chains):
    masked = [relabelled(chain, mask="0" * 10 + chain.mask[10:]) for chain in chains]
    changed = [relabelled(chain, labels="E" * 10 + chain.labels[10:]) for chain in masked]
    assert np.array_equal(weights_of(train(masked, epochs=1)), weights_of(train(changed, epochs=1)))


def test_the_kept_epoch_has_the_lowest_estimate_and_its_figures_are_true(train, chains, proteins):
    rng = np.random.default_rng(0)
    noise = [relabelled(chain, labels="".join(rng.permutation(list(chain.labels)))) for chain in chains]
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


def test_streaming_from_the_cache_learns_as_well(train, chains, monkeypatch):
    in_memory = train(chains, "compact", epochs=8).contents.ensembles[0].training["kept"]["estimate"]
    monkeypatch.setattr(features, "_CPU_MEMORY", 400_000)
    streamed = train(chains, "compact", epochs=8).contents.ensembles[0].training["kept"]["estimate"]
    assert streamed != in_memory
    assert streamed == pytest.approx(in_memory, rel=0.1)


def test_the_users_own_labels(train, chains, tmp_path):
    own = States("membrane", "im")
    marks = str.maketrans(SS8.letters, "mmmiiiii")
    marked = [relabelled(chain, labels=chain.labels.translate(marks), alphabet=own) for chain in chains]
    train(marked[:35], epochs=8, fingerprints=True).save(tmp_path / "own.h5")
    model = ssp.load(tmp_path / "own.h5")
    assert model.targets == (own,)
    scores = ssp.evaluate(model, marked[30:])
    assert scores.accuracy > 90
    assert scores.trained_on == 5


def test_starting_from_a_shipped_model(train, chains):
    shipped = ssp.load("classic")
    tuned = train(chains, None, start_from="classic", epochs=1, fingerprints=True)
    assert np.corrcoef(weights_of(shipped).ravel(), weights_of(tuned).ravel())[0, 1] > 0.9
    assert len(tuned.contents.trained_on) == len(shipped.contents.trained_on) + len(chains)
    with pytest.raises(ssp.InputError, match="one or the other"):
        train(chains, "sparse", start_from="classic")


def test_an_esm_encoder_trains_in_eight_states(train, chains, esm_folder):
    model = train(chains[:35], "esm2-8m", esm_folder=esm_folder, epochs=20)
    assert ssp.evaluate(model, chains[35:]).q8 > 50


@pytest.mark.parametrize("stop_after", [1, 3])
def test_a_stopped_run_resumes_to_the_same_model(train, chains, tmp_path, monkeypatch, stop_after):
    unbroken = train(chains, "compact", epochs=4)
    epochs_run = []
    train_epoch = loop.Trainer._train_epoch

    def counted(self, epoch):
        epochs_run.append(epoch)
        train_epoch(self, epoch)
        if len(epochs_run) == stop_after + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop.Trainer, "_train_epoch", counted)
    with pytest.raises(KeyboardInterrupt):
        train(chains, "compact", epochs=4, checkpoint=tmp_path / "state")
    resumed = train(chains, "compact", epochs=4, checkpoint=tmp_path / "state")
    assert epochs_run == [*range(stop_after + 1), *range(stop_after, 4)]
    assert np.array_equal(weights_of(resumed), weights_of(unbroken))


@pytest.mark.parametrize("change", [{"seed": 1}, {"epochs": 2}, {"method": "single"}, {"label": "E"}])
def test_another_runs_checkpoint_is_neither_resumed_nor_replaced(train, chains, tmp_path, change):
    train(chains[:7], epochs=1, checkpoint=tmp_path / "state")
    saved, options = (tmp_path / "state").read_bytes(), {"epochs": 1} | change
    last = relabelled(chains[6], labels=chains[6].labels[:-1] + options.pop("label", "C"))
    with pytest.raises(ssp.InputError, match="other data or settings"):
        train([*chains[:6], last], checkpoint=tmp_path / "state", **options)
    assert (tmp_path / "state").read_bytes() == saved


def test_a_damaged_checkpoint_is_refused(train, chains, tmp_path):
    train(chains[:7], epochs=1, checkpoint=tmp_path / "state")
    saved = (tmp_path / "state").read_bytes()
    (tmp_path / "state").write_bytes(saved[:100_000] + bytes(100) + saved[100_100:])
    with pytest.raises(ssp.InputError, match=r"damaged.*delete this file"):
        train(chains[:7], epochs=1, checkpoint=tmp_path / "state")


def test_fingerprints_are_kept_only_on_request(train, chains, tmp_path):
    train(chains[:7], epochs=1).save(tmp_path / "model.h5")
    assert not ssp.load(tmp_path / "model.h5").has_seen(chains[0].sequence)


@pytest.mark.parametrize(
    ("fingerprints", "first", "reason"), [(True, 5, "has seen 2 of"), (True, 7, None), (False, 7, "may have seen")]
)
def test_fine_tuning_on_seen_chains_gives_a_lower_bound(train, chains, tmp_path, caplog, fingerprints, first, reason):
    train(chains[:7], epochs=1, fingerprints=fingerprints).save(tmp_path / "model.h5")
    with caplog.at_level("INFO", "ssp"):
        tuned = train(chains[first:14], None, start_from=tmp_path / "model.h5", epochs=1)
    assert [reason in each for each in tuned.contents.ensembles[0].training["lower_bound"]] == [True] * bool(reason)
    assert ("lower bound" in caplog.text) == bool(reason)


@given(st.lists(st.tuples(st.integers(0, 41), st.sampled_from("abcdefgh")), max_size=30))
def test_clusters_and_identical_sequences_stay_in_one_fold(chains, extra):
    every = chains + [replace(chains[index], cluster=cluster) for index, cluster in extra]
    placed = list(zip(every, chain_folds(every, seed=0), strict=True))
    assert {fold for _, fold in placed} == set(range(7))
    for chain, fold in placed:
        assert {at for other, at in placed if other.sequence == chain.sequence or other.cluster == chain.cluster} == {
            fold
        }


@given(st.integers(1, 5000))
def test_each_residue_of_a_long_chain_is_scored_once(length):
    chain = chain_of("long", "A" * length, "H" * length, SS3, "1" * length)
    assert sum((piece.labels != UNSCORED).sum() for piece in labelled_pieces(chain, [SS3], 0, 256)) == length


def test_the_dissertations_schedule():
    schedule = schedule_of(default_recipe("sparse", 97_000, Settings(schedule="dissertation")))
    assert [schedule.batch(epoch) for epoch in (0, 9, 10, 25)] == [288, 288, 576, 864]
    assert schedule.rate(25.5) == pytest.approx(schedule.rate(0) / 3)
    assert schedule.gives_up(1.11, best=1)
    assert not schedule.gives_up(1.09, best=1)


def test_unusable_data_is_refused(train, chains):
    with pytest.raises(ssp.InputError, match="at least 7 unrelated"):
        train([replace(chain, cluster="one family") for chain in chains])
    with pytest.raises(ssp.InputError, match="also a training chain"):
        train(chains, unlabelled=chains[:3])
    with pytest.raises(ssp.InputError, match="no scored residue"):
        train([])
