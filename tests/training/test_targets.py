from dataclasses import replace

import numpy as np
import pytest

import ssp
from ssp.core.known_targets import RSA
from ssp.core.targets import SS3, Numbers, States
from ssp.encoders.compact import CompactEncoder
from ssp.meta.deviances import KullbackLeibler, Normal
from ssp.training.checkpoint import Checkpoint
from ssp.training.columns import read_labelled
from ssp.training.search import Scaling
from ssp.training.trainer import Trainer


def layout(model):
    return ["+".join(target.name for target in ensemble.targets) for ensemble in model.contents.ensembles]


def only(chains, *names):
    return [replace(c, observed=tuple(each for each in c.observed if each.target.name in names)) for c in chains]


def tracks_of(model, chain):
    return model.predict(chain).tracks


def same_weights(first, second):
    return all(np.array_equal(array, second.weights[name]) for name, array in first.weights.items())


@pytest.fixture(scope="module")
def shared(train, with_tracks, tmp_path_factory):
    path = tmp_path_factory.mktemp("shared") / "shared.h5"
    train(with_tracks[:35], ensembles=[["rsa", "phi", "ss8"]], epochs=8).save(path)
    return path


def test_one_ensemble_learns_letters_numbers_and_angles(shared, with_tracks):
    model, chain = ssp.load(shared), with_tracks[40]
    assert layout(model) == ["ss3+rsa+phi"]
    tracks = tracks_of(model, chain)
    assert np.mean(np.array(list(tracks["ss3"].values)) == list(chain.ss3)) > 0.9
    assert np.abs(tracks["rsa"].values - chain.labels_of("rsa").values).mean() < 0.04
    assert np.abs(tracks["phi"].values - chain.labels_of("phi").values).mean() < 6


def test_each_target_gets_the_ensemble_that_it_would_get_alone(train, with_tracks):
    model = train(with_tracks, epochs=1)
    assert layout(model) == ["ss3", "rsa", "phi"]
    for name, ensemble in zip(["ss8", "rsa", "phi"], model.contents.ensembles, strict=True):
        assert same_weights(ensemble, train(only(with_tracks, name), epochs=1).contents.ensembles[0])
    assert model.contents.ensembles[2].training["chains"] == 28


def test_a_target_learns_nothing_where_only_another_is_known(train, with_tracks):
    def with_unknown_phi(degrees):
        phi = with_tracks[1].labels_of("phi").target
        return [
            chain
            if chain.labels_of("phi")
            else replace(chain, observed=(*chain.observed, ssp.Labels(phi, np.full(n, degrees, np.float32), "0" * n)))
            for chain in with_tracks
            for n in [len(chain.sequence)]
        ]

    datasets = (with_tracks, with_unknown_phi(90))
    first, second = (train(only(each, "rsa", "phi"), ensembles=[["rsa", "phi"]], epochs=1) for each in datasets)
    assert same_weights(first.contents.ensembles[0], second.contents.ensembles[0])


def test_each_sequence_is_embedded_once_for_all_ensembles(train, with_tracks, tmp_path, monkeypatch):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path))
    embedded, encode = [], CompactEncoder.encode
    monkeypatch.setattr(CompactEncoder, "encode", lambda self, batch: embedded.extend(batch) or encode(self, batch))
    train(with_tracks[:12], "compact", epochs=1)
    assert len(embedded) == len(set(embedded)) > 12


def test_a_target_may_have_hundreds_of_classes(train, with_tracks):
    fine = Numbers.evenly("fine", 0, 1, bins=300)
    chains = [replace(c, observed=(replace(c.labels_of("rsa"), target=fine),)) for c in with_tracks]
    predicted = tracks_of(train(chains[:35], epochs=4), chains[40])["fine"].probabilities.argmax(axis=1)
    truth = fine.classes(chains[40].labels)
    assert np.mean((predicted == truth)[truth > 127]) > 0.9


def test_fine_tuning_some_targets_leaves_the_others_as_they_were(train, shared, with_tracks):
    halved = Numbers.evenly("rsa", 0, 0.5, bins=20)
    chains = [
        replace(chain, observed=(ssp.Labels(halved, chain.labels / 2, chain.mask),)) for chain in with_tracks[:35]
    ]
    tuned = train(chains, None, start_from=shared, epochs=1)
    assert layout(tuned) == ["ss3+phi", "rsa"]
    before, after = (tracks_of(model, with_tracks[40]) for model in (ssp.load(shared), tuned))
    for name in ("ss3", "phi"):
        np.testing.assert_allclose(after[name].probabilities, before[name].probabilities, atol=1e-5)
    assert np.abs(after["rsa"].values - with_tracks[40].labels / 2).mean() < 0.02


def test_a_model_gains_a_target(train, with_tracks):
    grown = train(only(with_tracks, "rsa"), None, start_from="classic", epochs=1)
    assert layout(grown) == ["ss3", "rsa"]
    assert same_weights(grown.contents.ensembles[0], ssp.load("classic").contents.ensembles[0])
    assert grown.contents.ensembles[1].training["lower_bound"] == []


def test_a_run_resumes_among_trials_and_ensembles(train, with_tracks, tmp_path, monkeypatch):
    data, epochs_run, train_epoch = only(with_tracks[:7], "ss8", "rsa"), [], Trainer._train_epoch
    monkeypatch.setattr(Trainer, "_train_epoch", lambda *given: epochs_run.append(1) or train_epoch(*given))
    monkeypatch.setattr("ssp.training.run.choose_scaling", lambda estimate_of, may_lengthen: one_trial(estimate_of))

    def one_trial(estimate_of):
        scaling = Scaling(epochs=0.2)
        estimate_of(scaling)
        return scaling

    unbroken = train(data)
    total, save = len(epochs_run), Checkpoint.save_progress

    def save_and_stop(*given):
        save(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save_progress", save_and_stop)
        for _ in range(7):
            with pytest.raises(KeyboardInterrupt):
                train(data, checkpoint=tmp_path / "state")
    resumed = train(data, checkpoint=tmp_path / "state")
    assert len(epochs_run) == 2 * total
    for first, second in zip(unbroken.contents.ensembles, resumed.contents.ensembles, strict=True):
        assert same_weights(first, second)
        assert first.training == second.training


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ensembles": [["rsa", "psi"]]}, "no residue has a label for 'psi'"),
        ({"ensembles": [["rsa"], ["rsa", "phi"]]}, "named twice"),
        ({"ensembles": [["ss8", "rsa"]], "encoder": None, "start_from": "classic"}, "cannot share an ensemble"),
    ],
)
def test_impossible_groups_are_refused(train, with_tracks, options, message):
    with pytest.raises(ssp.InputError, match=message):
        train(with_tracks, **options)


def test_three_states_cannot_fine_tune_eight(train, chains):
    three = [replace(chain, observed=(chain.labels_of("ss3"),)) for chain in chains]
    with pytest.raises(ssp.InputError, match=r"predicts HGIEBTSC .* has HEC"):
        train(three, None, start_from="compact")


def test_the_notation_of_labels(tmp_path):
    table = tmp_path / "table.tsv"
    table.write_text("id\tsequence\tss3\tExposure\tphi\tmine\na\tMKV\tHHC\t0.1,0.5,0.9\t-60,-70,\txyx\n")
    (chain,), ensembles = read_labelled(table, "ss3,rsa=Exposure+PHI, yours=mine")
    assert ensembles == [["ss3"], ["rsa", "phi"], ["yours"]]
    assert [labels.target for labels in chain.observed] == [SS3, RSA, ssp.Angles("phi"), States("yours", "xy")]
    for labels in ("ss3,", "a=b=c", "rsa=mine", "rsa=phi"):
        with pytest.raises(ssp.InputError, match=r"cannot read --labels|kind of labels"):
            read_labelled(table, labels)


@pytest.mark.parametrize("error", [KullbackLeibler(), Normal()])
def test_the_loss_of_classes_is_the_deviance_of_one_hot_targets(error):
    rng = np.random.default_rng(0)
    members, classes = rng.dirichlet(np.ones(5), (3, 20)), rng.integers(5, size=20)
    errors = error.of_classes(classes, np.log(members))
    np.testing.assert_allclose(errors, error.per_row(np.eye(5)[classes], members))
    pooled = error.per_row(np.eye(5)[classes], error.pool(members))
    np.testing.assert_allclose(errors.mean(axis=0) - error.ambiguity_of_logs(np.log(members)), pooled)
