import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
import transformers
from huggingface_hub import constants, try_to_load_from_cache

import ssp
from ssp.compute.runtime import Runtime
from ssp.compute.torch_layers import TorchLayers
from ssp.encoders import open_encoder
from ssp.encoders.esm_network import amino_acid_logits, tokenise
from ssp.encoders.esm_weights import CHECKPOINTS, downloaded_weights, find_weights
from ssp.model.catalogue import find_encoder

SMALLEST = CHECKPOINTS["esm2-8m"]
PUBLISHED = {"pretrained_model_name_or_path": SMALLEST.repository, "revision": SMALLEST.revision}


@pytest.fixture(scope="module")
def reference(esm_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 300)  # the client overflows on some sites' settings
        yield transformers.EsmForMaskedLM.from_pretrained(**PUBLISHED)


def encoder(precision="float32", **options):
    return open_encoder(find_encoder("esm2-8m"), Runtime("cpu", 1, precision, **options))


def test_each_letter_gets_one_token_between_the_end_tokens():
    assert tokenise("MKJJJVU").tolist() == [0, 20, 15, 24, 24, 24, 7, 26, 2]


@torch.no_grad()
@pytest.mark.parametrize("always_torch", [False, True])
def test_a_batch_matches_transformers(reference, proteins, always_torch):
    """At 1,022 residues this also fails for unrounded rotary frequencies, or without token dropout's scale."""
    sequences = ["M", "ACDEFGHIKLMNPQRSTVWYXBZUO", "".join(proteins)[:1022], "W"]
    tokenizer, expected = transformers.AutoTokenizer.from_pretrained(**PUBLISHED), []
    for sequence in sequences:
        states = reference(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True).hidden_states
        # Only transformers' last hidden state has passed the final layer norm.
        expected.append(torch.cat([reference.esm.encoder.emb_layer_norm_after(states[5]), states[6]], dim=2)[0, 1:-1])
    np.testing.assert_allclose(encoder(always_torch=always_torch).encode(sequences), torch.cat(expected), atol=1e-4)


@torch.no_grad()
def test_the_language_model_matches_transformers(reference, proteins):
    output = reference(torch.tensor(tokenise(proteins[0]))[None], output_hidden_states=True)
    net = TorchLayers({name: torch.tensor(array) for name, array in encoder().weights().items()}, "cpu")
    expected = output.logits[0][:, tokenise("ACDEFGHIKLMNPQRSTVWY")[1:-1]]
    np.testing.assert_allclose(amino_acid_logits(net, output.hidden_states[6][0]), expected, atol=1e-4)


@pytest.mark.parametrize(("precision", "bound"), [("bfloat16", 0.03), ("int8", 0.1)])
def test_fast_precisions_stay_close_to_the_end_of_a_long_sequence(esm_folder, proteins, precision, bound):
    """Rotary angles in bfloat16 would miss by far."""
    long = ["".join(proteins)[:600]]
    found, exact = np.asarray(encoder(precision).encode(long)[-200:]), encoder().encode(long)[-200:]
    assert np.linalg.norm(found - exact) < bound * np.linalg.norm(exact)


@pytest.mark.parametrize("length", [1022, 1023, 2500])
def test_any_length_is_predicted(esm_folder, proteins, length):
    prediction = ssp.load("esm2-8m").predict("".join(proteins)[:length])
    assert prediction.probabilities.sum(axis=1) == pytest.approx(np.ones(length), abs=1e-4)


def test_the_command_is_quiet_and_needs_no_torch(esm_folder, ssp_command):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = ssp_command("predict", "-m", "esm2-8m", "--device", "cpu", "-", input="MKTAYIAK", env=environment)
    assert done.returncode == 0
    assert all(line.startswith("import time:") for line in done.stderr.splitlines())
    assert "torch" not in done.stderr.split()


def test_weights_are_looked_for_where_the_hub_keeps_them(esm_folder):
    expected = try_to_load_from_cache(SMALLEST.repository, "model.safetensors", revision=SMALLEST.revision)
    assert downloaded_weights(SMALLEST) == (expected and Path(expected))


def test_offline_with_no_copy_says_how_to_get_one(ssp_command, tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "SSP_ESM_FOLDER": ""}
    result = ssp_command("predict", "-m", "esm2-35m", "-", input="MKTAYIAK", env=environment)
    assert result.returncode == 1
    assert "136 MB" in result.stderr
    assert "hf download facebook/esm2_t12_35M_UR50D" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_download_sends_no_token_and_a_proxys_refusal_is_named(monkeypatch, tmp_path):
    def refuse(*arguments, token, **options):
        assert token is False
        raise OSError("check your Internet connection") from ConnectionError("407 Proxy Authentication Required")

    monkeypatch.delenv("SSP_ESM_FOLDER", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(ssp.SetupError, match="407 Proxy"):
        find_weights(SMALLEST, None)


def test_a_download_survives_a_timeout_of_years(ssp_command, tmp_path):
    environment = os.environ | {
        "HF_HUB_ETAG_TIMEOUT": "2000000000",
        "HF_HUB_CACHE": str(tmp_path),
        "SSP_ESM_FOLDER": "",
    }
    assert ssp_command("models", "--fetch", "esm2-8m", env=environment).returncode == 0
    assert list(tmp_path.rglob("model.safetensors"))


def test_the_true_weights_are_taken_however_they_were_saved(reference, tmp_path):
    reference.save_pretrained(tmp_path)
    copy, original = (ssp.load("esm2-8m", esm_folder=each).predict("MKTAYIAK") for each in (tmp_path, None))
    assert np.array_equal(copy.probabilities, original.probabilities)


def test_other_weights_are_refused_even_after_the_true_ones_were_in_that_place(esm_folder, tmp_path):
    path = shutil.copy(esm_folder / "model.safetensors", tmp_path)
    ssp.load("esm2-8m", esm_folder=tmp_path).predict("MKV")
    with pytest.raises(ssp.InputError, match="not the weights of facebook/esm2_t12"):
        ssp.load("esm2-35m", esm_folder=tmp_path).predict("MKV")

    weights = safetensors.numpy.load_file(path)
    weights["esm.encoder.layer.3.output.dense.weight"][100, 100] += 0.01
    safetensors.numpy.save_file(weights, path)
    with pytest.raises(ssp.InputError, match="not the weights of facebook/esm2_t6"):
        ssp.load("esm2-8m", esm_folder=tmp_path).predict("MKV")

    os.truncate(path, 100_000)
    with pytest.raises(ssp.InputError, match="damaged"):
        ssp.load("esm2-8m", esm_folder=tmp_path).predict("MKV")
