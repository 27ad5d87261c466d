import os
import shutil

import pytest

import ssp
from ssp.structures import mkdssp
from tests.structures.samples import sample


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (f"exec {shutil.which('sleep')} 60", "did not finish"),
        ("echo out of luck >&2; exit 3", "failed with status 3: out of luck"),
        ("echo hello", "not in DSSP's classic format"),
    ],
)
def test_a_failure_of_mkdssp_costs_only_that_file(script, reason, tmp_path, monkeypatch):
    (tmp_path / "mkdssp").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "mkdssp").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(mkdssp, "TIMEOUT_SECONDS", 0.5 if "sleep" in script else 60)
    with pytest.warns(ssp.InputWarning, match=f"1A8O.pdb.gz: .*{reason}"):
        assert len(ssp.build_dataset([sample("1A8O.pdb"), sample("2BEG.dssp")])) == 5


def test_only_coordinates_need_mkdssp(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert len(ssp.build_dataset(sample("2BEG.dssp"))) == 5
    with pytest.raises(ssp.SetupError, match="apt-get install dssp"):
        ssp.build_dataset(sample("1A8O.pdb"))
