"""Labels against bare mkdssp, and each way in which structure files mislead it or their readers."""

import gzip
import io
import random
from functools import cache

import gemmi
import pytest
from Bio.PDB import MMCIFIO, PDBParser
from Bio.PDB.MMCIF2Dict import MMCIF2Dict
from hypothesis import given, settings
from hypothesis import strategies as st

import ssp
from ssp.core.alphabet import RESIDUE_LETTERS
from ssp.structures.labelling import label_file
from tests.structures.samples import (
    HEADER,
    LAC,
    LAC_SEQRES,
    LAC_SEQUENCE,
    atoms_of,
    content,
    mkdssp_states,
    moved,
    needs_mkdssp,
    number_of,
    put,
    records,
    run_mkdssp,
    sample,
    scored,
    text_of,
)

pytestmark = [needs_mkdssp, pytest.mark.filterwarnings("error::ssp.InputWarning")]


@cache
def chains_of(name):
    return ssp.build_dataset(sample(name))


def lac():
    return content(chains_of("1LCD.pdb")[0])


def states_by_chain(chains):
    return {chain.id[-1]: scored(chain.labels, chain.mask) for chain in chains}


@pytest.mark.parametrize("name", ["1A7G.cif", "1A8O.cif", "1AS5.cif", "2BEG.pdb", "4CUP.cif", "4ZHL.cif"])
def test_states_are_those_of_mkdssp_on_the_whole_file(name, tmp_path):
    assert states_by_chain(chains_of(name)) == mkdssp_states(text_of(name), tmp_path)


@pytest.mark.parametrize("name", ["1A7G.cif", "1A8O.cif", "1LCD.cif", "3JQH.cif", "4CUP.cif", "4ZHL.cif"])
def test_sequences_and_masks_are_those_that_the_entry_states(name):
    """Covers author chain ids, insertion codes, jumps in numbering, mixed positions and DNA."""
    entry = MMCIF2Dict(io.StringIO(text_of(name)))
    polymers = zip(
        *(entry[f"_entity_poly.{item}"] for item in ("pdbx_strand_id", "pdbx_seq_one_letter_code_can", "type")),
        strict=True,
    )
    sequences = {chain: "".join(code.split()) for chain, code, kind in polymers if "peptide" in kind}
    seen = set(zip(entry["_atom_site.auth_asym_id"], entry["_atom_site.label_seq_id"], strict=True))
    expected = {
        f"{name[:4]}_{chain}": (
            sequence,
            "".join(str(int((chain, str(i + 1)) in seen)) for i in range(len(sequence))),
        )
        for chain, sequence in sequences.items()
    }
    assert {chain.id: (chain.sequence, chain.mask) for chain in chains_of(name)} == expected


@pytest.mark.parametrize("entry", ["1A8O", "1LCD"])
def test_pdb_and_mmcif_forms_agree(entry):
    assert chains_of(f"{entry}.pdb") == chains_of(f"{entry}.cif")


@pytest.mark.parametrize("name", ["3JQH.cif", "4CUP.cif", "4ZHL.cif"])
def test_mmcif_converted_to_pdb_agrees(name, label):
    converted = label(gemmi.read_structure(str(sample(name))).make_pdb_string())
    assert list(map(content, converted)) == list(map(content, chains_of(name)))


def test_polyproline_is_coil(tmp_path):
    rows = run_mkdssp(text_of("4CUP.cif"), tmp_path).split("  #  RESIDUE")[1].splitlines()[1:]
    (chain,) = chains_of("4CUP.cif")
    states = zip(rows, scored(chain.ss8, chain.mask), scored(chain.ss3, chain.mask), strict=True)
    assert [(ss8, ss3) for row, ss8, ss3 in states if row[16] == "P"] == [("C", "C")] * 4


def test_unresolved_residues_are_masked_and_sheets_span_chains():
    for chain in chains_of("2BEG.pdb"):
        assert chain.sequence == "DAEFRHDSGYEVHHQKLVFFAEDVGSNKGAIIGLMVGGVVIA"
        assert chain.mask == "0" * 16 + "1" * 26
        assert chain.labels.count("E") > 15


@pytest.mark.parametrize("seqres", [LAC_SEQRES, ""])
def test_a_residue_without_its_oxygen_is_masked_in_place(seqres, label, tmp_path):
    atoms = [line for line in LAC if not (number_of(line) == 20 and line[12:16] == " O  ")]
    (chain,) = label([seqres, *atoms])
    assert (chain.sequence, chain.mask) == (LAC_SEQUENCE, "1" * 19 + "0" + "1" * 31)
    assert states_by_chain([chain]) == mkdssp_states(HEADER + "".join(atoms), tmp_path)


@pytest.mark.parametrize("ter", ["", "TER\n"])
def test_a_gap_without_seqres_is_not_spliced(ter, label):
    before, after = [x for x in LAC if number_of(x) < 26], [x for x in LAC if number_of(x) > 30]
    (chain,) = label([*before, ter, *after])
    assert chain.sequence == LAC_SEQUENCE[:25] + "XXXXX" + LAC_SEQUENCE[30:]
    assert chain.mask == "1" * 25 + "00000" + "1" * 21


def test_a_jump_in_numbering_without_a_break_is_no_gap(label):
    (chain,) = label(put(line, 22, f"{number_of(line) + 100 * (number_of(line) > 25) - 9:4}") for line in LAC)
    assert content(chain) == lac()


def test_selenomethionine_is_methionine_without_seqres_too(label):
    (chain,) = label(records(text_of("1A8O.pdb"), "ATOM", "HETATM"))
    assert content(chain) == content(chains_of("1A8O.pdb")[0])
    assert (chain.sequence.count("M"), chain.mask) == (4, "1" * 70)


def test_hydroxyproline_is_proline_and_bridged_cysteines_are_cysteine():
    assert chains_of("1AS5.cif")[0].sequence == "HPPCCLYGKCRRYPGCSSASCCQRX"


def test_a_mixed_position_does_not_break_its_helix():
    (chain,) = chains_of("3JQH.cif")
    assert scored(chain.labels, chain.mask) == "CC" + "H" * 18 + "TTC"


@pytest.mark.parametrize(("first", "last"), [(0.8, 0.2), (0.2, 0.8)])
def test_the_conformer_with_the_highest_occupancy_is_used(first, last, label):
    atoms = []
    for line in LAC:
        if number_of(line) != 36:
            atoms.append(line)
            continue
        for altloc, occupancy in zip("AB", (first, last), strict=True):
            conformer = put(put(line, 16, altloc), 54, f"{occupancy:6.2f}")
            atoms.append(conformer if occupancy > 0.5 else moved(conformer, 9))
    assert content(label(atoms)[0]) == lac()


def test_only_the_first_model_is_used(label):
    scrambled = [moved(line, 7 * (number_of(line) % 3)) for line in LAC]
    (chain,) = label(["MODEL        1\n", *LAC, "ENDMDL\nMODEL        2\n", *scrambled, "ENDMDL\n"])
    assert content(chain) == lac()


FREE_GLYCINE = [put(put(moved(x, 40), 0, "HETATM"), 22, " 300") for x in LAC if number_of(x) == 14]
AS_PEOPLE_SAVE_THEM = {
    "no header": LAC,
    "remarks": ["REMARK above the header\n", HEADER, "REMARK free text, by Müller\n", *LAC],
    "windows": ["\ufeff", *(line.replace("\n", "\r\n") for line in LAC)],
    "copied from a web page": [line.replace(" ", "\xa0") for line in LAC],
    "blank chain id": [put(line, 21, " ") for line in LAC],
    "force-field names": [line.replace("HIS", "HIE").replace("GLU", "GLH") for line in LAC],
    "CHARMM's names": [line.replace("HIS", "HSE").replace(" O   ARG A  51", " OT1 ARG A  51") for line in LAC],
    "no element column": [line[:54] + "\n" for line in LAC],
    "line numbers": [f"{line[:72]}1LCD{number:4}\n" for number, line in enumerate(LAC)],
    "a free amino acid": [*LAC, *FREE_GLYCINE],
}


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_THEM)
def test_files_that_mkdssp_refuses_or_misreads(form, label):
    assert [content(chain) for chain in label(AS_PEOPLE_SAVE_THEM[form])] == [lac()]


@pytest.mark.parametrize("name", ["x.ent", "x.cif", "x.txt", "x.dssp"])
def test_the_format_is_known_by_content(name, label):
    assert content(label(LAC, name)[0]) == lac()


def test_mmcif_written_by_biopython(label):
    writer, text = MMCIFIO(), io.StringIO()
    writer.set_structure(PDBParser(QUIET=True).get_structure("x", io.StringIO(text_of("1A8O.pdb"))))
    writer.save(text)
    assert content(label(text.getvalue(), "x.cif")[0]) == content(chains_of("1A8O.pdb")[0])


def test_more_chains_than_letters_with_long_names(label):
    structure = gemmi.read_pdb_string("".join(LAC))
    structure[0][0].name = "A0"
    for copy in range(1, 30):
        chain = gemmi.read_pdb_string("".join(moved(line, 60 * copy) for line in LAC))[0][0]
        chain.name = f"A{copy}"
        structure[0].add_chain(chain)
    structure.setup_entities()
    chains = label(structure.make_mmcif_document().as_string(), "x.cif")
    assert [(chain.id, content(chain)) for chain in chains] == [(f"x_A{i}", lac()) for i in range(30)]


def test_unnamed_chains_are_parted_by_ter_or_segment(label):
    first = [put(line, 21, " ") for line in LAC]
    second = [moved(line, 60) for line in first]
    by_ter = label([*first, "TER\n", *second], "x.pdb")
    by_segment = label([*(put(x, 72, "PROA") for x in first), *(put(x, 72, "PROB") for x in second)], "x.pdb")
    assert [chain.id for chain in by_ter + by_segment] == ["x", "x~2", "x_PROA", "x_PROB"]
    assert {content(chain) for chain in by_ter + by_segment} == {lac()}


def test_a_chain_of_alpha_carbons_is_reported(label):
    trace = [put(moved(line, 60), 21, "B") for line in LAC if line[12:16] == " CA "]
    with pytest.warns(ssp.InputWarning, match="chain 'B': no residue has all of the backbone"):
        assert [content(chain) for chain in label([*LAC, *trace])] == [lac()]


def test_a_residue_that_contradicts_seqres_is_masked(label):
    (chain,) = label([LAC_SEQRES, *(line.replace("VAL A  20", "ALA A  20") for line in LAC)])
    assert (chain.sequence, chain.mask) == (LAC_SEQUENCE, "1" * 19 + "0" + "1" * 31)


def test_another_proteins_seqres_is_ignored_with_a_warning(label):
    with pytest.warns(ssp.InputWarning, match="do not fit"):
        assert content(label([records(text_of("1A8O.pdb"), "SEQRES"), *LAC])[0]) == lac()


def test_a_dssp_file_agrees_with_its_structure(label, tmp_path):
    chains = label(run_mkdssp(text_of("4ZHL.cif"), tmp_path), "x.dssp")
    assert list(map(content, chains)) == list(map(content, chains_of("4ZHL.cif")))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "no atoms"),
        (b"<html>404 Not Found</html>", "no atoms"),
        (b">a\nMKTAYIAKQR\n", "no atoms"),
        (bytes(range(128, 256)), "not UTF-8"),
        (gzip.compress("".join(LAC).encode())[:3000], "cut short"),
        (text_of("1A7G.cif")[:-20_000].encode(), "damaged or cut short"),
        ("".join(atoms_of("1LCD.pdb")[:200]).encode(), "no protein chain"),
        (b"ATOM     32  NE  ARG A 154 \x1b[2J\n", r"154 \ufffd\[2J"),
    ],
    ids=["empty", "html", "fasta", "binary", "gzip", "mmcif", "dna", "control characters"],
)
def test_a_bad_file_is_listed_and_the_rest_go_on(data, reason, tmp_path):
    (tmp_path / "bad.pdb").write_bytes(data)
    with pytest.warns(ssp.InputWarning, match=f"bad.pdb: .*{reason}"):
        assert len(ssp.build_dataset([tmp_path / "bad.pdb", sample("2BEG.dssp")])) == 5


@pytest.mark.parametrize("limit", ["read.structures.coordinates.MAX_FILE_CHARACTERS", "structures.mkdssp.MAX_RESIDUES"])
def test_limits(limit, label, monkeypatch):
    monkeypatch.setattr(f"ssp.{limit}", 50)
    with pytest.warns(ssp.InputWarning, match="limit .. 50"), pytest.raises(ssp.InputError):
        label(LAC)


@pytest.mark.parametrize("name", ["1A8O.pdb", "1A8O.cif", "2BEG.dssp"])
@settings(max_examples=15)
@given(seed=st.integers())
def test_a_damaged_file_gives_sound_chains_or_a_reason(name, seed, tmp_path_factory):
    dice, lines = random.Random(seed), text_of(name).splitlines(True)
    for _ in range(dice.choice([1, 5, 50])):
        i, j = dice.randrange(len(lines)), dice.randrange(len(lines))
        typo = put(lines[i], dice.randrange(70), dice.choice("?.- 9Xé\0"))
        lines[i] = dice.choice(["", lines[j], typo, typo])
    path = tmp_path_factory.getbasetemp() / f"damaged-{name}"
    path.write_bytes("".join(lines).encode())
    result = label_file(path, 70)
    assert result.chains or result.problems
    for chain in result.chains:
        assert len(chain.sequence) == len(chain.labels) == len(chain.mask)
        assert set(chain.sequence) <= set(RESIDUE_LETTERS)
