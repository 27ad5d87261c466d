"""Accessibility and angles against bare mkdssp on each chain alone, side chains and all."""

import gemmi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ssp
from ssp.core.areas import MAX_AREA
from ssp.structures.neighbours import overlapping_spheres
from tests.structures.samples import HEADER, LAC, needs_mkdssp, number_of, put, run_mkdssp, sample, text_of


def alone(name, chain):
    structure = gemmi.read_structure(str(sample(name)))
    lines = structure.make_pdb_string().split("ENDMDL")[0].splitlines(True)
    return HEADER + "".join(line for line in lines if line.startswith("ATOM") and line[21] == chain)


def measured(dssp):
    """(3, residues)"""
    rows = [row for row in dssp.split("  #  RESIDUE")[1].splitlines()[1:] if row[13] != "!"]
    maxima = [MAX_AREA["C" if row[13].islower() else row[13]] for row in rows]
    areas, phi, psi = np.array([(row[34:38], row[103:109], row[109:115]) for row in rows], float).T
    return np.minimum(areas / maxima, 1), phi, psi


@needs_mkdssp
@pytest.mark.parametrize(
    ("name", "chain_name"), [("4ZHL.cif", "U"), ("4CUP.cif", "A"), ("1LCD.pdb", "A"), ("2BEG.pdb", "C")]
)
def test_agreement_with_mkdssp(name, chain_name, tmp_path):
    (chain,) = [chain for chain in ssp.build_dataset(sample(name)) if chain.id.endswith(chain_name)]
    states, rsa, *angles = chain.observed
    expected_rsa, *expected_angles = measured(run_mkdssp(alone(name, chain_name), tmp_path))
    known = rsa.scored[states.scored]
    assert known.mean() > 0.9
    assert np.corrcoef(rsa.values[rsa.scored], expected_rsa[known])[0, 1] >= 0.99
    assert np.abs(rsa.values[rsa.scored] - expected_rsa[known]).mean() < 0.015
    for labels, expected in zip(angles, expected_angles, strict=True):
        assert labels.values[labels.scored] == pytest.approx(expected[expected != 360], abs=0.11)


@needs_mkdssp
def test_no_angle_spans_a_gap_or_an_end(label):
    (chain,) = label(line for line in LAC if not 20 < number_of(line) < 24)
    assert chain.labels_of("phi").mask == "0" + "1" * 19 + "0000" + "1" * 27
    assert chain.labels_of("psi").mask == "1" * 19 + "0000" + "1" * 27 + "0"


@needs_mkdssp
def test_accessibility_is_unknown_without_side_chains(label):
    backbone = [line for line in LAC if line[12:16].strip() in ("N", "CA", "C", "O", "CB")]
    assert "1" not in label(backbone)[0].labels_of("rsa").mask
    one_cut = [line for line in LAC if number_of(line) != 2 or line in backbone]
    assert label(one_cut)[0].labels_of("rsa").mask == "10" + "1" * 49


@needs_mkdssp
def test_a_dssp_file_gives_angles_and_the_areas_of_a_lone_chain(label, tmp_path):
    dssp = run_mkdssp(HEADER + "".join(LAC), tmp_path)
    _, rsa, phi, _ = label(dssp)[0].observed
    assert rsa.values == pytest.approx(measured(dssp)[0], abs=0.001)
    assert phi == label(LAC)[0].labels_of("phi")
    for chain in label(text_of("2BEG.dssp")):
        assert ("1" in chain.labels_of("rsa").mask, chain.labels_of("psi").mask) == (False, "1" * 25 + "0")


@needs_mkdssp
def test_atoms_in_a_heap_are_refused_before_they_fill_the_memory(label):
    heap = [put(put(x, 22, f"{number_of(x) + 51 * i:4}"), 30, "   1.000" * 3) for i in range(5) for x in LAC]
    with pytest.warns(ssp.InputWarning, match="on top of one another"), pytest.raises(ssp.InputError):
        label(heap)


@settings(max_examples=20)
@given(seed=st.integers(0), count=st.integers(1, 300))
def test_overlapping_spheres_are_those_of_all_pairs(seed, count):
    dice = np.random.default_rng(seed)
    centres, radii = dice.uniform(-30, 30, (count, 3)), dice.uniform(1, 7, count)
    found = sorted(pair for batch in overlapping_spheres(centres, radii) for pair in zip(*batch, strict=True))
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    assert found == list(zip(*np.nonzero(distances < radii[:, None] + radii), strict=True))
