"""Other tools' predictions, read and matched to chains."""

import math

import pytest

import ssp
from ssp.core.targets import SS3, SS8, States
from tests.made_up import chain_of

CHAINS = [chain_of("a", "MKEU", "CHGC", SS8, "1111"), chain_of("b", "GAV", "EEC", SS8, "111")]
HEADER = "# PSIPRED VFORMAT (PSIPRED V4.0)\n\n"
# The scores do not sum to 1, and the third letter is not the best score.
SS2_A = HEADER + (
    "   1 M C   1.000  0.500  0.500\n   2 K H   0.250  0.500  0.250\n"
    "   3 E C   0.250  0.500  0.250\n   4 X C   0.500  0.250  0.250\n"
)
SS2_B = HEADER + "   1 G E   0.250  0.250  0.500\n   2 A E   0.250  0.250  0.500\n   3 V C   0.500  0.250  0.250\n"


@pytest.fixture
def score(tmp_path):
    def score(text, name="tool.tsv", chains=CHAINS):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return ssp.evaluate_file(tmp_path / name, chains)

    return score


def test_a_folder_of_ss2_files_is_matched_by_sequence(tmp_path):
    (tmp_path / "s4_out_1.ss2").write_text(SS2_A)
    (tmp_path / "s4_out_0.ss2").write_text(SS2_B)
    (tmp_path / "s4_out_0.horiz").write_text("not read")
    scores = ssp.evaluate_file(tmp_path, CHAINS)
    assert scores.q3 == pytest.approx(100 * 6 / 7)
    assert scores.kl == pytest.approx(math.log(2))
    assert (scores.q8, scores.ambiguity, scores.trained_on) == (None, None, None)


def test_many_proteins_in_one_file_under_any_name(score):
    assert score(SS2_B + SS2_A, "s4pred.out").q3 == pytest.approx(100 * 6 / 7)


def test_a_score_of_zero_is_taken_as_rounded(score):
    scores = score("1 M H 0.000 1.000 0.000\n", "a.ss2", [chain_of("a", "M", "C", SS3, "1")])
    assert scores.kl == pytest.approx(-math.log(0.0005 / 1.001))


def test_a_table_is_scored_on_its_own_three_states(score):
    scores = score("id\tsequence\tss3\tss8\nx\tGAV\tEEC\tEEC\ny\tMKEU\tCCCC\tCHGC\nextra\tM\tC\tC\n")
    assert (scores.q3, scores.q8, scores.kl) == (pytest.approx(100 * 5 / 7), 100, None)


def test_a_table_without_sequences_is_matched_by_id(score):
    assert score("ID,SS3\nb,EEL\na,-HH-\n").q3 == 100


def test_the_id_decides_between_predictions_of_one_sequence(score):
    assert score("id,sequence,ss3\nx,GAV,HHH\nb,GAV,EEC\ny,GAV,HHH\n", chains=CHAINS[1:]).q3 == 100


def test_own_labels(score):
    chains = [chain_of("a", "MKEV", "OOOO", States("Disorder", "O"), "1111")]
    assert score("id,disorder\na,DOOO\n", chains=chains).accuracy == 75


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (SS2_B, "b.ss2", "no prediction for 1 of the 2 chains.*'a'"),
        (SS2_A.replace("2 K", "2 W"), "a.ss2", "'a' has W at position 2"),
        (SS2_A.replace("   3 E", "   5 E"), "a.ss2", "line 5: position 5 should be 3"),
        (SS2_A[:-8], "a.ss2", "line 6"),
        (SS2_A.replace("1.000", "nan"), "a.ss2", "line 3"),
        (SS2_A.replace("1.000", "1e308"), "a.ss2", "line 3"),
        (HEADER, "a.ss2", "no predictions"),
        ("id,ss3\na,CHH\nb,EEC\n", "t.csv", "'a' has 3 residues"),
        ("id,ss3\na,CHHC\na,CCCC\n", "t.csv", "two predictions"),
        ("id,states\na,CHHC\n", "t.csv", "ss8 or ss3"),
    ],
)
def test_refusals(score, text, name, message):
    with pytest.raises(ssp.InputError, match=message):
        score(text, name)
