import subprocess
from dataclasses import replace

import pytest

import ssp
from ssp.core.targets import SS8
from tests.made_up import made_up, needs, with_states, written

ALIGNMENT = """\
#family
>ss_pred old
EEEEEEEE
>ss_dssp
CHHH-CEE
>ss_conf old
00000000
>query with a description
MKEL-aEKL
>relative
MKvvEIGEK-
"""


@pytest.fixture
def pooled(tmp_path):
    (tmp_path / "in.a3m").write_text(ALIGNMENT)
    return replace(with_states("CHHHECEE", "query"), alignment=ssp.read_alignment(tmp_path / "in.a3m"))


def test_the_alignment_is_written_back_with_new_records_by_match_column(pooled):
    assert written(pooled, "a3m").splitlines() == [
        "#family",
        ">ss_dssp",
        "CHHH-CEE",
        f">ss_pred predicted by ssp {ssp.__version__}, model toy",
        "CHHH-CEE",
        ">ss_conf confidence",
        "7777-777",
        *ALIGNMENT.splitlines()[-4:],
    ]


def hhmake_records(prediction, folder):
    ssp.write_predictions(prediction, folder / "out.a3m")
    subprocess.run(["hhmake", "-i", "out.a3m", "-o", "out.hhm", "-v", "1"], cwd=folder, check=True)
    section = (folder / "out.hhm").read_text().split("\nSEQ\n")[1].split("\n#")[0]
    records = [record.splitlines() for record in section.split(">")[1:]]
    return {header.split()[0]: "".join(lines) for header, *lines in records}


@needs("hhmake")
def test_hhmake_reads_a_lone_eight_state_prediction(tmp_path):
    prediction = made_up(length=150, alphabet=SS8)
    records = hhmake_records(prediction, tmp_path)
    assert (records["ss_pred"], records["ss_conf"]) == (prediction.ss3, prediction.confidence_digits)


@needs("hhmake")
def test_hhmake_reads_an_alignment_with_gaps_and_insertions_in_the_query(tmp_path, pooled):
    assert hhmake_records(pooled, tmp_path)["ss_pred"] == "CHHH-CEE"


@needs("hhmake")
@pytest.mark.parametrize(
    ("id", "name"),
    [("aa_1", "_aa_1"), ("ss_pred", "_ss_pred"), ("sa_x", "_sa_x"), ("fam_consensus.1", "fam-consensus.1")],
)
def test_hhmake_reads_a_query_whose_name_it_would_take_for_something_else(tmp_path, id, name):
    prediction = made_up(id)
    records = hhmake_records(prediction, tmp_path)
    assert (records[name], records["ss_pred"]) == (prediction.sequence, prediction.ss3)


def test_a_consensus_above_its_alignment_keeps_its_name(pooled):
    query, relative = pooled.alignment.rows
    alignment = replace(pooled.alignment, rows=[query._replace(header="fam_consensus"), relative])
    assert "\n>fam_consensus\n" in written(replace(pooled, alignment=alignment), "a3m")
