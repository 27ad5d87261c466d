import sys
from dataclasses import replace

import pytest

import ssp
from tests.made_up import with_states
from tests.write.made_up_tracks import EVERYTHING, with_tracks


def test_a_row_for_each_residue_has_every_track():
    p = with_tracks(EVERYTHING)
    table = p.to_pandas()
    assert ["".join(table[name]) for name in ("seq", "q3", "q8", "membrane")] == [p.sequence, p.ss3, p.ss8, p.membrane]
    assert table["phi"].to_numpy() == pytest.approx(p.phi, abs=0.006)
    assert table["n"].tolist() == list(range(1, 101))


@pytest.mark.parametrize("rows", ["residues", "summary", "segments"])
@pytest.mark.parametrize("text", ["NA", "007", "=1+1", 'a,"b"'])
def test_text_stays_as_it_is(rows, text):
    table = ssp.to_pandas(iter([replace(with_states("H", text), description=text)] * 2), rows)
    assert table[["id", "description"]].to_numpy().tolist() == [[text, text]] * 2


def test_a_missing_pandas_and_unknown_rows_are_named(monkeypatch):
    with pytest.raises(ssp.InputError, match="choose from residues"):
        with_states("H").to_pandas("csv")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ssp.SetupError, match="pip install pandas"):
        with_states("H").to_pandas()
