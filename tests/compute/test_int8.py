import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.compute.engine import Engine
from ssp.compute.int8 import quantise_weights
from ssp.storage.graphs import temporary_graph
from tests.made_up import needs


@given(st.integers(1, 300), st.integers(1, 40), st.integers(0, 99), st.sampled_from([0, 3]))
def test_the_largest_inputs_get_exact_sums_on_this_cpu(inputs, outputs, seed, offset):
    """Weights of ±127 would saturate wherever x86 lacks VNNI."""
    matrix = np.random.default_rng(seed).normal(offset, 1, (inputs, outputs)).astype(np.float32)
    whole, scales = quantise_weights(matrix)
    assert (np.abs(whole * scales - matrix) <= 0.501 * scales).all()
    assert np.abs(np.add.reduceat(whole.astype(int), range(0, inputs, 2))).max() <= 128

    def build(graph):
        return [graph.node("MatMulInteger", graph.input(np.uint8, 7, inputs), whole)]

    largest = np.full((7, inputs), 255, np.uint8)
    (sums,) = Engine(lambda: temporary_graph(build)).run(largest)
    assert np.array_equal(sums, largest.astype(int) @ whole)


@pytest.mark.parametrize("name", ["classic", "compact", "esm2-8m"])
def test_neighbours_batches_and_threads_change_no_bit(name, proteins, needs_weights):
    needs_weights(name)
    text = "".join(proteins)
    sequences = [
        text[100 * index :][:length] for index, length in enumerate([1, 2, 15, 15, 16, 15, 130, 1, 1100, 130, 77])
    ]
    together = list(ssp.load(name, device="cpu", threads=1).predict_many(sequences))
    threaded = ssp.load(name, device="cpu", threads=2)
    for others in (map(threaded.predict, sequences), reversed(list(threaded.predict_many(sequences[::-1])))):
        for found, expected in zip(others, together, strict=True):
            for track, same in zip(found.predicted, expected.predicted, strict=True):
                assert np.array_equal(track.probabilities, same.probabilities)
                assert np.array_equal(track.ambiguity, same.ambiguity)


@needs("valgrind")
def test_a_cpu_without_avx_512_gives_the_same_predictions(proteins, esm_folder, tmp_path):
    """valgrind hides AVX-512 and VNNI. The sums of int8 are the same, but a float's last bit can tip a rounding."""
    names, sequence = ["compact", "esm2-8m"], proteins[0][:60]
    here = [ssp.load(name, device="cpu", threads=1).predict(sequence).probabilities for name in names]
    program = f"""import numpy, ssp
found = [ssp.load(name, device="cpu", threads=1).predict({sequence!r}).probabilities for name in {names}]
numpy.save("there.npy", found)"""
    subprocess.run(["valgrind", "--tool=none", "-q", sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert np.abs(np.load(tmp_path / "there.npy") - here).mean(axis=(1, 2)).max() < 0.01


def test_no_place_in_a_batch_changes_an_ensembles_rounding():
    predictor = ssp.load(threads=1).predictor.get()
    features = np.random.default_rng(0).standard_normal((700, predictor.encoder.width), np.float32)
    alone = predictor.tracks(features[-30:], np.array([30]))
    for before in range(1, 670, 37):
        for track, expected in zip(
            predictor.tracks(features[-30 - before :], np.array([before, 30])), alone, strict=True
        ):
            assert np.array_equal(track.probabilities[before:], expected.probabilities)
            assert np.array_equal(track.ambiguity[before:], expected.ambiguity)
