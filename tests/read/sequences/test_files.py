import bz2
import gzip
import io
import lzma
import os
import tempfile
import threading
from pathlib import Path

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.read.sequences.files import read_proteins

REPORTS = Path(__file__).parents[2] / "cases" / "reports"
GB1 = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"
PROTEINS = [("P00001", GB1 * 2, "first one"), ("P00002", "NLYIQWLKDGGPSSGRPPPS", "second")]


def written(format, proteins=PROTEINS, kind="protein"):
    if format in ("\t", ",", ";"):
        return "".join(format.join(row) + "\n" for row in [("Entry", "Sequence", "Description"), *proteins])
    if format == "swiss":  # which Biopython cannot write
        return "".join(
            f"ID   DEMO_HUMAN   Unreviewed;   {len(letters)} AA.\nAC   {name};\nDE   SubName: Full={words};\n"
            f"SQ   SEQUENCE   {len(letters)} AA;  1 MW;  0 CRC64;\n     {letters}\n//\n"
            for name, letters, words in proteins
        )
    records = [SeqRecord(Seq(s), name, name, words, annotations={"molecule_type": kind}) for name, s, words in proteins]
    if format == "pir":
        return "".join(f">P1;{name}\n{words}\n{letters}*\nC;Species: none\n" for name, letters, words in proteins)
    SeqIO.write(records, text := io.StringIO(), format)
    return text.getvalue()


def read(content, **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(content.encode() if isinstance(content, str) else content)
        return [(*each, each.description) for each in read_proteins(Path(folder, "in"), **options)]


FORMATS = ["fasta", "genbank", "embl", "swiss", "pir", "\t", ",", ";"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", FORMATS)
@given(
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.upper, str.lower]),
    start=st.sampled_from(["", "\ufeff", "\n"]),
    compress=st.sampled_from([bytes, gzip.compress, bz2.compress, lambda data: lzma.compress(data, preset=0)]),
)
def test_no_format_line_end_case_or_compression_changes_the_result(format, line_end, case, start, compress):
    text = start + written(format, [(name, case(letters), words) for name, letters, words in PROTEINS])
    assert read(compress(text.replace("\n", line_end).encode())) == PROTEINS


@pytest.mark.filterwarnings("ignore::ssp.InputWarning")
@pytest.mark.parametrize("format", FORMATS)
def test_a_pipe_longer_than_the_preview_is_read_whole(tmp_path, format):
    proteins = [(name, GB1 * 400, words) for name, _, words in PROTEINS * 2]
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[written(format, proteins)], daemon=True).start()
    assert list(read_proteins(pipe)) == [each[:2] for each in proteins]


@pytest.mark.parametrize("format", FORMATS)
def test_a_wrong_character_is_placed_and_can_be_skipped(format):
    text = written(format).replace("PSSG", "PS?G").replace("pssg", "ps?g")
    line = text.count("\n", 0, text.index("?")) + 1
    with pytest.warns(ssp.InputWarning, match=rf"line {line}, record 'P00002': '\?'"):
        assert read(text, skip_invalid=True) == PROTEINS[:1]


def test_each_protein_chain_of_a_structure():
    assert [protein.sequence for protein in read_proteins(REPORTS / "fused-chains-a.pdb")] == [
        "MSEELKKAHELLDRAAKEGSTG",
        "GPDEIARQLEHMCKELLNG",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sequence\nSIINFEKL\nGILGFVFTL\n", [("line2", "SIINFEKL"), ("line3", "GILGFVFTL")]),
        ("peptide,sequence\na,SIINFEKL\n", [("a", "SIINFEKL")]),
        ('"design_id","dna_seq","aa_seq"\n"a","ATGAAA","MK"\n', [("a", "MK")]),
        ("PEPTIDE\n", [("sequence", "PEPTIDE")]),
        ("Peptide sequences\n>a\nMK\n", [("a", "MK")]),
        (">a\nMK.EL\n>b\nM...L\n", [("a", "MKEL"), ("b", "ML")]),
        (">a\nMK.E\n>b\nMRvE\n", [("a", "MKE"), ("b", "MRVE")]),
        (">a\nH-KE\n>b\nHR-E\n", [("a", "HKE"), ("b", "HRE")]),
    ],
)
@pytest.mark.filterwarnings("ignore::ssp.InputWarning")
def test_accepted(text, expected):
    assert [each[:2] for each in read(text)] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (written("genbank").removesuffix("//\n"), "record 'P00002': no // ends it"),
        (written("swiss").replace("//\n", "", 1), "line 1, .*no // ends it"),
        (written("swiss").replace("PPPS", ""), "16 residues, but its first line says 20"),
        (written("genbank") + ">a\nMK\n", "'>a' is in no record"),
        (written("genbank", [("a", "ATGAAA", "")], "DNA"), "GenBank record is of nucleotides"),
        (written("embl", [("a", "ATGAAA", "")], "DNA"), "EMBL record is of nucleotides"),
        (">DL;a\ngene\nATGAAA*\n", "PIR type is DL"),
        ("id,heavy_sequence,light_sequence\na,MK,MR\n", "both hold sequences"),
        ("id,sequence\na,\n", "line 2, record 'a': it has no sequence"),
        ((REPORTS / "residue-table-a.csv").read_text(), "a row for each residue"),
        ((REPORTS / "clustal-a.aln").read_text(), "this is Clustal; pass --msa"),
        ((REPORTS / "published-json.json").read_text(), "this is JSON"),
        (written("stockholm", PROTEINS[:1]), "this is Stockholm"),
        (written("phylip", PROTEINS[:1]), "this is PHYLIP"),
        (written("nexus", PROTEINS[:1]), "this is NEXUS"),
        ('<?xml version="1.0"?>\n<uniprot>\n', "this is XML"),
        ("<!DOCTYPE html>\n<pre>\n>a\nMK\n", "this is HTML"),
        ("BLASTP 2.12.0+\n\n>hit\nMK\n", "this is a BLAST report"),
        (">a\nMK..E\n>b\nGSKIK\n", r"line 2, record 'a': '\.'"),
        ("GIGKFLKEAK AEAAAKEAAAKA\n", "spaces could part"),
    ],
    ids=lambda text: text[:30],
)
def test_refused(text, message):
    with pytest.raises(ssp.InputError, match=message):
        read(text)


def test_a_description_is_one_visible_line():
    assert read(">a b\tc\x1b[2J\nMK\n") == [("a", "MK", "b c [2J")]


def test_a_record_copied_from_a_web_page():
    assert read(written("genbank").replace(" ", "\xa0")) == PROTEINS
