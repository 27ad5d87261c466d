import itertools
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
import torch
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

import ssp
from ssp.compute.runtime import halving_on_memory_error
from ssp.encoders.compact import CompactEncoder
from ssp.storage.locations import bundled

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


@pytest.fixture(scope="module", params=["classic", "compact"])
def model(request):
    return ssp.load(request.param, threads=2)


def assert_same(first, second):
    assert first.sequence == second.sequence
    np.testing.assert_allclose(first.state_probabilities, second.state_probabilities, atol=1e-4)
    np.testing.assert_allclose(first.ambiguity, second.ambiguity, atol=1e-4)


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


def test_a_string_is_not_taken_for_many_one_residue_proteins(model):
    with pytest.raises(TypeError, match="use predict"):
        list(model.predict_many(UBIQUITIN))


def test_a_model_is_shared_between_threads_and_leaves_blas_as_it_was(model, proteins):
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(model.predict, proteins[:12]))
    assert threadpool_info() == before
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


@pytest.mark.parametrize(("name", "count", "looks"), [("compact", 3, 0), ("compact", 40, 1), ("classic", 40, 0)])
def test_only_a_long_compact_job_looks_for_a_gpu_and_loses_nothing(name, count, looks, proteins, monkeypatch):
    expected = list(ssp.load(name, device="cpu").predict_many(proteins[:count]))
    monkeypatch.setattr("ssp.model.model.has_nvidia_driver", lambda: True)
    monkeypatch.setattr(CompactEncoder, "gpu_pays_after", 2048)
    with mock.patch("torch.cuda.is_available", return_value=False) as look:
        found = list(ssp.load(name, threads=2).predict_many(proteins[:count]))
    assert look.call_count == looks
    for pair in zip(found, expected, strict=True):
        assert_same(*pair)


def test_a_batch_that_does_not_fit_is_halved():
    def lengths(batch):
        if sum(map(len, batch)) > 4:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return np.array([len(sequence) for sequence in batch])

    assert halving_on_memory_error(lengths, ["MK", "MKV", "M", "MKVL", "MK"]).tolist() == [2, 3, 1, 4, 2]
    with pytest.raises(ssp.SetupError, match="out of memory"):
        halving_on_memory_error(lengths, ["M", "MKVLA"])
