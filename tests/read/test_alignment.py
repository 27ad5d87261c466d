import gzip
import tempfile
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
from ssp.read.alignment import as_alignment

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
    ],
)
def test_every_spelling_gives_the_same_alignment(tmp_path, text):
    assert read(tmp_path, text).rows == ROWS


aligned_texts = st.integers(1, 30).flatmap(
    lambda width: st.lists(st.text("MKEL--", min_size=width, max_size=width), min_size=1, max_size=6)
)


@given(aligned_texts.filter(lambda texts: texts[0].strip("-")), st.sampled_from(["fasta", "stockholm"]))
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
        ("CLUSTAL W\n\nq MKE\na MKE\n", "ssp reads A3M, aligned FASTA and Stockholm"),
        (">ss_pred\nHHH\n", "has no sequences"),
        (">q\nMKELAE\n>a\nMKEL\n", "line 3, record 'a': it has 4 columns and the query has 6"),
        (A3M + ">c\nMKvvE\n", "line 7, record 'c': it has 3 columns"),
        (">q\nMKELAE\n>a\nMKéLAE\n", "record 'a': 'é' is neither"),
        (">q\nMK*LAE\n", r"'\*' is neither"),
        (">q\n---\n>a\nMKE\n", "record 'q': it has no sequence"),
        (">q\n" + "ACGT" * 10, "nucleotide"),
        ("#3,3\t1,1\n" + A3M, "several chains"),
        (STOCKHOLM.removesuffix("//\n"), "cut short"),
        (STOCKHOLM * 2, "line 14: give each alignment a file of its own"),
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
    [("MAX_LINE_CHARACTERS", "longer than the limit of 8 characters"), ("MAX_FILE_CHARACTERS", "at most 8 characters")],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(alignment_records, limit, 8)
    with pytest.raises(ssp.InputError, match=message):
        read(tmp_path, A3M)


@pytest.mark.parametrize("space", ["\f", "\x1e", "\u2003"])
def test_a_line_of_unusual_white_space_is_blank(tmp_path, space):
    assert read(tmp_path, STOCKHOLM.replace("\n\n", f"\n{space}\n")) == read(tmp_path, STOCKHOLM)


def test_a_query_id_with_control_characters_is_refused(tmp_path):
    with pytest.raises(ssp.InputError, match="all of them visible"):
        read(tmp_path, A3M.replace(">q", ">q\x1b[2J"))
