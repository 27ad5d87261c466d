import numpy as np
import pytest
import torch

import ssp
from ssp.encoders.compact import CompactEncoder
from ssp.encoders.esm_weights import CHECKPOINTS, esm_spec, find_weights

pytestmark = pytest.mark.gpu


def probabilities(name, sequences, **options):
    return np.concatenate([each.probabilities for each in ssp.load(name, **options).predict_many(sequences)])


@pytest.mark.parametrize("name", ["classic", "compact"])
def test_small_models_agree_with_the_cpu(name, proteins):
    sequences = ["M", *proteins[:20], "".join(proteins)[:3000]]
    np.testing.assert_allclose(
        probabilities(name, sequences, device="cuda"), probabilities(name, sequences, device="cpu"), atol=1e-3
    )


def test_a_long_compact_job_moves_to_the_gpu(proteins, monkeypatch):
    monkeypatch.setattr(CompactEncoder, "gpu_pays_after", 4096)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.max_memory_allocated()
    moved = probabilities("compact", proteins[:60], threads=1)
    assert torch.cuda.max_memory_allocated() > before
    np.testing.assert_allclose(moved, probabilities("compact", proteins[:60], device="cpu"), atol=1e-3)


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_esm_models_agree_with_the_cpu(name, proteins):
    try:
        find_weights(esm_spec(name), None)
    except ssp.SetupError as error:
        pytest.skip(str(error))
    sequences = ["M", *proteins[:2]]
    exact = probabilities(name, sequences, device="cpu", precision="float32")
    np.testing.assert_allclose(probabilities(name, sequences, device="cuda", precision="float32"), exact, atol=1e-3)
    assert np.abs(probabilities(name, sequences) - exact).mean() < 0.005


@pytest.mark.parametrize("encoder", ["sparse", "compact", "esm2-8m"])
def test_training_agrees_with_the_cpu(encoder, rule_chains, proteins, random_esm):
    options = {"unlabelled": proteins[:3], "epochs": 5, "esm_folder": random_esm[1]}
    gpu, cpu = (
        ssp.train(rule_chains, encoder, device=device, **options).contents.ensembles[0].training
        for device in ("auto", "cpu")
    )
    assert gpu["device"] == "cuda"
    assert gpu["kept"]["member_error"] == pytest.approx(cpu["kept"]["member_error"], rel=0.05)
