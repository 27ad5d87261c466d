import io

import pytest
from Bio import AlignIO

import ssp
from ssp.core.alignment import Alignment, Row
from tests.made_up import written


@pytest.fixture(scope="module")
def model():
    return ssp.load("classic")


def a3m(*rows):
    return Alignment([Row(*row) for row in rows])


FAMILY = a3m(("query one", "MKELAEKLGV"), ("hit/3-15", "aMRELggsAE-LGVk"), ("other", "--ELtAERLGV"))


def test_each_rows_states_stand_in_its_columns(model):
    rows = AlignIO.read(io.StringIO(written(ssp.predict_rows(model, FAMILY), "stockholm")), "stockholm")
    assert [str(row.seq) for row in rows] == ["-MKEL---AEKLGV-", "aMRELggsAE-LGVk", "---ELt--AERLGV-"]
    for row, given in zip(rows, FAMILY.rows, strict=True):
        states = row.letter_annotations["secondary_structure"]
        assert [state == "." for state in states] == [letter == "-" for letter in row.seq]
        assert states.replace(".", "") == model.predict(given.protein).ss3
    aligned = AlignIO.read(io.StringIO(written(ssp.predict_rows(model, FAMILY), "fasta")), "fasta")
    assert [row.seq for row in aligned] == [
        row.letter_annotations["secondary_structure"].replace(".", "-") for row in rows
    ]


def test_jalview_gets_a_value_for_each_residue_since_it_skips_gaps_itself(model):
    lines = written(ssp.predict_rows(model, FAMILY), "jalview").splitlines()
    assert [line.split("\t")[1:] for line in lines if "SEQUENCE_REF" in line] == [
        ["query", "1"],
        ["hit", "3"],
        ["other", "1"],
    ]
    assert [line.count("|") + 1 for line in lines if line.startswith("NO_GRAPH")] == [10, 14, 9]


def test_each_alignment_is_a_block_with_distinct_names_and_no_empty_row(model):
    twice = a3m(("a", "MKEL"), ("empty", "----"), ("a", "MREL"))
    with pytest.warns(ssp.InputWarning) as caught:
        text = written(ssp.predict_rows(model, twice, FAMILY), "stockholm")
    assert [len(block) for block in AlignIO.parse(io.StringIO(text), "stockholm")] == [2, 3]
    assert ["row 'empty'" in str(caught[0].message), "a became a.2" in str(caught[1].message)] == [True, True]
