from dataclasses import dataclass

import numpy as np
import pytest

import ssp
from ssp.core import known_targets
from ssp.core.known_targets import DISORDER, MEMBRANE, PHI, RSA
from ssp.core.targets import SS8

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    def read(labels, *lines):
        (tmp_path / "data.tsv").write_text("".join(line.replace("|", "\t") + "\n" for line in lines))
        return ssp.read_dataset(tmp_path / "data.tsv", labels=labels)

    return read


@pytest.fixture
def column(read):
    """The labels of one cell, under six residues."""
    return lambda name, cell, labels=None: read(labels or name, f"id|sequence|{name}", f"a|MKELAE|{cell}")[0].observed[
        0
    ]


@pytest.mark.parametrize("labels", ["phi, SS8,rsa", ["phi", "ss8", "rsa"], (PHI, SS8, RSA)])
def test_several_columns_come_in_the_order_asked_each_with_its_mask(read, labels):
    first, second = read(labels, "id|sequence|ss8|mask|rsa|phi", "a|MKE|CHH|011|0.5,,0|,-60,70", "b|GA|||1,0.25|")
    assert [each.target for each in first.observed] == [PHI, SS8, RSA]
    assert [each.mask for each in first.observed] == ["011", "011", "101"]
    assert [each.mask for each in second.observed] == ["00", "00", "11"]
    assert first.labels_of("phi").values.tolist() == [0, -60, 70]
    assert second.labels_of("rsa").values.tolist() == [1, 0.25]


@pytest.mark.parametrize(
    "cell",
    ["-1.5,,2,3e2,0,7", "'-1.5,,2,300,0,7", "[-1.5, nan, 2, 300.0, 0, 7]", "-1.5 NA 2 300 0 7", '"-1.5,-,2,300,0,7"'],
)
def test_numbers_as_people_write_them(column, cell):
    labels = column("Score", cell)
    assert (labels.mask, labels.known.tolist()) == ("101111", [-1.5, 2, 300, 0, 7])
    assert (labels.target.name, labels.target.centres) == ("Score", (-1.5, 0, 2, 7, 300))


@pytest.mark.parametrize(("name", "labels"), [("psi", None), ("Chi1", None), ("k:angle", "k"), ("k", "k:angle")])
def test_angles_wrap_and_360_is_unknown(column, name, labels):
    angles = column(name, "360,300,-60,180,190,0", labels)
    assert isinstance(angles.target, ssp.Angles) and ":" not in angles.target.name
    assert (angles.mask, angles.known.tolist()) == ("011111", [-60, -60, 180, -170, 0])


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("phi", "360,-1.05,-1.1,2.4,3.1,-2", "radians"),
        ("phi", "999.9,-60,-60,-60,-60,-60", "row 'a': phi holds 999.9"),
        ("rsa", "45,12,0,1,88,3", "per cent"),
        ("rsa", "-1,0.1,0,1,0.8,0.3", "leave unknown numbers empty"),
        ("score", "1,2,3,4,5", "6 residues, but score has 5 numbers"),
        ("score", "1,2,x,4,5,6", "'x' at position 3"),
        ("score", "1,2,inf,4,5,6", "limit"),
        ("score", "1,2,1e39,4,5,6", "limit"),
        ("score", "1.5,1.5,1.5,,1.5,1.5", "two different"),
    ],
)
def test_numbers_that_would_be_misread_are_refused(column, name, cell, message):
    with pytest.raises(ssp.InputError, match=f"data.tsv.*{message}"):
        column(name, cell)


def test_a_given_target_keeps_its_letters_and_bins(column):
    bins, letters = ssp.Numbers("score", (0.0,), (-1.0, 1.0)), ssp.States("side", "oiM")
    assert column("score", "5,6,7,8,9,9", [bins]).target == bins
    assert column("side", "ii-iii", letters) == ssp.Labels(letters, "iiiiii", "110111")
    with pytest.raises(ssp.InputError, match="unknown label 'x' at position 3 of side"):
        column("side", "iixiii", letters)


@pytest.mark.parametrize(
    ("name", "cell", "target", "mask"),
    [
        ("disorder", "--0011", DISORDER, "001111"),
        ("disorder", "0,0,1,,1,1", DISORDER, "111011"),
        ("Membrane", "-iHHoo", MEMBRANE, "011111"),
        ("disorder", "DDOOOO", ssp.States("disorder", "DO"), "111111"),
        ("membrane", "--MM--", ssp.States("membrane", "-M"), "111111"),
        ("rsa", "bbeebe", ssp.States("rsa", "be"), "111111"),
        ("rsa", "0.2,1.3,0,0,0,0", RSA, "111111"),
        ("digits", "012,21", ssp.States("digits", ",012"), "111111"),
    ],
)
def test_the_target_follows_from_the_name_and_the_cells(column, name, cell, target, mask):
    labels = column(name, cell)
    assert (labels.target, labels.mask) == (target, mask)


def test_disorder_in_numbers_is_the_users_own(column):
    assert isinstance(column("disorder", "0.1,0.9,0.5,0,1,1").target, ssp.Numbers)


def test_a_dash_among_a_users_letters_is_unknown_unless_there_is_a_mask(read, column):
    with pytest.warns(ssp.InputWarning, match="'-' in site is read as unknown"):
        assert column("site", "-abab-") == ssp.Labels(ssp.States("site", "ab"), "aababa", "011110")
    (chain,) = read("site", "id|sequence|site|mask", "a|MKE|-ab|111")
    assert chain.observed == (ssp.Labels(ssp.States("site", "-ab"), "-ab", "111"),)


def test_a_registered_subclass_reads_and_writes_its_own_cells(column, monkeypatch, tmp_path):
    @dataclass(frozen=True)
    class Sites(ssp.States):
        """A cell lists the positions that are modified."""

        def read_cell(self, cell, mask):
            return "".join("y" if str(at + 1) in cell.split("+") else "n" for at in range(len(mask))), mask

        def write_cell(self, values, mask):
            return "+".join(str(at + 1) for at in np.flatnonzero(self.classes(values)))

    monkeypatch.setattr(known_targets, "_targets", dict(known_targets._targets))
    ssp.register_target(Sites("Phospho", "ny"))
    labels = column("phospho", "2+5")
    assert labels == ssp.Labels(Sites("Phospho", "ny"), "nynnyn", "111111")
    ssp.write_dataset([ssp.Chain("a", "MKELAE", (labels,))], tmp_path / "out.tsv")
    assert "\t2+5\t" in (tmp_path / "out.tsv").read_text()
