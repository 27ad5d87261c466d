"""The real command under signals, failing writes and broken streams. Each run is a fork of this warm process."""

import itertools
import os
import random
import resource
import shutil
import signal
import sys
from pathlib import Path

import pytest

import ssp
from ssp.storage import container, devices
from ssp.storage.locations import bundled
from tests.cli.forked import run
from tests.made_up import needs

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

FAULTS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "full disk"]
PREDICT = "predict in.fa -m classic --threads 1 --quiet"
# Each job's earlier run, the run that is stopped, and how many of its writes are tried for each fault.
JOBS = {
    "predict": (
        "predict old.fa -m classic --threads 1 -o p.h5 -f hdf5 -o p.tsv.gz -f tsv -o folder/ -f ss2",
        f"{PREDICT} -o p.h5 -f hdf5 -o p.tsv.gz -f tsv -o folder/ -f ss2",
        4,
    ),
    "train": (
        "train data.tsv -o m.h5 --encoder sparse --epochs 1 --threads 1 --unlabelled in.fa --seed 1",
        "train data.tsv -o m.h5 --encoder sparse --epochs 1 --threads 1 --unlabelled in.fa",
        1,
    ),
    "split": (
        "homology split data.tsv --train a.tsv --test b.tsv --threads 1 --seed 1",
        "homology split data.tsv --train a.tsv --test b.tsv --threads 1",
        1,
    ),
}


def at_each_write(action):
    """Calls ``action`` just before each write and sync of a file; for HDF5, inside its callback."""

    def preceded(real):
        return lambda *arguments: (action(), real(*arguments))[1]

    for owner, name in [(devices.OutputFile, "write"), (container._FailsOnClose, "_attempt"), (os, "fsync")]:
        setattr(owner, name, preceded(getattr(owner, name)))


def fault_at(point, fault):
    count = itertools.count()

    def strike():
        if next(count) != point:
            return
        if fault == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        else:
            os.kill(os.getpid(), signal.Signals[fault])

    return lambda: at_each_write(strike)


def results():
    files = [path for path in Path().rglob("*") if path.is_file() and path.suffix != ".checkpoint"]
    return {str(path): content(path) for path in files if ".ssp-" not in str(path)}


def content(path):
    if path.name != "m.h5":
        return path.read_bytes()
    return [array.tobytes() for array in ssp.load(path).contents.ensembles[0].weights.values()]  # it records its time


def make_inputs():
    Path("old.fa").write_text(">a\nMQIFVKTLTGKTITLEVEPSDTIENVK\n")
    Path("in.fa").write_text(Path("old.fa").read_text() + ">b\nMKTAYIAKQRQISFVKSHFSRQ\n")
    header, *rows = bundled("data/labelled.tsv").read_text().splitlines(keepends=True)
    Path("data.tsv").write_text("".join([header, *sorted(rows, key=len)[:16]]))


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    make_inputs()


def restore():
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree("../earlier", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("job", ["predict", "train", pytest.param("split", marks=needs("mmseqs"))])
def test_a_fault_at_a_write_leaves_the_old_result_or_the_whole_new_one(inputs, job):
    """With SSP_TEST_EVERY_WRITE=1 it tries every write, and not a sample."""
    earlier, command, sample = JOBS[job]
    ssp.cli.cli.main(earlier.split(), standalone_mode=False)  # here, so that the forks have nothing to import
    old = results()
    shutil.copytree(".", "../earlier")
    errors, status = run(command, lambda: at_each_write(lambda: os.write(2, b"\0")))
    new, writes = results(), range(errors.count("\0"))
    assert status == 0
    assert old != new
    for fault in FAULTS:
        for point in writes if os.environ.get("SSP_TEST_EVERY_WRITE") else random.Random(fault).sample(writes, sample):
            restore()
            errors, status = run(command, fault_at(point, fault))
            where = f"{fault} at write {point}: {errors}"
            assert results() in ([new] if status == 0 else [old, new]), where
            assert "Traceback" not in errors, where
            if fault == "SIGKILL":
                assert status == -signal.SIGKILL, where
                continue
            assert not list(Path().rglob(".ssp-*")), where
            if fault == "full disk":
                assert status == 0 or (errors.endswith(": File too large\n") and ".ssp-" not in errors), where
            else:
                assert status == 128 + signal.Signals[fault], where
    print(f"{job}: {len(writes)} writes")


def test_a_folder_can_be_used_again_after_sigkill_at_any_rename(inputs):
    def die_at(point):
        count, real = itertools.count(), os.replace
        os.replace = lambda *paths: os.kill(os.getpid(), signal.SIGKILL) if next(count) == point else real(*paths)

    run("predict old.fa -m classic --threads 1 -f ss2 -o r/")
    shutil.copytree(".", "../earlier")
    for point in range(3):
        restore()
        assert run(f"{PREDICT} -f ss2 -o r/", lambda point=point: die_at(point))[1] == -signal.SIGKILL
        assert Path("r/a.ss2").exists()
        assert run(f"{PREDICT} -f ss2 -o r/") == ("", 0)
        assert sorted(path.name for path in Path("r").glob("[!.]*")) == ["a.ss2", "b.ss2", "index.tsv"]


def redirect(path, mode):
    return lambda: os.dup2(os.open(path, os.O_WRONLY | mode), 1)


def test_dev_stdout_adds_to_the_file_behind_it(inputs):
    Path("all.txt").write_text("earlier\n")
    assert run(f"{PREDICT} -f horiz -o /dev/stdout", redirect("all.txt", os.O_APPEND)) == ("", 0)
    assert Path("all.txt").read_text().startswith("earlier\n# PSIPRED")
    assert "also an input" in run(PREDICT, redirect("in.fa", os.O_APPEND))[0]


def close_stdout():
    os.close(1)
    sys.stdout = None


def exhaust_memory():
    ssp.write_predictions = lambda *_, **__: bytearray(1 << 62)


@pytest.mark.parametrize(
    ("options", "prepare", "message"),
    [
        ("-o o.tsv", close_stdout, ""),
        ("", close_stdout, "standard output: Bad file descriptor"),
        ("", redirect("/dev/full", 0), "standard output: No space left on device"),
        ("-o /dev/full", lambda: None, "/dev/full: No space left on device"),
        ("-f hdf5 -o /dev/null", lambda: None, ""),
        ("-o loop", lambda: Path("loop").symlink_to("loop"), "cannot write loop: Too many levels of symbolic links"),
        ("", exhaust_memory, "out of memory"),
    ],
)
def test_an_odd_surrounding_works_or_gets_one_line(inputs, options, prepare, message):
    errors, status = run(f"{PREDICT} {options}", prepare)
    assert message in errors
    assert status == errors.count("\n") == bool(message)


def test_a_models_file_name_need_not_be_utf8(inputs):
    name = os.fsdecode(b"caf\xe9.h5")
    shutil.copy(bundled("models/classic.h5"), name)
    assert run(f"predict in.fa -m {name} --threads 1 -o o.h5 -o o.jsonl -o o.html --quiet") == ("", 0)
    assert next(ssp.read_predictions("o.h5")).model.startswith("caf")
