import csv
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.alphabet import RESIDUE_LETTERS
from ssp.core.known_targets import DISORDER, PHI
from ssp.core.targets import SS3, SS8
from tests.made_up import chain_of

NUMBERS = {
    PHI: st.floats(7, 180, width=32) | st.floats(-180, -7, width=32),
    ssp.Angles("kappa"): st.floats(7, 180, width=32),
    ssp.Numbers("Score", (0.0,), (-1.0, 1.0)): st.floats(allow_nan=False, allow_infinity=False, width=32),
}
LETTERS = [DISORDER, ssp.States("site", "\"',-=a")]


@st.composite
def datasets(draw):
    structure = draw(st.sampled_from([SS3, SS8]))
    targets = draw(st.lists(st.sampled_from([structure, *LETTERS, *NUMBERS]), min_size=1, unique=True))
    chains = []
    for length in draw(st.lists(st.integers(1, 14), min_size=1, max_size=3)):

        def each_residue(values, length=length):
            return draw(st.lists(values, min_size=length, max_size=length))

        def text(letters):
            return "".join(each_residue(st.sampled_from(letters)))

        observed = tuple(
            ssp.Labels(t, np.float32(each_residue(NUMBERS[t])) if t in NUMBERS else text(t.letters), text("01"))
            for t in targets
        )
        identifier = draw(st.text("aβ0=\"',;\t<# ", min_size=1).map(str.strip).filter(bool))
        chains.append(ssp.Chain(identifier, text(RESIDUE_LETTERS), observed, draw(st.sampled_from([None, "1", "-"]))))
    return chains


@given(datasets(), st.sampled_from(["data.tsv", "data.csv", "data.tsv.gz"]))
def test_round_trip(chains, name):
    with tempfile.TemporaryDirectory() as folder:
        ssp.write_dataset(iter(chains), Path(folder, name))
        assert ssp.read_dataset(Path(folder, name), labels=[each.target for each in chains[0].observed]) == chains


@pytest.mark.parametrize(("name", "dialect"), [("own.tsv", "excel-tab"), ("own.CSV", "excel")])
def test_other_programs_read_the_table(tmp_path, name, dialect):
    @dataclass(frozen=True)
    class Sourced(ssp.Chain):
        source: str = ""

    angles = ssp.Labels(ssp.Angles("kappa"), np.float32([-63.1, 0]), "10")
    observed = (ssp.Labels(SS8, "GB", "01"), angles, ssp.Labels(DISORDER, "10", "11"))
    chain = Sourced('=a,b"c', "MK", observed, "c1", source="NMR")
    ssp.write_dataset([chain], tmp_path / name)
    with (tmp_path / name).open(newline="") as stream:
        assert list(csv.reader(stream, dialect)) == [
            ["id", "sequence", "ss8", "ss3", "mask", "source", "cluster", "kappa:angle", "disorder", "disorder_mask"],
            ["'=a,b\"c", "MK", "GB", "HE", "01", "NMR", "c1", "-63.1,", "10", "11"],
        ]
    assert ssp.read_dataset(tmp_path / name, labels="ss8,kappa,disorder")[0].observed == observed


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "data.tsv").write_text("old")
    broken = ssp.Chain("b", "M", (ssp.Labels(PHI, np.array(["north"]), "1"),))
    with pytest.raises(ValueError, match="north"):
        ssp.write_dataset([chain_of("a", "M", "C", SS8, "1"), broken], tmp_path / "data.tsv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
