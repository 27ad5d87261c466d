import copy
import pickle

import pytest

import ssp


def test_a_protein_is_a_pair_that_keeps_its_description():
    protein = ssp.Protein("a", "MKV", "a peptide")
    identifier, sequence = protein
    assert protein == (identifier, sequence) == ssp.Protein("a", "MKV") and hash(protein) == hash(("a", "MKV"))
    assert pickle.loads(pickle.dumps(protein)).description == copy.copy(protein).description == "a peptide"
    assert ssp.Protein("a", "MKV").description == ""


def test_a_target_without_a_kind_of_its_own_is_not_stored_as_its_parent():
    class Doubled(ssp.Angles):
        pass

    with pytest.raises(TypeError, match="Doubled needs a `kind`"):
        Doubled("phi").as_dict()
