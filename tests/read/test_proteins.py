import io
from pathlib import Path

import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

import ssp
from ssp.core.records import Protein
from ssp.core.targets import SS3
from ssp.read.alignment import as_alignment
from ssp.read.proteins import as_protein, as_proteins, as_proteins_or_file
from tests.made_up import chain_of

LONG = "MKTAYIAKQRQISFVK"


@pytest.mark.parametrize(
    ("item", "identifier"),
    [
        (" 1 mk\r\nv*\n", "sequence"),
        (Seq("MKV"), "sequence"),
        (MutableSeq("mkv"), "sequence"),
        (SeqRecord(Seq("MKV")), "sequence"),
        (SeqRecord(Seq("MKV*"), id="a"), "a"),
        (Protein("a", "mkv"), "a"),
        (("a", "MKV"), "a"),
        (("a", Seq("MKV")), "a"),
        (chain_of("a", "MKV", "CCC", SS3, "111"), "a"),
    ],
)
def test_as_protein(item, identifier):
    assert as_protein(item) == Protein(identifier, "MKV")


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("", "no sequence"),
        (Seq(None, length=5), "no sequence"),
        (SeqRecord(Seq("MK?"), id="a"), r"'a'.*'\?'"),
        ("ACGT" * 10, "nucleotide"),
        ("proteins.fasta", "file name"),
        (float("nan"), "not float"),
        (SeqRecord(Seq("TGTG"), "1abc_B", description="1abc_B mol:na length:4"), "header says"),
        (b"MKV", "not bytes"),
    ],
)
def test_as_protein_refuses(item, message):
    with pytest.raises(ssp.InputError, match=message):
        as_protein(item)


def test_a_description_comes_through_without_its_id():
    record = SeqIO.read(io.StringIO(">a first  one\nmkv\n"), "fasta")
    assert as_protein(record).description == "first one"
    assert as_protein(Protein("a", "mkv", "first")).description == "first"
    assert as_protein(SeqRecord(Seq("MKV"), "a")).description == ""


@pytest.mark.parametrize(
    "items", [{"a": LONG, "b": Seq("MK")}, {"a": SeqRecord(Seq(LONG)), "b": "MK"}, (("a", LONG), ("b", "MK"))]
)
def test_ids_come_from_a_mapping_or_from_pairs(items):
    assert list(as_proteins(items)) == [("a", LONG), ("b", "MK")]


@pytest.mark.parametrize("container", [list, tuple, iter, pd.Series])
def test_two_sequences_are_not_taken_for_a_pair(container):
    assert [protein.sequence for protein in as_proteins(container([LONG, "MK"]))] == [LONG, "MK"]


@pytest.mark.parametrize("door", [as_proteins, as_alignment])
@pytest.mark.parametrize(
    ("items", "advice"),
    [
        (LONG, "ssp.read_"),
        (Path("in.fa"), "ssp.read_"),
        (io.StringIO(LONG), "ssp.read_"),
        (Seq(LONG), "in a list"),
        (SeqRecord(Seq(LONG), "a"), "in a list"),
        (("KRAS", LONG), "in a list"),
        (Protein(LONG, LONG), "in a list"),
        ({"id": "a", "sequence": LONG}, "in a list"),
        (None, "in a list"),
        (pd.DataFrame({"id": ["a"], "sequence": [LONG]}), "zip"),
    ],
)
def test_what_would_iterate_as_something_else_is_refused_at_once(door, items, advice):
    with pytest.raises(TypeError, match=advice):
        door(items)


def test_a_path_is_read_where_that_is_asked_for(tmp_path):
    (path := tmp_path / "in.fa").write_text(">a\nMK\n")
    for source in (path, str(path), {"a": "MK"}):
        assert list(as_proteins_or_file(source)) == [("a", "MK")]
