import gemmi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ssp
from ssp.read.structures.proteins import read_structure
from tests.structures.samples import LAC, LAC_SEQRES, atoms_of, number_of, records, sample, text_of


def shown(lines):
    chains = read_structure("".join(lines), "x").values()
    return [(chain.sequence, [residue and residue.atoms for residue in chain.residues]) for chain in chains]


@pytest.mark.parametrize("name", ["1A8O.pdb", "1LCD.pdb", "2BEG.pdb", "1CIH.pdb", "1A8O.cif", "4ZHL.cif", "4CUP.cif"])
@settings(max_examples=12)
@given(data=st.data())
def test_an_entry_that_stops_among_its_residues_is_refused(name, data):
    lines = text_of(name).split("ENDMDL")[0].splitlines(True)
    atoms = [i for i, line in enumerate(lines) if line.startswith("ATOM")]
    with pytest.raises(ssp.InputError, match=r"cut short|no protein chain"):
        shown(lines[: data.draw(st.integers(atoms[0] + 1, atoms[-1]))])


@pytest.mark.parametrize(
    "lines",
    [
        [LAC_SEQRES, *(line for line in LAC if number_of(line) < 40)],
        [records(text_of("2BEG.pdb"), "SEQRES"), *(line for line in atoms_of("2BEG.pdb") if line[21] == "A"), "TER\n"],
        ["MODEL        1\n", *LAC, "TER\n"],
        LAC[: next(i for i, line in enumerate(LAC) if number_of(line) == 40) + 2],
        LAC[: next(i for i, line in enumerate(LAC) if number_of(line) == 35) + 6],
    ],
    ids=["SEQRES goes on", "chains are missing", "no ENDMDL", "in a backbone", "in a side chain"],
)
def test_other_signs_and_how_to_overrule_them(lines):
    with pytest.raises(ssp.InputError, match=r"x: cut short.*add a last line END"):
        shown(lines)
    assert shown([*lines, "END\n"])


@pytest.mark.parametrize("name", ["2BEG.pdb", "3JQH.cif"])
def test_mmcif_that_ends_with_its_last_atom_is_whole(name):
    structure = gemmi.read_structure(str(sample(name)))
    structure.remove_ligands_and_waters()
    structure.setup_entities()
    text = structure.make_mmcif_document().as_string()
    assert "#" not in text.splitlines()[-1]
    assert shown(text) == shown(text_of(name))
