from contextlib import suppress
from itertools import islice

import numpy as np
import pytest

import ssp
from ssp.compute.executors import Threads
from ssp.model import resuming
from ssp.model.predictor import Predictor
from ssp.storage import journal


class Elsewhere:
    """Like a cluster, it is not this process's threads, and makes batches of its own."""

    def run(self, job, sequences):
        return Threads(limit=1).run(job, sequences)


@pytest.fixture
def computed(tmp_path, monkeypatch):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path))
    monkeypatch.setattr(journal, "GRACE_SECONDS", 0)
    seen, real = [], Predictor.__call__
    monkeypatch.setattr(Predictor, "__call__", lambda self, batch: (seen.extend(batch), real(self, batch))[1])
    return seen


def stop_after(count, model, sequences):
    with suppress(KeyboardInterrupt), ssp.resumable("job"):
        list(islice(model.predict_many(sequences), count))
        raise KeyboardInterrupt


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert one.origin == other.origin
        for track, same in zip(one.predicted, other.predicted, strict=True):
            assert (track.target, track.decoded) == (same.target, same.decoded)
            np.testing.assert_array_equal(track.probabilities, same.probabilities)
            np.testing.assert_array_equal(track.ambiguity, same.ambiguity)


def test_every_track_comes_back_to_the_last_bit_but_only_for_its_own_model_and_precision(computed, proteins):
    model, sequences = ssp.load(threads=1), ["MKV", "".join(proteins[:9])[:1100], proteins[10][:50]]
    expected = list(model.predict_many(sequences))
    stop_after(3, model, sequences)
    for other in (ssp.load("classic"), ssp.load(threads=1, precision="float32")):
        computed.clear()
        stop_after(3, other, sequences)
        assert len(computed) == 4
    computed.clear()
    with ssp.resumable("job"):
        assert_same(model.predict_many(sequences), expected)
    assert not computed


def test_a_job_on_other_machines_resumes(computed, proteins, monkeypatch):
    monkeypatch.setattr(resuming, "_REMOTE_BATCH_RESIDUES", 1)
    model, sequences = ssp.load("classic"), [each[:200] for each in proteins[:20]]
    expected = list(model.predict_many(sequences))
    model.executor = Elsewhere()
    stop_after(15, model, sequences)
    computed.clear()
    with ssp.resumable("job"):
        assert_same(model.predict_many(sequences), expected)
    assert computed == sequences[15:]
