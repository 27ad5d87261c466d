from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import entropy, gmean

import ssp
from ssp.compute.runtime import Runtime
from ssp.core.alphabet import AMINO_ACIDS, RESIDUE_LETTERS
from ssp.core.targets import SS8, States
from ssp.encoders.sparse import SparseEncoder
from ssp.model.ensemble import FLANK, Ensemble, spaced
from ssp.model.predictor import Predictor

CLASSIC = ssp.load("classic")


def member_probabilities(weights, features):
    """Section 11.2 spelled out in float64, one member and one window at a time."""
    members = []
    for member in range(len(weights["hidden"])):
        own = {name: array[member].astype(float) for name, array in weights.items()}
        inputs = features @ own["projection"].T + own["projection_bias"] if "projection" in own else features
        padded = np.pad(inputs, ((6, 6), (0, 0)))
        windows = np.array([padded[start : start + 13].ravel() for start in range(len(features))])
        summed = windows @ own["hidden"].T + own["hidden_bias"]
        hidden = np.tanh(summed) + 0.1 * np.log(np.cosh(summed))
        members.append(softmax(hidden @ own["output"].T + own["output_bias"], axis=1))
    return np.array(members)


def predicted(ensemble, features, lengths):
    """In NumPy, and in the precision of the weights."""
    places, size = spaced(np.array(lengths))
    laid_out, present = np.ones((size, features.shape[1])), np.zeros(size)
    laid_out[places], present[places] = features, 1
    results = [result[places - FLANK] for result in ensemble.predict(laid_out, present)]
    return list(map(ssp.Track, ensemble.targets, results[::2], results[1::2], strict=True))


def random_weights(dtype):
    rng = np.random.default_rng(0)
    shapes = {"projection": (7, 3, 9), "hidden": (7, 5, 39), "output": (7, 8, 5)}
    shapes |= {f"{name}_bias": shape[:2] for name, shape in shapes.items()}
    return {name: rng.normal(0, 0.4, shape).astype(dtype) for name, shape in shapes.items()}


def test_classic_is_seven_members_of_13203_parameters():
    weights = CLASSIC.contents.ensembles[0].weights
    assert weights["hidden"].shape == (7, 50, 260)
    assert sum(array.size for array in weights.values()) == 7 * 13_203


@given(st.text(RESIDUE_LETTERS, min_size=1, max_size=29))
def test_classic_is_the_dissertations_predictor(sequence):
    one_hot = np.array([[letter == acid for acid in AMINO_ACIDS] for letter in sequence], float)
    members = member_probabilities(CLASSIC.contents.ensembles[0].weights, one_hot)
    pool = gmean(members) / gmean(members).sum(axis=1, keepdims=True)
    prediction = CLASSIC.predict(sequence)
    np.testing.assert_allclose(prediction.probabilities, pool, atol=1e-5)
    np.testing.assert_allclose(prediction.ambiguity, entropy(pool[None], members, axis=2).mean(axis=0), atol=1e-5)


@given(st.lists(st.integers(1, 500), min_size=1, max_size=3))
def test_pool_error_is_member_error_less_ambiguity(lengths):
    weights = random_weights(np.float64)
    features = np.random.default_rng(1).normal(size=(sum(lengths), 9))
    (track,) = predicted(Ensemble(weights, (SS8,)), features, lengths)
    chains = np.split(features, np.cumsum(lengths)[:-1])
    members = np.concatenate([member_probabilities(weights, chain) for chain in chains], axis=1)
    # Each column is the identity for one choice of the true state.
    np.testing.assert_allclose(
        -np.log(track.probabilities), -np.log(members).mean(axis=0) - track.ambiguity[:, None], atol=1e-12
    )


def test_linear_pool_is_the_mean_of_the_members():
    weights, features = random_weights(np.float64), np.random.default_rng(1).normal(size=(30, 9))
    (track,) = predicted(Ensemble(weights, (SS8,), "lap"), features, [30])
    assert track.probabilities == pytest.approx(member_probabilities(weights, features).mean(axis=0))


def test_torch_and_numpy_run_the_same_network():
    weights = random_weights(np.float32)
    features = np.random.default_rng(1).normal(size=(4, 10 + 2 * FLANK, 9)).astype(np.float32)
    present = (features[..., 0] > -1).astype(np.float32)
    in_torch = Ensemble({name: torch.tensor(array) for name, array in weights.items()}, (SS8,))
    np.testing.assert_allclose(
        in_torch.log_probabilities(torch.tensor(features), torch.tensor(present))[0],
        Ensemble(weights, (SS8,)).log_probabilities(features, present)[0],
        atol=1e-5,
    )


@given(st.lists(st.integers(1, 700), min_size=1, max_size=3), st.booleans())
@settings(max_examples=10)
def test_both_engines_give_each_target_its_own_softmax(lengths, always_torch):
    weights, features = random_weights(np.float32), np.random.default_rng(1).normal(size=(sum(lengths), 9))
    ensemble = Ensemble(weights, (States("a", "xyz"), States("b", "12345")))
    with mock.patch.object(SparseEncoder, "width", 9):
        contents = replace(CLASSIC.contents, ensembles=(ensemble,))
        predictor = Predictor(contents, Runtime(always_torch=always_torch))
        tracks = predictor.tracks(np.float32(features), np.array(lengths))
    (whole,) = predicted(Ensemble(weights, (SS8,)), features, lengths)
    for track, part in zip(tracks, np.hsplit(whole.probabilities, [3]), strict=True):
        np.testing.assert_allclose(track.probabilities, part / part.sum(axis=1, keepdims=True), atol=1e-5)


def test_training_reads_the_windows_of_section_11_2():
    weights, features = random_weights(np.float64), np.random.default_rng(1).normal(size=(30, 9))
    flanked = np.pad(features, ((FLANK, FLANK), (0, 0)), constant_values=5)
    (opinions,) = Ensemble(weights, (SS8,)).log_probabilities(flanked[None], np.pad(np.ones(30), FLANK)[None])
    np.testing.assert_allclose(np.exp(opinions), member_probabilities(weights, features), atol=1e-12)
