import csv
import io
from dataclasses import replace

import pytest

import ssp
from ssp.core.known_targets import DISORDER, MEMBRANE
from ssp.core.places import StructureChain
from ssp.core.targets import SS3
from tests.made_up import OWN_LABELS, with_states, written
from tests.write.made_up_tracks import EVERYTHING, TINY, Parity, spelled, with_tracks

ANCHORED = spelled({SS3: "CHHHCCEECHHC", DISORDER: "110000000001", MEMBRANE: "SSoHHiBBoHHi"})


def table(predictions, format):
    return list(csv.DictReader(io.StringIO(written(predictions, format)), dialect="excel-tab"))


def test_fractions_are_expected_ones_and_not_counted_letters():
    (row,) = table(with_states("HHHC"), "summary")
    assert list(row) == ["id", "description", "length", "helix", "strand", "coil", "confidence"]
    assert list(row.values())[2:] == ["4", "0.6250", "0.1000", "0.2750", "0.7000"]


def test_a_summary_counts_crossings_and_averages_no_angle():
    (row,) = table(ANCHORED, "summary")
    assert list(row.items())[-4:] == [
        ("disorder", "0.2500"),
        ("membrane_helices", "2"),
        ("membrane_strands", "1"),
        ("signal_peptide", "2"),
    ]
    (row,) = table(p := with_tracks(EVERYTHING), "summary")
    assert float(row["mean_rsa"]) == pytest.approx(p.rsa.mean(), abs=1e-4)
    assert not any("phi" in heading for heading in row)


@pytest.mark.parametrize("target", [OWN_LABELS, Parity("parity")])
def test_the_shares_of_own_letters_sum_to_one(target):
    (row,) = table(with_tracks([TINY, target]), "summary")
    assert sum(float(row[heading]) for heading in row if heading.startswith(target.name)) == pytest.approx(1, abs=1e-3)


def test_segments_count_from_one_with_both_ends():
    rows = table(ANCHORED, "segments")
    assert [f"{row['state']} {row['start']}-{row['end']}" for row in rows] == [
        *("helix 2-4", "strand 7-8", "helix 10-11", "disordered 1-2", "disordered 12-12"),
        *("signal 1-2", "TM helix 4-5", "TM strand 7-8", "TM helix 10-11"),
    ]
    assert all(row["residues"] == ANCHORED.sequence[int(row["start"]) - 1 : int(row["end"])] for row in rows)


def test_segments_give_the_authors_numbers_of_their_resolved_part():
    p = replace(with_states("HHHCEE"), chain=StructureChain("x", "A", ("", "60", "60A", "61", "", "")))
    assert [(row["author_start"], row["author_end"]) for row in table(p, "segments")] == [("60", "60A"), ("", "")]


@pytest.mark.parametrize("format", ["summary", "segments"])
def test_a_csv_name_gives_commas_and_no_cell_is_a_formula(tmp_path, format):
    p = replace(with_states("HHHC", "=1+1"), description='@SUM(A1), "T=0.1"')
    ssp.write_predictions(p, tmp_path / "out.csv", format=format)
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))
    assert (row["id"], row["description"]) == ("'=1+1", '\'@SUM(A1), "T=0.1"')
    assert [row] == table(p, format)
