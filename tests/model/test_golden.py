import numpy as np
import pytest

import ssp
from ssp.compute.runtime import Runtime
from ssp.model.catalogue import SHIPPED, find_model
from tests.golden import golden


def differences(name, runtime):
    """Of every golden probability and ambiguity from the model's."""
    expected = golden(name)
    found = ssp.Model(name, find_model(name), runtime).predict_many([(each.id, each.sequence) for each in expected])
    return np.concatenate(
        [
            np.abs(getattr(track, part) - getattr(pinned, part)).ravel()
            for ours, theirs in zip(found, expected, strict=True)
            for track, pinned in zip(ours.predicted, theirs.predicted, strict=True)
            for part in ("probabilities", "ambiguity")
        ]
    )


@pytest.mark.parametrize("always_torch", [False, True], ids=["onnxruntime", "torch"])
@pytest.mark.parametrize("name", SHIPPED)
def test_float32_gives_the_golden_probabilities(name, always_torch, needs_weights):
    needs_weights(name)
    assert differences(name, Runtime("cpu", precision="float32", always_torch=always_torch)).max() < 2e-4


@pytest.mark.parametrize("name", SHIPPED)
def test_the_default_precision_stays_close(name, needs_weights):
    needs_weights(name)
    found = differences(name, Runtime("cpu"))
    assert found.mean() < 0.004
    # On the artificial fusion, int8 moves esm2-8m's membrane probabilities by up to 0.3.
    assert found.max() < (0.35 if name == "esm2-8m" else 0.2)
