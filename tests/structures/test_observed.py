import gemmi
import pytest

import ssp
from tests.structures.samples import needs_mkdssp, sample, text_of


def test_a_prediction_has_the_numbers_of_the_files_own_table():
    table = gemmi.cif.read_string(text_of("4ZHL.cif"))[0].find(
        "_pdbx_poly_seq_scheme.", ["pdb_strand_id", "auth_seq_num", "pdb_ins_code"]
    )
    stated = [(chain, "" if number == "?" else number + code.strip(".")) for chain, number, code in table]
    predictions = ssp.load("classic").predict_many(ssp.read_proteins(sample("4ZHL.cif")))
    assert [(p.chain.name, number) for p in predictions for number in p.numbers] == stated


@needs_mkdssp
def test_observed_states_are_those_of_a_dataset_and_unresolved_residues_have_none():
    for protein, chain in zip(
        ssp.read_structures(sample("2BEG.pdb")), ssp.build_dataset(sample("2BEG.pdb")), strict=True
    ):
        assert protein.chain.ss8 == "".join(
            x if seen == "1" else "-" for x, seen in zip(chain.ss8, chain.mask, strict=True)
        )
        assert protein.chain.numbers[15:17] == ("", "17")


def test_without_mkdssp_the_numbering_remains_and_a_warning_says_why(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.warns(ssp.InputWarning, match="observed states are left out.*mkdssp"):
        enzyme, _ = ssp.read_structures(sample("4ZHL.cif"))
    assert (enzyme.chain.ss8, enzyme.chain.numbers[0]) == ("", "16")
