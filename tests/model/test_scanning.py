import re
from itertools import repeat
from pathlib import Path

import numpy as np
import pytest

import ssp
from ssp.core.alphabet import AMINO_ACIDS
from ssp.core.places import StructureChain
from ssp.core.substitutions import parse_positions
from ssp.model.predictor import Predictor


def by_predicting(model, sequence, offset, mutant):
    changed = sequence[:offset] + mutant + sequence[offset + 1 :]
    return model.predict(changed).probabilities[offset] - model.predict(sequence).probabilities[offset]


def test_a_row_is_the_difference_of_two_predictions():
    model, sequence = ssp.load(threads=1), "XKELAEKLAEELKKLG"
    rows = list(ssp.scan(model, ("demo", sequence), positions=[13, -2, 5, 5], start=-2))
    expected = [(-2, "X", AMINO_ACIDS), (5, "L", AMINO_ACIDS.replace("L", "")), (13, "G", AMINO_ACIDS.replace("G", ""))]
    assert [row[:4] for row in rows] == [("demo", at, wild, each) for at, wild, all in expected for each in all]
    for row in rows[::5]:
        np.testing.assert_allclose(row[4:], by_predicting(model, sequence, row.position + 2, row.mutant), atol=1e-6)


def test_a_long_protein_is_blended_from_only_the_pieces_that_hold_the_position(proteins, monkeypatch):
    model, sequence = ssp.load("classic", threads=1), "".join(proteins)[:2500]
    positions = [1, 822, 823, 830, 838, 850, 854, 855, 1660, 2500]
    for row in list(ssp.scan(model, sequence, positions))[::19]:
        np.testing.assert_allclose(row[4:], by_predicting(model, sequence, row.position - 1, row.mutant), atol=1e-6)
    seen, real = [], Predictor.__call__
    monkeypatch.setattr(Predictor, "__call__", lambda self, batch: (seen.extend(batch), real(self, batch))[1])
    assert len(list(ssp.scan(model, sequence, "5-6"))) + 1 == len(seen)


def test_a_scan_is_lazy():
    assert next(ssp.scan(ssp.load("classic"), repeat("MKTAYIAK"))).position == 1


@pytest.mark.parametrize("text", ["23-25", "23 - 25", "23–25", " 25, 23,24,", "23 24-25"])
def test_positions_as_people_type_them(text):
    assert parse_positions(text) == {23, 24, 25}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no position"),
        ("A23", "'A23' is no position"),
        ("5-2", "backwards"),
        ("1-999999999", "longer than any"),
        ("0-3", "'demo' has no position 0; it runs from 1 to 8"),
    ],
)
def test_bad_positions_are_named(text, message):
    with pytest.raises(ssp.InputError, match=message):
        list(ssp.scan(ssp.load("classic"), ("demo", "MKTAYIAK"), text))


def test_a_structure_keeps_its_authors_numbers():
    protein = ssp.Protein("demo", "MKTAYIAK")
    protein.chain = StructureChain("demo", "A", ("", "-1", "60", "60A", "63", "", "65", "66"))
    found = [(row.position, row.wild_type) for row in ssp.scan(ssp.load("classic"), protein, "-1,60-65")][::19]
    assert found == [(-1, "K"), (60, "T"), ("60A", "A"), (63, "Y"), (65, "A")]
    with pytest.warns(ssp.InputWarning, match="no resolved"), pytest.raises(ssp.InputError, match="no substitutions"):
        ssp.write_scan(ssp.scan(ssp.load("classic"), protein, "2"))


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "design.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert all(row.helix < -0.3 for row in names["rows"] if row.mutant == "P" and 26 <= row.position <= 31)
