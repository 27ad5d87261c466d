"""pLDDT as each predictor writes it, and the other things that its column holds."""

from collections import defaultdict
from statistics import fmean

import gemmi
import pytest

import ssp
from tests.structures.samples import LAC, atoms_of, needs_mkdssp, number_of, put, with_b_factors

pytestmark = [needs_mkdssp, pytest.mark.filterwarnings("error::ssp.InputWarning")]

CELL = "CRYST1   80.000   80.000   80.000  90.00  90.00  90.00 P 1           1\n"
LIGAND = [put(put(x, 0, "HETATM"), 12, f" C{i:<2} LIG B   1") for i, x in enumerate(atoms_of("1LCD.pdb")[:9])]
MASKED = "0" * 10 + "1" * 41


def confidence(scale=1.0, spread=0):
    """Residues 1 to 10 are below 70. Without a spread between atoms, residue 11 is exactly at it."""
    return with_b_factors(LAC, lambda x: (min(number_of(x) + 59, 95) + spread * (x[13] == "C")) * scale)


def as_modelcif(lines):
    structure = gemmi.read_pdb_string("".join(lines))
    structure.setup_entities()
    metric = "loop_\n_ma_qa_metric.id\n_ma_qa_metric.name\n1 pLDDT\n"
    return structure.make_mmcif_document().as_string() + metric


@pytest.mark.parametrize(
    "lines",
    [
        confidence(),
        confidence(0.01),
        ["TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION\n", *confidence()],
        ["PARENT N/A\n", *confidence(0.01, spread=1), "TER\nEND\n"],
        ["PARENT N/A\n", *confidence(spread=1), "TER\nEND\n"],
        [*confidence(), "TER\n", *with_b_factors(LIGAND, lambda x: 30 + int(x[14])), "END\n"],
        as_modelcif(confidence(spread=1)),
    ],
    ids=["bare", "fractions", "AlphaFold DB", "ESMFold", "OpenFold", "Boltz", "AlphaFold 3"],
)
def test_low_plddt_is_masked_by_default(lines, label):
    (chain,) = label(lines)
    assert chain.mask == MASKED
    assert [labels.mask[:50] for labels in chain.observed[1:]] == [MASKED[:50]] * 3


@pytest.mark.parametrize(("threshold", "masked"), [(0, 0), (None, 0), (90, 30)])
def test_other_thresholds(threshold, masked, label):
    assert label(confidence(), min_plddt=threshold)[0].mask == "0" * masked + "1" * (51 - masked)


def test_a_poor_prediction_is_known_by_its_writer(label):
    poor = with_b_factors(LAC, lambda x: 75 if number_of(x) > 48 else 35)
    assert label(["MODEL     1".ljust(80) + "\n", *poor, "TER\nENDMDL\n"])[0].mask == "0" * 48 + "111"


def grouped(lines):
    values = defaultdict(list)
    for line in lines:
        values[number_of(line)].append(float(line[60:66]))
    return with_b_factors(lines, lambda line: fmean(values[number_of(line)]))


def test_a_poor_prediction_is_known_by_its_confident_core(label):
    """A crystal's B-factors, turned upside down, are what a predictor's confidence looks like."""
    crystal = grouped([line for line in atoms_of("1A0J.pdb") if line[26] == " "])
    values = sorted(float(line[60:66]) for line in crystal)
    third = values[len(values) // 3]
    (chain,) = label(with_b_factors(crystal, lambda x: max(25, min(98, 70 + 3 * (third - float(x[60:66]))))))
    assert 0.2 < chain.mask.count("1") / len(chain.mask) < 0.4


@pytest.mark.parametrize(
    "lines",
    [
        ["TITLE     SOLVED WITH AN ALPHAFOLD MODEL\nEXPDTA    ELECTRON MICROSCOPY\n", *confidence()],
        ["REMARK   3   PROGRAM     : REFMAC 5.8\n", *confidence()],
        atoms_of("1CIH.pdb"),
        with_b_factors(LAC, lambda x: 60 + number_of(x)),
        with_b_factors(LAC, lambda x: number_of(x) > 20),
        ["TITLE     alphafold model in water\n", CELL, *with_b_factors(LAC, lambda x: 0)],
        with_b_factors(LAC, lambda x: 20),
    ],
    ids=["method", "refined", "bare crystal", "over 100", "flags", "simulated", "constant"],
)
def test_other_values_are_not_taken_for_plddt(lines, label):
    assert "0" not in label(lines)[0].mask


@pytest.mark.parametrize(
    "lines",
    [
        grouped(atoms_of("1CIH.pdb")),
        with_b_factors(grouped(atoms_of("1CIH.pdb")), lambda x: 62 + float(x[60:66]) / 2),
        [CELL, *confidence()],
        with_b_factors(LAC, lambda x: 0.2 + abs(number_of(x) - 25) / 50),
    ],
    ids=["grouped", "grouped and high", "in a cell", "errors in ångströms"],
)
def test_a_file_that_cannot_be_told_is_named_and_left_whole(lines, label):
    with pytest.warns(ssp.InputWarning, match="edited.pdb: cannot tell whether it holds B-factors or pLDDT"):
        assert "0" not in label(lines)[0].mask
    assert "0" not in label(lines, min_plddt=0)[0].mask
