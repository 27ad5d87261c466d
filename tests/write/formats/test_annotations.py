import io
import subprocess
from urllib.parse import unquote

import pytest
from Bio import Align, AlignIO, SeqIO
from hypothesis import given

import ssp
from ssp.core.known_targets import DISORDER, MEMBRANE
from ssp.core.targets import SS3, SS8
from tests.made_up import AWKWARD_IDS, OWN_LABELS, made_up, needs, predictions, with_states, written
from tests.write.made_up_tracks import EVERYTHING, spelled, with_tracks


@given(predictions())
def test_a_fasta_parser_reads_one_state_per_residue(prediction):
    record = SeqIO.read(io.StringIO(written(prediction, "fasta")), "fasta")
    assert (record.id, record.seq) == (prediction.id, prediction.ss3)


@given(predictions())
def test_gff3_features_spell_the_prediction(prediction):
    features = [line.split("\t") for line in written(prediction, "gff3").splitlines() if line[0] != "#"]
    states = ["?"] * len(prediction)
    for seqid, _, term, start, end, *_ in features:
        assert unquote(seqid) == prediction.id
        for position in range(int(start), int(end) + 1):
            states[position - 1] = {"peptide_helix": "H", "beta_strand": "E", "peptide_coil": "C"}[term]
    assert "".join(states) == prediction.ss3


@needs("gt")
@pytest.mark.parametrize("targets", [[OWN_LABELS], [*EVERYTHING, OWN_LABELS]])
def test_genometools_accepts_gff3_with_awkward_and_repeated_ids(tmp_path, targets):
    ids = [*AWKWARD_IDS, "twice", "twice", "twice.2"]
    with pytest.warns(ssp.InputWarning, match="twice became twice.2"):
        ssp.write_predictions(
            [with_tracks(targets, id, 20 + n, seed=n) for n, id in enumerate(ids)], tmp_path / "p.gff3"
        )
    check = subprocess.run(
        ["gt", "gff3validator", "-typecheck", "so", tmp_path / "p.gff3"], capture_output=True, text=True
    )
    assert (check.returncode, check.stderr) == (0, "")


def test_jalview_layout():
    first, comment, *rows = written(with_states("CHHHHHHHCCEEEECC"), "jalview").splitlines()
    assert (first, comment[0]) == ("JALVIEW_ANNOTATION", "#")
    assert [row.split("\t") for row in rows] == [
        ["SEQUENCE_REF", "demo", "1"],
        ["NO_GRAPH", "ssp", "predicted structure", "|H|H|H|H|H|H|H|||E|E|E|E||"],
        ["BAR_GRAPH", "ssp confidence", "from 0 to 9", "|".join("7" * 16)],
    ]


def test_biopython_reads_a_stockholm_block_for_each_protein():
    originals = [made_up(id, 10 + n, SS8, n) for n, id in enumerate([*AWKWARD_IDS, "//"])]
    text = written(originals, "stockholm")
    rows = [row for (row,) in AlignIO.parse(io.StringIO(text), "stockholm")]
    assert [(row.id.lstrip("_"), row.seq, row.letter_annotations["secondary_structure"]) for row in rows] == [
        (p.id, p.sequence, p.ss3) for p in originals
    ]
    blocks = Align.parse(io.StringIO(text), "stockholm")
    assert [block.sequences[0].letter_annotations["secondary structure"] for block in blocks] == [
        p.ss3 for p in originals
    ]


def test_gff3_marks_disordered_regions_membrane_segments_and_the_signal_peptide():
    p = spelled({SS3: "CCCCCCCCCC", DISORDER: "1100000011", MEMBRANE: "SSooHHiiBB"})
    assert [line.split("\t")[2:5] for line in written(p, "gff3").splitlines() if line[0] != "#"] == [
        ["peptide_coil", "1", "10"],
        ["intrinsically_unstructured_polypeptide_region", "1", "2"],
        ["intrinsically_unstructured_polypeptide_region", "9", "10"],
        ["signal_peptide", "1", "2"],
        ["transmembrane_helix", "5", "6"],
        ["transmembrane_polypeptide_region", "9", "10"],
    ]


@pytest.mark.parametrize(
    ("id", "name", "start"),
    [
        ("MYG_PHYMC/27-86", "MYG_PHYMC", "27"),
        ("a/b/1-40", "a/b", "1"),
        ("a/86-27", "a/86-27", "1"),
        ("a/0-39", "a/0-39", "1"),
        ("a/27-86b", "a/27-86b", "1"),
    ],
)
def test_jalview_gets_the_name_and_the_start_that_it_reads_from_a_ranged_id(id, name, start):
    assert f"\nSEQUENCE_REF\t{name}\t{start}\n" in written(made_up(id), "jalview")


def test_biopython_reads_stockholm_with_further_tracks():
    p = with_tracks(EVERYTHING)
    (row,) = AlignIO.read(io.StringIO(written(p, "stockholm")), "stockholm")
    assert (row.letter_annotations["secondary_structure"], row.letter_annotations["GR:membrane"]) == (p.ss3, p.membrane)
