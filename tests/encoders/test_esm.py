import os

import numpy as np
import pytest
import torch
import transformers

import ssp
from ssp.compute.runtime import Runtime
from ssp.encoders import open_encoder
from ssp.encoders.esm_attention import packed_attention
from ssp.encoders.esm_network import tokenise
from ssp.encoders.esm_weights import CHECKPOINTS, esm_spec, find_weights
from ssp.storage.locations import bundled

SPEC = esm_spec("esm2-8m")
HAS_INT8 = pytest.mark.skipif(not torch.cpu._is_vnni_supported(), reason="needs AVX-512 VNNI")
FAST = ["bfloat16", pytest.param("int8", marks=[HAS_INT8, pytest.mark.hardware])]


@pytest.fixture(scope="module")
def published():
    """Skips the test where the real weights cannot be had."""
    try:
        find_weights(SPEC, None)
    except ssp.SetupError as error:
        pytest.skip(str(error))
    return {"pretrained_model_name_or_path": CHECKPOINTS[SPEC.name].repository, "revision": SPEC.revision}


def encoder(precision="float32", folder=None):
    return open_encoder(SPEC, Runtime("cpu", precision=precision, esm_folder=folder))


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def test_each_letter_gets_one_token_between_the_end_tokens():
    tokens, residues = tokenise(["MKJJJV", "U"])
    assert tokens.tolist() == [0, 20, 15, 24, 24, 24, 7, 2, 0, 26, 2]
    assert residues.tolist() == [1, 2, 3, 4, 5, 6, 9]


@torch.no_grad()
def test_every_tap_and_the_language_model_match_transformers(random_esm, proteins):
    reference, folder = random_esm
    ours = encoder(folder=folder)
    output = reference(torch.tensor(tokenise(proteins[:1])[0])[None], output_hidden_states=True)
    # Only transformers' last hidden state has passed the final layer norm.
    fifth, last = reference.esm.encoder.emb_layer_norm_after(output.hidden_states[5]), output.hidden_states[6]
    np.testing.assert_allclose(ours.encode(proteins[:1]), torch.cat([fifth, last], dim=2)[0, 1:-1], atol=1e-4)
    acids = tokenise(["ACDEFGHIKLMNPQRSTVWY"])[0][1:-1]
    np.testing.assert_allclose(ours.network.amino_acid_logits(last[0]), output.logits[0][:, acids], atol=1e-4)


@torch.no_grad()
def test_a_packed_batch_matches_transformers_with_the_published_weights(published, proteins):
    """At 1,022 residues this also fails for recomputed rotary frequencies, or without token dropout's scale."""
    sequences = ["M", "ACDEFGHIKLMNPQRSTVWYXBZUO", "".join(proteins)[:1022]]
    reference = transformers.EsmModel.from_pretrained(**published, add_pooling_layer=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(**published)
    expected = [reference(**tokenizer(each, return_tensors="pt")).last_hidden_state[0, 1:-1] for each in sequences]
    np.testing.assert_allclose(encoder().encode(sequences)[:, -320:], torch.cat(expected), atol=1e-4)


@pytest.mark.parametrize("precision", FAST)
def test_fast_precisions_stay_close_to_the_end_of_a_long_sequence(published, proteins, precision):
    long = ["".join(proteins)[:1022]]
    bound = {"bfloat16": 0.03, "int8": 0.1}[precision]  # rotary angles in bfloat16 would give 0.9
    assert relative_error(encoder(precision).encode(long)[-200:], encoder().encode(long)[-200:]) < bound


@pytest.mark.parametrize("precision", ["float32", *FAST])
def test_neighbours_do_not_matter(random_esm, proteins, precision):
    model = ssp.load("esm2-8m", device="cpu", precision=precision, esm_folder=random_esm[1])
    _, among, _ = model.predict_many(["MK", proteins[0], proteins[1]])
    bound = 1e-3 if precision == "float32" else 0.02
    np.testing.assert_allclose(among.probabilities, model.predict(proteins[0]).probabilities, atol=bound)


def test_scores_that_overflow_still_give_the_right_attention():
    queries, keys, values = torch.randn((3, 40, 2, 16), generator=torch.Generator().manual_seed(0))
    for scale in (1, 1000):
        expected = (torch.einsum("qhd,khd->hqk", scale * queries, keys) / 4).softmax(dim=2) @ values.transpose(0, 1)
        found = packed_attention([40], 2, 16, "cpu", exact=False)(scale * queries, keys, values)
        np.testing.assert_allclose(found, expected.transpose(0, 1), atol=0.03)


@pytest.mark.parametrize("length", [1022, 1023, 35_000])
def test_any_length_is_predicted(random_esm, proteins, length):
    model = ssp.load("esm2-8m", esm_folder=random_esm[1])
    prediction = model.predict("".join(proteins)[:length])
    assert prediction.probabilities.sum(axis=1) == pytest.approx(np.ones(length), abs=1e-4)


def test_the_shipped_model_predicts_real_structures_quietly(published, ssp_command):
    chains = ssp.read_dataset(bundled("data/labelled.tsv"))[:25]
    assert ssp.evaluate(ssp.load("esm2-8m"), chains).q3 > 72
    result = ssp_command("predict", "-m", "esm2-8m", "-", input=chains[0].sequence)
    assert (result.returncode, result.stderr) == (0, "")


def test_offline_with_no_copy_says_how_to_get_one(ssp_command, tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "SSP_ESM_FOLDER": ""}
    result = ssp_command("predict", "-m", "esm2-35m", "-", input="MKTAYIAK", env=environment)
    assert result.returncode == 1
    assert "136 MB" in result.stderr
    assert "hf download facebook/esm2_t12_35M_UR50D" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_wrong_or_damaged_weights_are_refused(random_esm, tmp_path):
    with pytest.raises(ssp.InputError, match="not the weights of facebook/esm2_t12"):
        ssp.load("esm2-35m", esm_folder=random_esm[1]).predict("MKV")
    (tmp_path / "model.safetensors").write_bytes((random_esm[1] / "model.safetensors").read_bytes()[:100_000])
    with pytest.raises(ssp.InputError, match="damaged"):
        encoder(folder=tmp_path)
