import gzip
import tempfile
import tracemalloc
from pathlib import Path

import pytest
from Bio import AlignIO
from Bio.Align import MultipleSeqAlignment
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.read import alignment_records
from ssp.read.alignment import as_alignment, read_alignments

ROWS = [("q", "MKELAE"), ("a", "MKvvEI-E"), ("b", "--wDLAE")]
A3M = ">q\nMKELAE\n>a\nMKvvEI-E\n>b\n--wDLAE\n"
STOCKHOLM = """\
# STOCKHOLM 1.0
#=GS a DE something

q  MK..E
a  MKvvE
#=GR a PP 99999
b  --w.D
#=GC RF xx..x

q  LAE
a  I-E
b  LAE
//
"""
CLUSTAL = """\
MUSCLE (3.8) multiple sequence alignment


q  MK--E 3
a  MKVVE 5
b  --W-D 2
       :

q  LAE 6
a  I-E 7
b  LAE 5
"""


def read(folder, text, name="in.txt", **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return ssp.read_alignment(folder / name, **options)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(A3M, id="a3m"),
        pytest.param(gzip.compress(A3M.encode()), id="gzipped"),
        pytest.param("\ufeff" + A3M.replace("\n", " \r\n\r\n"), id="from Windows"),
        pytest.param(A3M + "\0", id="from MMseqs2"),
        pytest.param("#6\t1\n" + A3M, id="from ColabFold"),
        pytest.param(">ss_pred\nCHHHHC\n>ss_conf\n999999\n" + A3M, id="from addss.pl"),
        pytest.param(">q\nMK..ELAE\n>a\nMKvvEI-E\n>b\n--w.DLAE\n", id="a2m"),
        pytest.param(">q\nMK--\nELAE\n>a\nMKVV\nEI-E\n>b\n--W-\nDLAE\n", id="wrapped fasta"),
        pytest.param(">q\nmk--elae\n>a\nmkvvei-e\n>b\n--w-dlae\n", id="lower-case fasta"),
        pytest.param(">q\nMK--ELAE\n>a\nMKVVei-e\n>b\n--W-DLAE\n", id="soft-masked fasta"),
        pytest.param(">q\nMK..ELAE*\n>a\nMKVVEI.E*\n>b\n~~W.DLAE-\n", id="other gaps and final stops"),
        pytest.param(STOCKHOLM, id="interleaved stockholm"),
        pytest.param(STOCKHOLM.replace("  ", "\t").replace("\n", "\r\n"), id="stockholm with tabs"),
        pytest.param(CLUSTAL, id="clustal"),
        pytest.param("\n" + CLUSTAL.replace("       :\n", "").replace("  ", "\t").rstrip(), id="bare clustal"),
        pytest.param(">q_consensus\nMKxLxE\n" + A3M, id="consensus first"),
        pytest.param(A3M + ">Consensus/1-6 Percentage identity\nMKELAE\n", id="consensus last"),
    ],
)
def test_every_spelling_gives_the_same_alignment(tmp_path, text):
    assert read(tmp_path, text).rows == ROWS


aligned_texts = st.integers(1, 30).flatmap(
    lambda width: st.lists(st.text("MKEL--", min_size=width, max_size=width), min_size=1, max_size=6)
)


@given(aligned_texts.filter(lambda texts: texts[0].strip("-")), st.sampled_from(["fasta", "stockholm", "clustal"]))
def test_what_biopython_writes_keeps_its_residues_and_columns(texts, format):
    original = MultipleSeqAlignment([SeqRecord(Seq(text), f"s{n}", "", "") for n, text in enumerate(texts)])
    with tempfile.TemporaryDirectory() as folder:
        AlignIO.write(original, Path(folder, "in"), format)
        alignment = ssp.read_alignment(Path(folder, "in"))
    assert alignment == as_alignment(original)
    for row, text in zip(alignment.rows, texts, strict=True):
        assert row.protein.sequence == text.replace("-", "")
        under_the_query = "".join(letter for letter, query in zip(text, texts[0], strict=True) if query != "-")
        assert row.matches.decode() == under_the_query
        assert "".join(f"{row.protein.sequence}-"[n] for n in row.residue_numbers()) == under_the_query


def test_a_query_gap_stays_a_column_in_a_file_named_a3m(tmp_path):
    assert read(tmp_path, ">q\nM-K\n>a\nMEK\n", "in.a3m").rows == [("q", "M-K"), ("a", "MEK")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no alignment found"),
        ("#NEXUS\nbegin data;\n", "this is NEXUS; ssp reads alignments in A3M"),
        ("CLUSTAL W\n\n", "has no sequences"),
        (CLUSTAL.removesuffix("b  LAE 5\n"), "line 10.*cut short"),
        (CLUSTAL.replace("I-E", "I-"), "line 10.*one width"),
        (STOCKHOLM.replace("I-E", "I-"), "line 5, record 'a': it has 7 columns and the query has 8"),
        (STOCKHOLM + "c  MKE\n", "line 14: 'c  MKE' is in no Stockholm"),
        (STOCKHOLM.replace("I-E", "I-é"), "line 5, record 'a'.*neither an amino acid"),
        (CLUSTAL.replace("I-E", "I-é"), "line 5, record 'a'.*neither an amino acid"),
        (">101\t102\nMKELAE\n", "several chains"),
        (">ss_pred\nHHH\n", "has no sequences"),
        (">q\nMKELAE\n>a\nMKEL\n", "line 3, record 'a': it has 4 columns and the query has 6"),
        (A3M + ">c\nMKvvE\n", "line 7, record 'c': it has 3 columns"),
        (">q\nMKELAE\n>a\nMKéLAE\n", "record 'a': 'é' is neither"),
        (">q\nMK*LAE\n", r"'\*' is neither"),
        (">q\n---\n>a\nMKE\n", "record 'q': it has no sequence"),
        (">q\n" + "ACGT" * 10, "nucleotide"),
        ("#3,3\t1,1\n" + A3M, "several chains"),
        (STOCKHOLM.removesuffix("//\n"), "cut short"),
        (STOCKHOLM * 2, "2 alignments; use ssp.read_alignments"),
    ],
)
def test_bad_alignments_are_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(ssp.InputError, match=f"in.txt.*{message}"):
        read(tmp_path, text)


def test_bad_homologues_can_be_skipped_but_not_a_bad_query(tmp_path):
    with pytest.warns(ssp.InputWarning, match="skipped") as skipped:
        assert read(tmp_path, A3M + ">short\nMK\n>junk\nMKE?AE\n", skip_invalid=True).rows == ROWS
    assert len(skipped) == 2
    with pytest.raises(ssp.InputError, match="record 'junk'"):
        read(tmp_path, ">junk\nMKE?AE\n" + A3M, skip_invalid=True)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_RECORD_CHARACTERS", "limit of 2 characters"),
        ("MAX_FILE_CHARACTERS", "at most 2 characters"),
        ("MAX_ROWS", "at most 2 rows"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(alignment_records, limit, 2)
    with pytest.raises(ssp.InputError, match=message):
        read(tmp_path, A3M)


@pytest.mark.parametrize("space", ["\f", "\x1e", "\u2003"])
def test_a_line_of_unusual_white_space_is_blank(tmp_path, space):
    assert read(tmp_path, STOCKHOLM.replace("\n\n", f"\n{space}\n")) == read(tmp_path, STOCKHOLM)


def test_a_query_id_with_control_characters_is_refused(tmp_path):
    with pytest.raises(ssp.InputError, match="all of them visible"):
        read(tmp_path, A3M.replace(">q", ">q\x1b[2J"))


@pytest.mark.parametrize("one", [STOCKHOLM, CLUSTAL, A3M + "\0", "#6\t1\n" + A3M])
def test_a_file_may_hold_several_alignments(tmp_path, one):
    (tmp_path / "in").write_text(one + one.replace("MK", "MW"))
    first, second = read_alignments(tmp_path / "in")
    assert (first.rows, second.query, len(second.rows)) == (ROWS, ("q", "MWELAE"), 3)


def test_colabfolds_queries_are_told_apart_without_a_nul(tmp_path):
    (tmp_path / "my job.a3m").write_text(
        ">101\nMKE\n>hit\nMRE\n>102\nGSKI\n>101\nMKE\n>more\nMKD\n".replace("I", "I\n>x\nGTKI")
    )
    found = [(each.query.id, len(each.rows)) for each in read_alignments(tmp_path / "my job.a3m")]
    assert found == [("my_job_101", 4), ("my_job_102", 2)]


def test_a_compressed_file_names_its_query_without_the_suffixes(tmp_path):
    assert read(tmp_path, gzip.compress(b">101\nMKE\n"), "run.2.a3m.gz").query.id == "run.2"


def test_a_consensus_alone_is_the_query(tmp_path):
    assert read(tmp_path, ">my_consensus\nMKE\n").query == ("my_consensus", "MKE")


@pytest.mark.filterwarnings("error")
def test_a_search_that_left_its_query_out_is_pointed_out(tmp_path):
    read(tmp_path, STOCKHOLM.replace("#=GS", "#=GF ID q-i3\n#=GS"))
    with pytest.warns(ssp.InputWarning, match="named 'mine', but its first row is 'q'"):
        read(tmp_path, STOCKHOLM.replace("#=GS", "#=GF ID mine\n#=GS"))


def test_a_stockholm_row_of_the_wrong_width_can_be_skipped(tmp_path):
    with pytest.warns(ssp.InputWarning, match="record 'a'"):
        assert read(tmp_path, STOCKHOLM.replace("I-E", "I-"), skip_invalid=True).rows == [ROWS[0], ROWS[2]]


def test_a_deep_alignment_takes_little_more_memory_than_its_file(tmp_path):
    text = "".join(f">hit{n}\n{'MKEL-AEKLV' * 100}\n" for n in range(4000))
    (tmp_path / "in").write_text(text)
    tracemalloc.start()
    ssp.read_alignment(tmp_path / "in")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.6 * len(text)
