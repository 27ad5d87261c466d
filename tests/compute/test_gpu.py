import numpy as np
import pytest

import ssp
from ssp.model.catalogue import SHIPPED

pytestmark = pytest.mark.gpu


def probabilities(name, sequences, **options):
    return np.concatenate([each.probabilities for each in ssp.load(name, **options).predict_many(sequences)])


@pytest.mark.parametrize("name", SHIPPED)
def test_models_agree_with_the_cpu(name, proteins, needs_weights):
    needs_weights(name)
    sequences = ["M", *proteins[:3], "".join(proteins)[:1100]]
    exact = probabilities(name, sequences, device="cpu", precision="float32")
    np.testing.assert_allclose(probabilities(name, sequences, device="cuda", precision="float32"), exact, atol=2e-3)
    assert np.abs(probabilities(name, sequences, device="cuda") - exact).mean() < 0.005


@pytest.mark.parametrize("encoder", ["sparse", "compact", "esm2-8m"])
def test_training_agrees_with_the_cpu(encoder, rule_chains, proteins, needs_weights):
    needs_weights(encoder)
    gpu, cpu = (
        ssp.train(rule_chains, encoder, device=device, unlabelled=proteins[:3], epochs=5).contents.ensembles[0].training
        for device in ("auto", "cpu")
    )
    assert gpu["device"] == "cuda"
    assert gpu["kept"]["member_error"] == pytest.approx(cpu["kept"]["member_error"], rel=0.05)
