"""Every format that holds the states scores as the predictions that it was written from."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.known_targets import DISORDER, MEMBRANE, PHI, PSI, RSA
from ssp.core.targets import SS3, SS8, States
from tests.made_up import chain_of, made_up, written

CASES = Path(__file__).parent / "predictions"
OURS = ["tsv", "csv", "jsonl", "hdf5", "fasta", "s4pred", "ss2", "horiz", "a3m", "stockholm", "gff3", "jalview"]
ONE_PROTEIN = ["ss2", "horiz", "a3m"]
CHAINS = [chain_of("a", "MKE", "CHG", SS8, "111"), chain_of("b", "GW", "EC", SS8, "11")]


def made_up_set(*targets):
    predictions, chains = [], []
    for seed, (id, length) in enumerate([("sp|P1|A", 130), ("=1+1", 60), ("fam/27-37", 11), ("x;y%41", 1)]):
        first, second = ([made_up(id, length, target, seed + s) for target in targets] for s in (0, 10))
        predictions.append(replace(first[0], predicted=tuple(each.predicted[0] for each in first)))
        observed = (ssp.Labels(each.predicted[0].target, each.states, "1" * length) for each in second)
        chains.append(ssp.Chain(id, first[0].sequence, tuple(observed)))
    return predictions, chains


def saved(predictions, format, tmp_path, folder=False):
    """Under a name that says nothing of the format."""
    ssp.write_predictions(predictions, f"{tmp_path}/saved" + "/" * (format in ONE_PROTEIN), format=format)
    return tmp_path if folder else tmp_path / "saved"


@pytest.fixture
def score(tmp_path):
    def score(text, chains=CHAINS):
        (tmp_path / "tool.txt").write_bytes(text.encode())
        return ssp.evaluate_file(tmp_path / "tool.txt", chains)

    return score


@pytest.mark.parametrize("folder", [False, True])
@pytest.mark.parametrize("format", OURS)
def test_our_formats(format, folder, tmp_path):
    predictions, chains = made_up_set(SS8)
    direct = ssp.score_predictions(predictions, chains)
    scores = ssp.evaluate_file(saved(predictions, format, tmp_path, folder), chains)
    assert scores.confusion == direct.confusion
    assert scores.q8 == (direct.q8 if format in ("tsv", "csv", "jsonl", "hdf5", "stockholm") else None)
    assert scores.ece == (pytest.approx(direct.ece, abs=0.01) if format in ("csv", "jsonl", "hdf5", "ss2") else None)


@pytest.mark.parametrize("format", [each for each in OURS if each not in [*ONE_PROTEIN, "jalview"]])
def test_own_labels_in_our_formats(format, tmp_path):
    predictions, chains = made_up_set(States("Side", "Iio"))
    scores = ssp.evaluate_file(saved(predictions, format, tmp_path), chains)
    assert scores.confusion == ssp.score_predictions(predictions, chains).confusion


@pytest.mark.parametrize("format", ["csv", "jsonl", "hdf5", "jalview"])
def test_every_track_in_our_formats(format, tmp_path):
    predictions, chains = made_up_set(SS8, RSA, PHI, PSI, DISORDER, MEMBRANE)
    direct = ssp.score_predictions(predictions, chains)
    scores = ssp.evaluate_file(saved(predictions, format, tmp_path), chains)
    for target, figure in [("rsa", "pearson"), ("psi", "mae"), ("disorder", "auc"), ("membrane", "accuracy")]:
        assert scores[target].figures[figure] == pytest.approx(direct[target].figures[figure], abs=0.01)


@pytest.mark.parametrize(
    ("name", "kl"), [("column-order-a.ss2", 0.1054), ("residue-table-a.csv", 0.1054), ("state-lines-a.fas", None)]
)
def test_reported_cases(name, kl):
    scores = ssp.evaluate_file(CASES / name, ssp.read_dataset(CASES / "labels.tsv"))
    assert (scores.q3, scores.kl) == (100, kl and pytest.approx(kl, abs=1e-4))


def test_porters_three_and_eight_states_are_joined(tmp_path):
    (tmp_path / "b.fasta").write_text(">b\nGW\n")
    (tmp_path / "b.fasta.ss3").write_text(
        "#\tAA\tSS\tHelix\tSheet\tCoil\n1\tG\tE\t0.2\t0.5\t0.3\n2\tW\tC\t0.3\t0.2\t0.5\n"
    )
    (tmp_path / "b.fasta.ss8").write_text(
        "#\tAA\tSS\tG\tH\tI\tE\tB\tC\tS\tT\n1\tG\tE\t0.1\t0.1\t0.1\t0.25\t0.1\t0.15\t0.1\t0.1\n"
        "2\tW\tT\t0.05\t0.05\t0.05\t0.05\t0.05\t0.25\t0.1\t0.4\n"
    )
    scores = ssp.evaluate_file(tmp_path, CHAINS[1:])
    assert (scores.q3, scores.q8, scores.kl3, scores.kl) == pytest.approx((100, 50, math.log(2), math.log(4)))
    assert ssp.evaluate_file(tmp_path / "b.fasta.ss8", CHAINS[1:]).kl3 == pytest.approx(-math.log(0.35 * 0.75) / 2)


NETSURFP = "id,seq,n,rsa,asa,q3,p[q3_H],p[q3_E],p[q3_C],q8,{},phi,psi,disorder".format(
    ",".join(f"p[q8_{letter}]" for letter in "GHIBESTC")
)
NETSURFP_ROWS = (
    "{0},G,1,0.7,55.1,E,0.1,0.5,0.4,E,0,0,0,0,0.5,0,0,0.5,-170.0,10.5,0.9\n"
    "{0},W,2,0.2,48.0,C,0.25,0.25,0.5,T,0,0,0,0,0,0,0.75,0.25,60.0,-40.0,3.1e-05\n"
)


@pytest.mark.parametrize(
    "text",
    [
        f"{NETSURFP}\n{NETSURFP_ROWS.format('b')}".replace("\n", "\r\n"),
        f"{NETSURFP.replace(',', ', ')}\n{NETSURFP_ROWS.format('>b kinase, putative')}" * 2,
        f"\ufeff{NETSURFP}\n{NETSURFP_ROWS.format('b')}".replace(",", ";").replace(".", ","),
        "".join(" ,".join(line.split(",")[::-1]) + ",\n" for line in [NETSURFP, *NETSURFP_ROWS.format("b").split()]),
    ],
    ids=["2.0", "3.0", "spreadsheet", "rearranged"],
)
def test_netsurfp(score, text):
    labels = [(RSA, np.float32([0.6, 0.1])), (PHI, np.float32([170, 60])), (DISORDER, "10")]
    chain = replace(CHAINS[1], observed=(*CHAINS[1].observed, *(ssp.Labels(*each, "11") for each in labels)))
    scores = score(text, [chain])
    assert (scores.q3, scores.q8, scores.kl3) == pytest.approx((100, 50, math.log(2)))
    assert scores.kl == pytest.approx(math.log(8) / 2, abs=1e-3)
    assert (scores["rsa"].mean_error, scores["phi"].mae, scores["disorder"].auc) == pytest.approx((0.1, 10, 1))


def test_s4preds_probability_lines(score):
    text = ">A\nMKE\nCHH\n0.5 0.2 0.2\n0.3 0.5 0.5\n0.2 0.3 0.3\n>B\nGW\nEC\n0.2 0.5\n0.3 0.2\n0.5 0.3\n"
    assert (score(text).q3, score(text).kl) == pytest.approx((100, math.log(2)))
    assert (score(text.replace("0.2 0.5\n", "0.2 ...\n")).q3, score(text.replace("0.2 0.5\n", "...\n")).kl) == (
        100,
        None,
    )


def test_horiz_of_several_proteins_with_an_empty_block(score):
    block = "# PSIPRED HFORMAT (S4PRED V1.2.4)\n\nConf: 9109\nPred: {}\n  AA: {}\n  10\n\n\nConf: \nPred: \n  AA: \n"
    assert score(block.format("EE", "GW") + block.format("CHH", "MKE")).q3 == 80


def test_two_full_lines_of_states_are_not_residues_and_states(score):
    assert score(f">a\n{'H' * 60}\n{'E' * 60}\n", [chain_of("a", "MK" * 60, "H" * 120, SS3, "1" * 120)]).q3 == 50


@pytest.mark.parametrize(
    "text",
    [
        ">ss_pred PSIPRED\nC-HH\n>ss_conf\n9-99\n>query\nM-KE\n>other\nMAaK-\n",
        "# STOCKHOLM 1.0\nother MAK-\nquery M-KE\n#=GR query SS C.HH\n//\n",
    ],
)
def test_gaps_of_an_alignment(score, text):
    assert score(text, CHAINS[:1]).q3 == 100


def test_a_folder_is_read_in_the_format_that_holds_most(tmp_path):
    (tmp_path / "b.ss").write_text("   1 G H   0.100  0.800  0.100\n   2 W H   0.100  0.800  0.100\n")
    (tmp_path / "b.horiz").write_text("Conf: 99\nPred: EC\n  AA: GW\n")
    (tmp_path / "b.png").write_bytes(b"\x89PNG\xff")
    assert ssp.evaluate_file(tmp_path, CHAINS[1:]).q3 == 100


def test_labels_in_a_folder_are_not_taken_for_predictions(tmp_path):
    ssp.write_dataset(CHAINS, tmp_path / "labels.tsv")
    (tmp_path / "states.fasta").write_text(">a\nCCC\n>b\nCC\n")
    assert ssp.evaluate_file(tmp_path, CHAINS).q3 == 40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">b\nGW\n", "protein 'b': unknown label 'W'"),
        (f"{NETSURFP}\n{NETSURFP_ROWS.format('b')[:-20]}", "line 3"),
        (f"{NETSURFP}\n{NETSURFP_ROWS.format('b').replace('0.4', '-4')}", "line 2.*residue 1 has a probability"),
        ("#\tAA\tSS\tHelix\tTurn\tCoil\n", "line 1: the header must name"),
        ("##gff-version 3\nb\t.\tbeta_strand\t1\t1\t.\t.\t.\t.\nb\t.\tbeta_strand\t3\t3\t.\t.\t.\t.\n", "do not at 2"),
        ('{"id": "b", "sequence": "GW", "ss3": "EC"}\n{"id"', "line 2"),
        ("id,ss3\nb,\na,CHH\n", "'b' has no ss3 at position 1"),
    ],
)
def test_refusals(score, text, message):
    with pytest.raises(ssp.InputError, match=message):
        score(text, CHAINS[1:])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", [each for each in OURS if each != "hdf5"])
def test_damage_is_scored_or_refused(format, score):
    prediction = made_up(length=12, alphabet=SS8)
    chains = [chain_of("demo", prediction.sequence, prediction.ss8, SS8, "1" * 12)]
    text = written([prediction], format)

    @given(
        st.integers(0, len(text)), st.integers(0, 9), st.sampled_from(["", "\n", "\t", ",", '"', "é", "-1", ">", "|"])
    )
    def check(at, cut, inserted):
        try:
            scores = score(text[:at] + inserted + text[at + cut :], chains)
        except ssp.InputError:
            return
        assert scores.residues == 12

    check()
