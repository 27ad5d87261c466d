import io
import subprocess
import sys

import pytest
from Bio.PDB.MMCIF2Dict import MMCIF2Dict

import ssp
from ssp.read.structures.detection import is_structure
from ssp.read.structures.proteins import read_structure
from ssp.structures.labelling import observed_labels
from ssp.structures.mkdssp import assign_states
from tests.structures.samples import LAC, ROOT, STRUCTURES, atoms_of, moved, needs_mkdssp, put, sample, text_of


@pytest.mark.parametrize("name", sorted(path.stem for path in STRUCTURES.iterdir()))
def test_entries_are_known_by_their_first_lines(name):
    assert is_structure(text_of(name)[:4000])


@pytest.mark.parametrize(
    "text",
    ["ATOM\nMODEL\nHEADER\n", ">data_1\nMKV\n", "data_set\tsequence\na\tMKV\n", "TITLE     a paper\nREMARK    none\n"],
)
def test_other_text_is_not(text):
    assert not is_structure(text)


def test_detection_does_not_import_the_parser():
    code = "import sys, ssp.read.structures.detection; sys.exit('gemmi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_each_position_has_the_authors_number():
    text = text_of("4ZHL.cif")
    entry = MMCIF2Dict(io.StringIO(text))
    scheme = (entry[f"_pdbx_poly_seq_scheme.{item}"] for item in ("pdb_strand_id", "pdb_seq_num", "pdb_ins_code"))
    assert [
        (chain.name, str(residue.number), residue.insertion_code.replace(" ", "."))
        for chain in read_structure(text, "x").values()
        for residue in chain.residues
    ] == list(zip(*scheme, strict=True))


@needs_mkdssp
@pytest.mark.parametrize("name", ["2BEG.pdb", "4ZHL.cif"])
def test_ids_sequences_and_states_are_those_of_a_dataset(name):
    dataset = ssp.build_dataset(sample(name))
    proteins = ssp.read_proteins(sample(name))
    assert [(protein.id, protein.sequence) for protein in proteins] == [(chain.id, chain.sequence) for chain in dataset]
    chains = list(read_structure(text_of(name), name).values())
    assign_states(chains)
    assert [observed_labels(chain)[0] for chain in chains] == [chain.observed[0] for chain in dataset]


def test_a_chain_of_unknown_residues_is_left_out_by_name():
    unknown = [put(moved(line, 60), 17, "UNK B") for line in LAC]
    with pytest.warns(ssp.InputWarning, match="x.pdb: chain 'B': its sequence is unknown"):
        assert list(read_structure("".join(LAC + unknown), "x.pdb")) == ["x_A"]
    with pytest.raises(ssp.InputError, match="its sequence is unknown"):
        read_structure("".join(unknown), "x.pdb")


def test_nucleic_acid_alone_is_refused():
    with pytest.raises(ssp.InputError, match=r"dna\.pdb: it has no protein chain"):
        read_structure("".join(atoms_of("1LCD.pdb")[:200]), "dna.pdb")
