from dataclasses import replace

import numpy as np
import pytest

from ssp.compute.runtime import Runtime
from ssp.encoders import open_encoder
from ssp.model.catalogue import find_encoder
from ssp.training.features import Features
from ssp.training.processes import ProcessGroup


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def embed(esm_folder):
    """Returns the features of some sequences, and the sequences that had to be computed."""

    def run(sequences, precision="float32"):
        encoder = open_encoder(find_encoder("esm2-8m"), Runtime("cpu", 1, precision, esm_folder))
        computed, encode = [], encoder.encode
        encoder.encode = lambda batch: computed.extend(batch) or encode(batch)
        lengths = np.array([len(sequence) for sequence in sequences])
        features = Features(encoder, sequences, ProcessGroup()).lay_out(
            sequences, np.cumsum(lengths) - lengths, lengths.sum()
        )
        np.testing.assert_allclose(features, encode(sequences), atol=0.1 if precision == "bfloat16" else 3e-3)
        return computed

    return run


def test_each_sequence_is_computed_once_for_each_precision(embed):
    assert embed(["MKVLA", "GSHM", "MKVLA"]) == ["MKVLA", "GSHM"]
    assert embed(["WWYF", "GSHM", "MKVLA"]) == ["WWYF"]
    assert embed(["GSHM"], "bfloat16") == ["GSHM"]


def test_a_truncated_file_is_computed_again(embed, cache):
    embed(["MKVLA"])
    (path,) = cache.rglob("features/*/*.h5")
    path.write_bytes(path.read_bytes()[:3000])
    assert embed(["MKVLA"]) == ["MKVLA"]


def test_damaged_features_are_computed_again(embed, cache):
    embed(["MKVLA"])
    (path,) = cache.rglob("features/*/*.h5")
    path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    assert embed(["MKVLA"]) == ["MKVLA"]
    assert embed(["MKVLA"]) == []


def test_features_that_vanish_during_a_run_are_computed_again(cache):
    encoder = open_encoder(find_encoder("compact"), Runtime("cpu", 1))
    features = Features(encoder, ["MKVLA"], ProcessGroup())
    before = features.lay_out(["MKVLA"], np.array([0]), 5)
    next(cache.rglob("features/*/*.h5")).unlink()
    np.testing.assert_array_equal(features.lay_out(["MKVLA"], np.array([0]), 5), before)


def test_the_cache_is_private_and_bounded(cache, monkeypatch):
    encoder = open_encoder(find_encoder("compact"), Runtime("cpu", 1))
    monkeypatch.setenv("SSP_CACHE_LIMIT", "1KB")
    features = Features(encoder, ["MKVLA"], ProcessGroup())
    (path,) = cache.rglob("features/*/*.h5")
    assert path.parent.stat().st_mode & 0o077 == 0
    del features
    other = replace(encoder.spec, revision="another")
    Features(open_encoder(other, Runtime("cpu", 1)), ["MKVLA"], ProcessGroup())
    assert not path.exists()
