"""Real entries, rewritten as simulations and design programs write them, give the labels of the entries."""

import json
from functools import cache
from pathlib import Path

import gemmi
import numpy as np
import pytest

import ssp
from tests.structures.samples import LAC, atoms_of, moved, needs_mkdssp, number_of, put, sample

pytestmark = [needs_mkdssp, pytest.mark.filterwarnings("error::ssp.InputWarning")]

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
# Five strands of one sheet, each a chain numbered 17 to 42, with hydrogens.
FIBRIL = atoms_of("2BEG.pdb")
UNNAMED = [put(line, 21, " ") for line in LAC]


@cache
def entry(name):
    return ssp.build_dataset(sample(name))


def resolved(chain):
    """Every label of the residues that have coordinates."""
    seen = chain.observed[0].scored
    letters = [np.array(list(text))[seen].tolist() for text in (chain.sequence, chain.ss8)]
    return letters, np.array([labels.values[seen] for labels in chain.observed[1:]])


def assert_same(chains, name):
    assert len(chains) == len(entry(name))
    for chain, reference in zip(chains, entry(name), strict=True):
        (letters, numbers), (expected_letters, expected) = resolved(chain), resolved(reference)
        assert letters == expected_letters
        assert "X" not in chain.sequence
        assert np.abs(numbers[1:] - expected[1:]).max() < 0.5
        assert np.abs(numbers[0] - expected[0]).mean() < 0.02


@pytest.mark.parametrize("name", EXPECTED)
def test_cases(name):
    rows = [{"sequence": c.sequence, "ss8": c.ss8, "mask": c.mask} for c in ssp.build_dataset(CASES / name)]
    assert rows == EXPECTED[name]["rows"]


def renamed(lines, names, ends=("", "")):
    """``ends`` go before the names of the first and last residues."""
    prefixes = dict(zip((1, 51), ends, strict=True))
    return [put(x, 17, f"{prefixes.get(number_of(x), '') + names.get(x[17:20], x[17:20]):4}") for x in lines]


def after(lines, extra, where):
    return [line + extra * where(line) for line in lines]


SOLVENT = [
    "ATOM  *****  OH2 TIP3W9999      90.000  90.000  90.000  1.00  0.00      WT1  O\n",
    "ATOM  100001  OW  SOL  10001      95.000  90.000  90.000  1.00  0.00\n",
    "ATOM    901  N   DPP A 900      80.000  90.000  90.000  1.00  0.00\n",
    "ATOM    902  N   POPCA 901      70.000  90.000  90.000  1.00  0.00\n",
]
ONE_CHAIN = {
    "GROMOS names": renamed(UNNAMED, {"LYS": "LYSH", "HIS": "HISB", "GLU": "GLUH", "ARG": "ARGN", "ASN": "ASN1"}),
    "CHARMM names beside a chain id": renamed(LAC, {"ASP": "ASPP", "GLU": "GLUP", "HIS": "HSP", "LYS": "LSN"}),
    "Amber's termini": renamed(UNNAMED, {"HIS": "HID", "LYS": "LYP"}, ends=("N", "C")),
    "TER after each residue": after(UNNAMED, "TER\n", lambda line: line[12:16] == " O  "),
    "TER after each atom of two residues": after(LAC, "TER     12\n", lambda line: number_of(line) in (1, 30)),
    "a segment that changes in mid-chain": [put(x, 72, "P2  " if number_of(x) > 20 else "P1  ") for x in UNNAMED],
    "numbers that pass 9999": [put(x, 22, f"{(number_of(x) + 9980) % 10_000:4}") for x in UNNAMED],
    "serial numbers that pass 99999": [f"ATOM  {99_900 + i}{x[11:]}" for i, x in enumerate(LAC)],
    "solvent and lipids": [*LAC, *SOLVENT],
    "frames parted by END": [*UNNAMED, "END\n", *(moved(line, 1) for line in UNNAMED), "END\n"],
    "Rosetta's scores": [
        *LAC,
        "TER\n# All scores below are weighted scores, not raw scores.\n#BEGIN_POSE_ENERGIES_TABLE x.pdb\n",
        "MET:NtermProteinFull_1 -2.1 0.3\n#END_POSE_ENERGIES_TABLE x.pdb\n",
        "atom_pair_constraint 0.25\nhetatm_sasa 12\nmodel_rank 2\nanisotropy 1\ndata_source x\nATOM_COUNT 5\nMODEL 1\n",
    ],
}


@pytest.mark.parametrize("form", ONE_CHAIN)
def test_one_chain(form, label):
    assert_same(label(ONE_CHAIN[form]), "1LCD.pdb")


@pytest.mark.parametrize(
    ("names", "shifts"), [(("HA", "HB", "A", "AA", "EA"), False), (("H1", "light", "C", "Ab12", "heavy_2"), True)]
)
def test_long_chain_names(names, shifts, label):
    """Two letters fit columns 21 and 22; a writer that knows only of column 22 shifts the rest."""
    name_of = dict(zip("ABCDE", names, strict=True))
    chains = label(x[:20] + f"{' ' * shifts + name_of[x[21]]:>2}" + x[22:] for x in FIBRIL)
    assert [chain.id for chain in chains] == [f"edited_{name}" for name in names]
    assert_same(chains, "2BEG.pdb")


def test_columns_beyond_repair_are_refused_by_line(label):
    with pytest.warns(ssp.InputWarning, match="line 3 .* not in columns 31 to 54"), pytest.raises(ssp.InputError):
        label([*LAC[:2], *(" ".join(line.split()) + "\n" for line in LAC[2:])])


def fused(ending, chain_id, numbered_through):
    lines = []
    for line in FIBRIL:
        number = number_of(line) + 26 * "ABCDE".index(line[21]) * numbered_through
        plain = put(line, 21, f"{chain_id}{number:4}")
        is_last_oxygen = number_of(line) == 42 and line[12:16] == " O  "
        lines += [put(plain, 12, fields) for fields in ending] if is_last_oxygen else [plain]
    return lines


@pytest.mark.parametrize(
    "lines",
    [
        fused([" O  ", " OXT"], " ", True),
        fused([" OT1", " OT2"], "X", True),
        fused([" O1 ", " O2 "], "A", False),
        fused([" O  "], " ", False),
        [x + put(x, 17, "NH2") * (x[12:16] == " N  " and number_of(x) % 26 == 16) for x in fused([" O  "], " ", True)],
    ],
    ids=["Amber", "CHARMM", "GROMOS, numbered anew", "numbered anew", "capped"],
)
def test_chains_without_ter_or_ids(lines, label):
    assert_same(label(lines), "2BEG.pdb")


def test_frames_that_nothing_parts_are_refused(label):
    with pytest.warns(ssp.InputWarning, match="give each model a MODEL record"), pytest.raises(ssp.InputError):
        label([*LAC, *(moved(line, 0.5) for line in LAC)])


def wrapped(lines, cell, by_residue):
    """The molecule's centre is put on a corner of the box, so that every wall cuts it."""
    box = gemmi.UnitCell(*cell)
    points = np.array([[float(x[i : i + 8]) for i in (30, 38, 46)] for x in lines])
    fractions = (points - points.mean(axis=0)) @ np.array(box.frac.mat).T
    first_atoms = {}
    leaders = [first_atoms.setdefault(x[21:26], i) if by_residue else i for i, x in enumerate(lines)]
    points = (fractions - np.floor(fractions[leaders])) @ np.array(box.orth.mat).T
    return [
        "CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n".format(*cell),
        *(put(x, 30, "{:8.3f}{:8.3f}{:8.3f}".format(*point)) for x, point in zip(lines, points, strict=True)),
    ]


@pytest.mark.parametrize("by_residue", [False, True])
@pytest.mark.parametrize(
    "cell",
    [(60, 70, 65, 90, 90, 90), (75, 75, 75, 60, 60, 90), (75, 75, 75, 70.53, 109.47, 70.53)],
    ids=["brick", "dodecahedron", "octahedron"],
)
def test_a_sheet_across_the_walls_of_its_box(cell, by_residue, label):
    next_frame = wrapped(FIBRIL, (80, 80, 80, 90, 90, 90), by_residue)
    assert_same(label([*wrapped(FIBRIL, cell, by_residue), "ENDMDL\n", *next_frame]), "2BEG.pdb")


def test_a_wrapped_molecule_without_its_box_is_refused(label):
    with pytest.warns(ssp.InputWarning, match="periodic box"), pytest.raises(ssp.InputError):
        label(wrapped(LAC, (60, 60, 60, 90, 90, 90), by_residue=False)[1:])
