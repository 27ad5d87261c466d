import os
import re
import shutil

import pytest

import ssp
from tests.structures.samples import needs_mkdssp, needs_mmseqs, run_ssp, sample


@needs_mkdssp
@needs_mmseqs
def test_a_folder_with_a_bad_file_and_awkward_names(tmp_path):
    shutil.copy(sample("1A8O.pdb"), tmp_path / "--help $(touch x).pdb")
    shutil.copy(sample("1A8O.cif"), tmp_path / "capsid.cif.gz")
    (tmp_path / "empty.pdb").touch()
    done = run_ssp("dataset", ".", "-o", "out.tsv", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert "skipped empty.pdb: no atoms" in done.stderr
    first, second = ssp.read_dataset(tmp_path / "out.tsv")
    assert (first.id, second.id) == ("_-help___touch_x__A", "capsid_A")
    assert (first.labels, first.cluster) == (second.labels, "c1")
    header, row, _ = (tmp_path / "out.tsv").read_text().splitlines()
    assert header.split("\t") == ["id", "sequence", "ss8", "ss3", "mask", "assigned_by", "cluster", "rsa", "phi", "psi"]
    assert re.fullmatch(r"mkdssp \d+(\.\d+)+", row.split("\t")[5])
    assert len(list(tmp_path.iterdir())) == 4


def test_without_mmseqs(tmp_path):
    bare = os.environ | {"PATH": str(tmp_path)}
    done = run_ssp("dataset", sample("2BEG.dssp"), env=bare)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 6)
    assert "not clustered" in done.stderr
    assert "cluster" not in done.stdout
    done = run_ssp("dataset", sample("2BEG.dssp"), "--cluster", env=bare)
    assert (done.returncode, done.stdout) == (1, "")
    assert "apt-get install mmseqs2" in done.stderr


@pytest.mark.parametrize(
    ("output", "status", "reason"),
    [("old.tsv", 1, "no file gave"), ("old.pdb", 2, "names a structure"), ("no/such.tsv", 1, "cannot write")],
)
def test_a_failed_run_changes_no_file(output, status, reason, tmp_path):
    names = ["bad.pdb", "old.pdb", "old.tsv"]
    for name in names:
        (tmp_path / name).write_text("precious")
    done = run_ssp("dataset", "bad.pdb", "-o", output, cwd=tmp_path)
    assert done.returncode == status
    assert reason in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(names, "precious")


def test_a_file_found_in_a_folder_is_not_replaced(tmp_path):
    (tmp_path / "structures").mkdir()
    shutil.copy(sample("2BEG.dssp"), tmp_path / "out.tsv")
    (tmp_path / "structures" / "linked.dssp").symlink_to(tmp_path / "out.tsv")
    done = run_ssp("dataset", "structures", "-o", "out.tsv", "--no-cluster", cwd=tmp_path)
    assert (done.returncode, "input" in done.stderr) == (1, True)
    assert (tmp_path / "out.tsv").read_bytes() == sample("2BEG.dssp").read_bytes()


@needs_mkdssp
def test_the_table_holds_every_label_of_the_library(tmp_path):
    assert run_ssp("dataset", sample("4CUP.cif"), "--no-cluster", "-o", tmp_path / "out.tsv").returncode == 0
    (built,), (read,) = (
        ssp.build_dataset(sample("4CUP.cif")),
        ssp.read_dataset(tmp_path / "out.tsv", labels="ss8,rsa,phi,psi"),
    )
    assert read.observed == built.observed
