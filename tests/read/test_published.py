"""Made-up chains, in the layouts of published sets."""

from pathlib import Path

import pytest

import ssp

FILES = Path(__file__).parent / "published"
ALL_SCORED = ["11111111", "111111"]


@pytest.mark.parametrize(
    ("name", "residues"), [("published-table-a.csv", 80), ("published-table-b.csv", 76), ("published-fasta-a.txt", 80)]
)
def test_the_same_two_chains_in_three_layouts(name, residues):
    chains = ssp.read_dataset(FILES / name)
    assert [chain.ss8 for chain in chains] == [
        "CCHHHHHHHHHHHHHHHTTCHHHHHHHHHHHHHHCTTCCC",
        "CCEEEEEETTEEEEEEEETTEEEEECTTSCEEEEECCTTC",
    ]
    assert sum(chain.mask.count("1") for chain in chains) == residues


@pytest.mark.parametrize(
    ("name", "ids", "first", "masks"),
    [
        ("ps4.csv", ["0abcA", "0abdB"], "MKELAEKL", ALL_SCORED),
        ("kaggle-pisces.csv", ["0ABC_A", "0ABC_a"], "XKELAEKX", ALL_SCORED),
        ("prottrans-new364.csv", ["line2", "line3"], "MKELAEKL", ["01111110", "111111"]),
        ("prottrans-cb513.csv", ["line2", "line3"], "MKELAEKL", ["01110000", "001111"]),
        ("ss-trimmed.txt", ["0ABC_A", "0ABC_B"], "MKELAEKL", ALL_SCORED),
        ("ss_dis.txt", ["0ABC_A", "0ABC_B"], "MKELAEKL", ["01111110", "111111"]),
    ],
)
def test_ids_sequences_states_and_masks(name, ids, first, masks):
    expected = zip(ids, [first, "GKTVTV"], ["CHHHHTTC", "CEEEEC"], masks, strict=True)
    assert [(c.id, c.sequence, c.ss8, c.mask) for c in ssp.read_dataset(FILES / name)] == list(expected)


def test_netsurfps_disorder_is_one_where_a_residue_is_resolved():
    chain = ssp.read_dataset(FILES / "prottrans-new364.csv", labels="dssp3,disorder")[0]
    assert chain.ss3 == "CHHHHCCC"
    assert (chain.observed[1].values, chain.observed[1].mask) == ("10000001", "11111111")


def test_json_is_refused_by_name():
    with pytest.raises(ssp.InputError, match="this is JSON"):
        ssp.read_dataset(FILES / "published-json.json")


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("", "line 1.*one secstr"),
        (">1:A:secstr\n HHHH\n", "ss8 has 5"),
        (">1:A:secstr\n HHHH\nT", "ss8 has 6"),
        (">x\n", "line 4"),
    ],
)
def test_a_cut_ss_txt_is_not_filled_with_coil(tmp_path, ending, message):
    (tmp_path / "ss.txt").write_text(">1:A:sequence\nMKELA\nEKL\n" + ending)
    with pytest.raises(ssp.InputError, match=message):
        ssp.read_dataset(tmp_path / "ss.txt")


def test_nucleic_acids_in_ss_txt_are_left_out(tmp_path):
    dna = f">1:D:sequence\n{'ACGT' * 10}\n>1:D:secstr\n{' ' * 40}\n"
    (tmp_path / "ss.txt").write_text(dna + (FILES / "ss-trimmed.txt").read_text())
    with pytest.warns(ssp.InputWarning, match="DNA or RNA left out: 1"):
        assert len(ssp.read_dataset(tmp_path / "ss.txt")) == 2
