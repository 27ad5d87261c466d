import io
import os
import tempfile
import tracemalloc
import warnings
from pathlib import Path
from unittest import mock

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.alphabet import RESIDUE_LETTERS
from ssp.core.records import MAX_LENGTH
from ssp.read import fasta_records
from ssp.read.sequences import files
from ssp.read.sequences.files import checked_proteins

TRP_CAGE = "NLYIQWLKDGGPSSGRPPPS"
STATES = "CHHHHHHHCCHHHCCCCCCC"


def read(text, **options):
    """The records of a file with this text, and the warnings."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        Path(folder, "in.fa").write_bytes(text.encode())
        return list(ssp.read_fasta(Path(folder, "in.fa"), **options)), [str(each.message) for each in caught]


records = st.lists(
    st.tuples(st.text("abc|_>;.é", min_size=1), st.text(RESIDUE_LETTERS, max_size=150).map("MKW".__add__)),
    min_size=1,
    max_size=6,
)


@given(records, st.integers(1, 200))
def test_reads_what_biopython_writes_wherever_the_blocks_end(records, block):
    text = io.StringIO()
    SeqIO.write([SeqRecord(Seq(letters), name, description="x y") for name, letters in records], text, "fasta")
    text.seek(0)
    with mock.patch.object(fasta_records, "_BLOCK_CHARACTERS", block):
        proteins, _ = read(text.getvalue())
    assert proteins == [(each.id, str(each.seq)) for each in SeqIO.parse(text, "fasta")]
    assert {protein.description for protein in proteins} == {"x y"}


@given(
    st.lists(st.sampled_from(["MKV", "", " ;x", " >a\nMK", "W" * 90, ">" + "b" * 90]), max_size=12),
    st.integers(1, 50),
)
def test_line_numbers_survive_skipped_and_oversized_records(lines, block):
    before = "\n".join([">first\nMK\n>next", *lines, "  >bad", "MK\n"])
    with mock.patch.multiple(fasta_records, _BLOCK_CHARACTERS=block, MAX_RECORD_CHARACTERS=60):
        proteins, messages = read(before + "M?\n>last\nW", skip_invalid=True)
    assert proteins[-1] == ("last", "W")
    assert any(f"line {len(before.splitlines()) + 1}, record 'bad'" in message for message in messages)


def test_skip_invalid_lists_every_bad_record():
    proteins, messages = read(">a\nM?\n>b\nMK\n>c\n>d\nM*K\n", skip_invalid=True)
    assert proteins == [("b", "MK")]
    assert [message.split("'")[1] for message in messages] == ["a", "c", "d"]


def test_several_files_fail_only_if_no_record_is_valid(tmp_path):
    bad, good = tmp_path / "bad.fa", tmp_path / "good.fa"
    bad.write_text(">a\nM?\n")
    good.write_text(">b\nMK\n")
    with pytest.warns(ssp.InputWarning):
        assert list(ssp.read_fasta(bad, good, skip_invalid=True)) == [("b", "MK")]
    with pytest.raises(ssp.InputError, match=r"no record is valid.*'\?'"):
        checked_proteins([bad], skip_invalid=True)


def test_the_limit_is_on_residues():
    assert len(read(">a\n" + "MKVLAAGIVW \n" * (MAX_LENGTH // 10))[0][0].sequence) == MAX_LENGTH
    with pytest.raises(ssp.InputError, match=r"record 'a'.*1,000,000"):
        read(">a\n" + "M" * (MAX_LENGTH + 1))


@pytest.mark.parametrize(("start", "filler"), [(">huge\n", "MKVW"), (">huge\n", "MKV" * 20 + "\n"), (">huge ", "text")])
def test_an_oversized_record_is_never_held_whole(tmp_path, monkeypatch, start, filler):
    read(">warm\nMK\n")
    monkeypatch.setattr(fasta_records, "MAX_RECORD_CHARACTERS", 200_000)
    (tmp_path / "in.fa").write_text(start + filler * (8_000_000 // len(filler)) + "\n>after\nMK\n")
    tracemalloc.start()
    with pytest.warns(ssp.InputWarning, match="'huge'.*limit"):
        proteins = list(ssp.read_fasta(tmp_path / "in.fa", skip_invalid=True))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert proteins == [("after", "MK")]
    assert peak < 5_000_000


def test_repeated_warnings_are_capped():
    proteins, messages = read(">a\nM-K\n" * 1000)
    assert len(proteins) == 1000
    assert len(messages) == 12
    assert messages[-1] == "989 more records repeat an earlier id"


@pytest.mark.parametrize(
    "extra", ["", " \n\n", "CHHHHHHHTTGGGGTCCCCC\n", "98765432109876543210\n", "0.910 0.250 ... 0.160\n" * 3]
)
def test_predicted_states_are_not_read_as_residues(extra):
    proteins, messages = read(f">a\n{TRP_CAGE}\n{STATES}\n{extra}>b\nMKE\nHHH\n")
    assert proteins == [("a", TRP_CAGE), ("b", "MKE")]
    assert len(messages) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f">tagged\n{TRP_CAGE}\nHHHHHH\n", [("tagged", TRP_CAGE + "HHHHHH")]),
        (f">ss_pred\n{STATES}\n>ss_conf\n{'9' * 20}\n>a\n{TRP_CAGE}\n", [("a", TRP_CAGE)]),
        (f" 1 {TRP_CAGE}\n21 MK\n", [("sequence", TRP_CAGE + "MK")]),
        (">\nMK\n", [("sequence", "MK")]),
        (">a\nMK**--\n", [("a", "MK")]),
        (">a\n" + "A" * 50, [("a", "A" * 50)]),
        (">a\n" + "C" * 50, [("a", "C" * 50)]),
    ],
)
def test_accepted(text, expected):
    assert read(text)[0] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f">a\n{STATES}\n", "secondary structure"),
        (">a\nMKTAYI\nHHHHHH\n", "line 3.*residues or predicted states"),
        ("SIINFEKLM\nGILGFVFTL\nNLVPMVATV\n", "one sequence or one each"),
        (f"{TRP_CAGE * 3}\n{TRP_CAGE * 4}\n", "one sequence or one each"),
        ("1 SIINFEKLM\n2 GILGFVFTL\n3 NLVPMVATV\n", "one sequence or one each"),
        ("a,MK\n", "like a table"),
        (">P1;CRAB\nMDITIHNPL*\n", "PIR record has a line of description"),
        ('">a, first"\nMK\n>b\nMK\n', "line 1.*before the header"),
        ("\x1b[32m>a\x1b[0m\nMK\n>b\nMK\n", "line 1.*before the header"),
        (">a\x1b[2J\nMK\n", r"'a\\x1b\[2J'"),
        (f">{'a' * 20_000}\nMK\n", r"a\.\.\.': an id is at most"),
    ],
)
def test_refused(text, message):
    with pytest.raises(ssp.InputError, match=message):
        read(text)


@pytest.mark.filterwarnings("error")
def test_checking_ahead_counts_quietly_and_leaves_pipes_alone(tmp_path):
    (tmp_path / "in.fa").write_text(">a\nM-K\n>a\nMKV\n")
    os.mkfifo(tmp_path / "pipe")
    assert checked_proteins([tmp_path / "in.fa"] * 2)[1] == 10
    assert checked_proteins([tmp_path / "pipe", "-", tmp_path / "in.fa"])[1] is None
    with pytest.raises(ssp.InputError, match=r"missing\.fa"):
        checked_proteins(["-", tmp_path / "missing.fa"])


@pytest.mark.parametrize(("room", "readings"), [(10_000, 1), (10, 2)])
def test_only_an_input_too_large_to_keep_is_read_twice(tmp_path, monkeypatch, room, readings):
    (tmp_path / "in.fa").write_text(">a\nMK\n>b\nMR\n>c\nMW\n")
    monkeypatch.setattr(files, "_KEPT_BYTES", room)
    with mock.patch.object(files, "open_text", wraps=files.open_text) as opened:
        proteins, _ = checked_proteins([tmp_path / "in.fa"])
        assert list(proteins) == [("a", "MK"), ("b", "MR"), ("c", "MW")]
    assert opened.call_count == readings
