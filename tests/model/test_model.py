import itertools
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given, settings
from hypothesis import strategies as st

import ssp
from ssp.storage.locations import bundled

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


@pytest.fixture(scope="module", params=["classic", "compact"])
def model(request):
    return ssp.load(request.param, threads=2)


def assert_same(first, second):
    assert first.sequence == second.sequence
    assert np.array_equal(first.state_probabilities, second.state_probabilities)
    assert np.array_equal(first.ambiguity, second.ambiguity)


@pytest.mark.parametrize(("name", "least"), [("classic", 60), ("compact", 70)])
def test_shipped_models_predict_real_structures(name, least):
    assert ssp.evaluate(ssp.load(name), ssp.read_dataset(bundled("data/labelled.tsv"))).q3 > least


def test_the_default_is_compact_with_eight_states():
    prediction = ssp.load().predict(UBIQUITIN)
    assert prediction.model == "compact"
    assert len(prediction.ss8) == len(prediction.ss3) == 76
    assert prediction.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)


@settings(max_examples=10)
@given(lengths=st.lists(st.integers(1, 20) | st.integers(1, 1200), min_size=2, max_size=6))
def test_a_result_does_not_depend_on_its_neighbours(model, proteins, lengths):
    text = "".join(proteins)
    sequences = [text[2000 * index :][:length] for index, length in enumerate(lengths)]
    for together, sequence in zip(model.predict_many(sequences), sequences, strict=True):
        assert_same(together, model.predict(sequence))


def test_a_giant_is_the_same_alone_on_one_thread(model, proteins):
    giant = "".join(proteins)[:35_000]
    _, among, _ = model.predict_many(["M", giant, UBIQUITIN])
    assert len(among.ss3) == 35_000
    assert_same(among, ssp.load(model.name, threads=1).predict(giant))


def test_cutting_a_long_protein_does_not_change_classic(proteins):
    model, long = ssp.load("classic"), "".join(proteins)[:1500]
    np.testing.assert_allclose(
        model.predict(long).probabilities[506:994],
        model.predict(long[500:1000]).probabilities[6:-6],
        atol=1e-5,
    )


def test_biopython_objects_and_lower_case(model):
    from_record = model.predict(SeqRecord(Seq(UBIQUITIN), id="ubq"))
    assert from_record.id == "ubq"
    for other in (Seq(UBIQUITIN), UBIQUITIN.lower()):
        assert_same(from_record, model.predict(other))


def test_predict_many_is_lazy(model):
    assert len(list(itertools.islice(model.predict_many(itertools.repeat(UBIQUITIN)), 3))) == 3
    assert list(model.predict_many([])) == []


def test_a_mapping_gives_ids_and_sequences(model):
    assert [(p.id, p.sequence) for p in model.predict_many({"ubiquitin": UBIQUITIN})] == [("ubiquitin", UBIQUITIN)]


@pytest.mark.parametrize("one", [UBIQUITIN, Seq(UBIQUITIN)])
def test_one_protein_is_not_taken_for_many_of_one_residue(model, one):
    with pytest.raises(TypeError):
        model.predict_many(one)
    with pytest.raises(TypeError):
        model.predictor.get().encoder.encode(one)


def test_a_model_is_shared_between_threads(model, proteins):
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(model.predict, proteins[:12]))
    for prediction, expected in zip(shared, model.predict_many(proteins[:12]), strict=True):
        assert_same(prediction, expected)


def test_a_model_can_be_pickled_after_use(model):
    assert_same(model.predict(UBIQUITIN), pickle.loads(pickle.dumps(model)).predict(UBIQUITIN))


@pytest.mark.parametrize("arguments", [["--help"], ["models"], ["predict", "-"], ["predict", "-m", "classic", "-"]])
def test_quick_commands_do_not_import_torch(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ssp", *arguments]
    imports = subprocess.run(command, input=UBIQUITIN, capture_output=True, text=True, check=True).stderr.split()
    assert "click" in imports
    assert not {"torch", "scipy", "sklearn"} & set(imports)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "compcat"}, "the models are"),
        ({"device": "gpu"}, "choose from"),
        ({"threads": 0}, "at least 1"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(ssp.InputError, match=message):
        ssp.load(**options)


@pytest.mark.hardware
@pytest.mark.skipif(torch.mps.is_available(), reason="the device exists")
def test_a_missing_device_is_a_clear_error(ssp_command):
    result = ssp_command("predict", "-", "--device", "mps", input=UBIQUITIN)
    assert (result.returncode, result.stdout) == (1, "")
    assert "no mps device" in result.stderr
    assert len(result.stderr.splitlines()) == 1
