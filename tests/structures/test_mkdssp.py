import os
import shutil
import signal
import subprocess
import sys

import pytest

import ssp
from ssp.structures import mkdssp
from tests.structures.samples import sample

SLEEP = shutil.which("sleep")


@pytest.fixture
def fake_mkdssp(tmp_path, monkeypatch):
    def install(script, version="echo mkdssp version 4.4.0"):
        (tmp_path / "mkdssp").write_text(f'#!/bin/sh\nif [ "$1" = --version ]; then {version}; exit; fi\n{script}\n')
        (tmp_path / "mkdssp").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    return install


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (f"{SLEEP} 60", "did not finish"),
        ("echo out of luck >&2; exit 3", "failed with status 3: out of luck"),
        ("echo hello", "not in DSSP's classic format"),
    ],
)
def test_a_failure_of_mkdssp_costs_only_that_file(script, reason, fake_mkdssp, monkeypatch):
    fake_mkdssp(script)
    mkdssp.mkdssp_version()
    monkeypatch.setattr(mkdssp, "TIMEOUT_SECONDS", 0.3 if "sleep" in script else 60)
    with pytest.warns(ssp.InputWarning, match=f"1A8O.pdb.gz: .*{reason}"):
        assert len(ssp.build_dataset([sample("1A8O.pdb"), sample("2BEG.dssp")])) == 5


@pytest.mark.filterwarnings("error::ssp.InputWarning")
@pytest.mark.parametrize(
    ("version", "reason"),
    [
        ("echo mkdssp version 3.1.4", r"is version 3\.1\.4; ssp needs mkdssp 4 or later"),
        ("echo mkdssp 2.2.1", r"is version 2\.2\.1"),
        ("echo libcifpp.so: no such file >&2; exit 127", "libcifpp.so"),
    ],
)
def test_an_old_or_broken_mkdssp_is_not_blamed_on_the_files(version, reason, fake_mkdssp):
    fake_mkdssp("echo unrecognised option $1 >&2; exit 1", version)
    with pytest.raises(ssp.SetupError, match=reason):
        ssp.build_dataset(sample("1A8O.pdb"))


def test_only_coordinates_need_mkdssp(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert len(ssp.build_dataset(sample("2BEG.dssp"))) == 5
    with pytest.raises(ssp.SetupError, match="apt-get install dssp"):
        ssp.build_dataset(sample("1A8O.pdb"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_kills_mkdssp_and_its_children(number, fake_mkdssp, tmp_path):
    """The pipe stays open for as long as the script or its child lives."""
    os.mkfifo(tmp_path / "alive")
    (tmp_path / "scratch").mkdir()
    fake_mkdssp(f"exec 3> '{tmp_path}/alive'; {SLEEP} 60 & echo started >&3; wait; echo ran to its end >&3")
    with (
        subprocess.Popen(
            [sys.executable, "-m", "ssp", "dataset", sample("1A8O.pdb"), "-o", tmp_path / "out.tsv"],
            env=os.environ | {"TMPDIR": str(tmp_path / "scratch")},
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as command,
        (tmp_path / "alive").open() as alive,
    ):
        assert alive.readline() == "started\n"
        command.send_signal(number)
        assert alive.read() == ""
        assert "Traceback" not in command.communicate()[1]
    assert command.returncode != 0
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["alive", "mkdssp", "scratch"]
