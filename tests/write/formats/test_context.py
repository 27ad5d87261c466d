"""Descriptions, numbering and observed states, in every format that has room for them."""

import csv
import io
import json
from dataclasses import replace

import pytest
from Bio import AlignIO

import ssp
from ssp.core.places import StructureChain
from ssp.read.tool_predictions import PredictionFile
from tests.made_up import with_states, written

PLAIN = with_states("CHHHHHHHCCEEEECC")
CHAIN = StructureChain("x", "A", ("", "-1", *map(str, range(58, 61)), "60A", *map(str, range(61, 71))), "-G" + "E" * 14)
FULL = replace(PLAIN, description="score=1.2, seed 7", start=27, chain=CHAIN)
READ_BACK = ["tsv", "csv", "jsonl", "fasta", "horiz", "a3m", "gff3", "jalview", "stockholm"]


@pytest.mark.parametrize("format", [*READ_BACK, "view", "summary", "segments", "pymol", "chimerax"])
def test_the_description_is_kept(format):
    assert FULL.description in written(FULL, format)


@pytest.mark.parametrize("format", READ_BACK)
def test_none_of_it_disturbs_a_reader(tmp_path, format):
    ssp.write_predictions(FULL, tmp_path / "out", format=format)
    file = PredictionFile(tmp_path / "out")
    found = {p.id: p.tracks["ss3"].values for p in file.predictions(file.targets())}
    assert found["demo"] == PLAIN.ss3


@pytest.mark.parametrize("format", ["ss2", "gff3", "jalview", "a3m", "stockholm"])
def test_formats_for_programs_count_from_one(format):
    assert written(PLAIN.numbered_from(27), format) == written(PLAIN, format)


def test_formats_for_people_count_from_the_start():
    p = PLAIN.numbered_from(27)
    assert [int(row["n"]) for row in csv.DictReader(io.StringIO(written(p, "csv")))] == list(range(27, 43))
    assert "\thelix\t28\t34\t" in written(p, "segments")
    assert f"AA: {p.sequence}\n        30        40\n" in written(p, "horiz")
    assert json.loads(written(p, "jsonl"))["start"] == 27


def test_a_structures_numbers_and_states_are_beside_the_prediction():
    rows = list(csv.DictReader(io.StringIO(written(FULL, "csv"))))
    assert [(row["author_number"], row["observed"]) for row in rows[:3]] == [("", ""), ("-1", "H"), ("58", "E")]
    (row,) = csv.DictReader(io.StringIO(written(FULL, "tsv")), dialect="excel-tab")
    assert (row["observed"], row["author_number"].split(",")) == ("'-H" + "E" * 14, list(CHAIN.numbers))
    assert json.loads(written(FULL, "jsonl"))["chain"]["numbers"][5] == "60A"
    assert f"AA: {FULL.sequence}\n         60         70\n" in written(FULL, "horiz")
    (record,) = AlignIO.read(io.StringIO(written(FULL, "stockholm")), "stockholm")
    assert (record.description, record.letter_annotations["GR:observed"]) == (FULL.description, "XH" + "E" * 14)


@pytest.mark.parametrize("format", ["tsv", "csv", "summary", "segments"])
def test_a_table_of_mixed_inputs_keeps_its_shape_and_says_what_it_lacks(format):
    def widths(predictions):
        lines = written(predictions, format).splitlines()
        return {len(row) for row in csv.reader(lines, delimiter="," if format == "csv" else "\t")}

    assert widths([FULL, PLAIN]) == widths([FULL])
    with pytest.warns(ssp.InputWarning, match="put it first"):
        assert widths([PLAIN, FULL]) == widths([PLAIN])


def test_hdf5_keeps_it_all(tmp_path):
    originals = [PLAIN, FULL, PLAIN.numbered_from(-3).against("H." * 8)]
    ssp.write_predictions(originals, tmp_path / "out.h5")
    found = ssp.read_predictions(tmp_path / "out.h5")
    assert [(p.start, p.chain, p.wanted) for p in found] == [(p.start, p.chain, p.wanted) for p in originals]
