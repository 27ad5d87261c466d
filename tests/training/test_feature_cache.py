import numpy as np
import pytest

from ssp.compute.runtime import Runtime
from ssp.encoders import open_encoder
from ssp.encoders.esm_weights import esm_spec
from ssp.training.features import Features
from ssp.training.processes import ProcessGroup


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def embed(random_esm):
    """Returns the features of some sequences, and the sequences that had to be computed."""

    def run(sequences, precision="float32"):
        encoder = open_encoder(esm_spec("esm2-8m"), Runtime("cpu", 1, precision, random_esm[1]))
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
    (path,) = cache.rglob("*.h5")
    path.write_bytes(path.read_bytes()[:3000])
    assert embed(["MKVLA"]) == ["MKVLA"]


def test_damaged_features_are_computed_again(embed, cache):
    embed(["MKVLA"])
    (path,) = cache.rglob("*.h5")
    path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    assert embed(["MKVLA"]) == ["MKVLA"]
    assert embed(["MKVLA"]) == []
