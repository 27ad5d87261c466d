import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.model.catalogue import find_encoder, model_path

SEQUENCE = "MKTAYIAKQRQISFVKSHFSRQ"
FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"
CLASSIC = model_path("classic").read_bytes()


@pytest.mark.parametrize("name", ["classic", "compact"])
def test_a_saved_model_predicts_the_same(name, tmp_path):
    model = ssp.load(name)
    model.save(tmp_path / "copy.h5")
    copy = ssp.load(tmp_path / "copy.h5")
    assert np.array_equal(copy.predict(SEQUENCE).state_probabilities, model.predict(SEQUENCE).state_probabilities)
    assert copy.contents.ensembles[0].training == model.contents.ensembles[0].training


@pytest.mark.parametrize("name", ["first", "sparse", "compact", "esm2", "own-labels"])
def test_a_format_1_model_still_gives_its_stored_predictions(name, needs_weights):
    model = ssp.load(FIXTURES / f"{name}-model.h5", device="cpu", precision="float32")
    needs_weights(model.contents.encoder.name)
    for stored in ssp.read_predictions(FIXTURES / f"{name}-predictions.h5"):
        prediction = model.predict(stored.sequence)
        assert prediction.alphabet == stored.alphabet
        np.testing.assert_allclose(prediction.state_probabilities, stored.state_probabilities, atol=1e-3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLASSIC[: len(CLASSIC) // 2], "truncated"),
        (b"", "not an ssp model"),
        (b">a\nMKV\n", "not an ssp model"),
    ],
    ids=["truncated", "empty", "text"],
)
def test_a_broken_file_is_named(content, message, tmp_path):
    (tmp_path / "model.h5").write_bytes(content)
    with pytest.raises(ssp.InputError, match=rf"model\.h5.*{message}"):
        ssp.load(tmp_path / "model.h5")


def test_another_programs_hdf5_is_refused(tmp_path):
    with h5py.File(tmp_path / "keras.h5", "w") as file:
        file["weights"] = [1, 2]
    with pytest.raises(ssp.InputError, match="not an ssp model"):
        ssp.load(tmp_path / "keras.h5")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = shutil.copy(model_path("classic"), tmp_path)
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 3
    with pytest.raises(ssp.InputError, match="upgrade ssp"):
        ssp.load(path)


@given(place=st.integers(0, 6000) | st.integers(0, len(CLASSIC) - 1))
def test_a_flipped_byte_is_an_error_or_harmless(place, tmp_path_factory):
    damaged = bytearray(CLASSIC)
    damaged[place] ^= 0x55
    path = tmp_path_factory.getbasetemp() / "flipped.h5"
    path.write_bytes(damaged)
    try:
        prediction = ssp.load(path).predict(SEQUENCE)
    except ssp.InputError:
        return
    assert np.array_equal(prediction.probabilities, ssp.load("classic").predict(SEQUENCE).probabilities)


def edited(source, path, group, **changes):
    shutil.copy(source, path)
    with h5py.File(path, "r+") as file:
        file[group].attrs["about"] = np.bytes_(json.dumps(json.loads(file[group].attrs["about"]) | changes))
    return path


@pytest.mark.parametrize(
    ("group", "change"),
    [
        ("ensembles/0", {"pool": "median"}),
        ("ensembles/0", {"window": 15}),
        ("ensembles/0", {"activation": "relu"}),
        ("ensembles/0", {"temperature": 2}),
        ("ensembles/0", {"targets": [{"kind": "graphs", "name": "contacts"}]}),
        ("ensembles/0", {"targets": [{"kind": "states", "name": "a", "letters": "HEC", "order": 2}]}),
        ("encoder", {"name": "esm3"}),
        ("encoder", {"architecture": {"letters": 25}}),
        ("encoder", {"name": "compact", "architecture": {"experts": 4}}),
        ("encoder", {"name": "esm2-8m", "architecture": {"taps": [6]}}),
    ],
)
def test_anything_unknown_means_a_newer_ssp(group, change, tmp_path):
    with pytest.raises(ssp.InputError, match="written by a newer ssp"):
        ssp.load(edited(model_path("classic"), tmp_path / "model.h5", group, **change))


def test_an_unknown_pool_in_format_1_is_not_run_as_another(tmp_path):
    with pytest.raises(ssp.InputError, match=r"newer ssp .*median"):
        ssp.load(edited(FIXTURES / "sparse-model.h5", tmp_path / "model.h5", "ensemble", pool="median"))


def test_a_format_1_encoder_is_the_one_in_its_model_and_runs_in_int8():
    model = ssp.load(FIXTURES / "compact-model.h5")
    assert find_encoder(FIXTURES / "encoder.h5").digest == model.contents.encoder.digest
    stored = next(ssp.read_predictions(FIXTURES / "compact-predictions.h5"))
    prediction = model.predict(stored.sequence)
    assert prediction.origin.precision == "int8"
    np.testing.assert_allclose(prediction.probabilities, stored.probabilities, atol=0.05)


def test_weights_are_known_by_their_content(tmp_path):
    old = ssp.load(FIXTURES / "sparse-model.h5")
    old.save(tmp_path / "classic.h5")
    saved, shipped = (ssp.load(each).predict("MKV").origin for each in (tmp_path / "classic.h5", "classic"))
    assert old.predict("MKV").origin.weights == saved.weights != shipped.weights
    assert f"ssp {ssp.__version__}, model classic, weights {shipped.weights}, float32" == str(shipped)
