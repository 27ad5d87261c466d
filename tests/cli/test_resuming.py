"""Jobs that are stopped at a chosen batch, and run again."""

import io
import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import ssp
from ssp.cli import cli
from ssp.encoders.sparse import SparseEncoder
from ssp.storage import journal
from ssp.storage.locations import bundled
from tests.cli.forked import run

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

PREDICT = "predict in.fa -m classic --threads 1 -o p.tsv"
JOBS = [
    f"{PREDICT} -f tsv -o p.h5 -f hdf5 -o p.csv.gz -f csv -o p.html -f html -o new/ -f ss2 -o old/ -f horiz",
    "predict in.a3m --msa -m classic --threads 1 -o p.jsonl",
    "scan in.fa --positions 3 -m classic --threads 1 -o scan.tsv",
    "embed in.fa -m classic --threads 1 -o e.h5",
]
BATCH = "\0"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, proteins):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(journal, "GRACE_SECONDS", 0)
    monkeypatch.setattr(journal, "WARNING_SECONDS", 0)
    monkeypatch.setattr(SparseEncoder, "cpu_batch", 100)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    sequences = [each[:100] for each in proteins if len(each) > 100][:12]
    Path("in.fa").write_text("".join(f">p{number}\n{each}\n" for number, each in enumerate(sequences)))
    rows = [sequences[0][: 8 * number] + "A" * 8 + sequences[0][8 * number + 8 :] for number in range(12)]
    Path("in.a3m").write_text("".join(f">r{number}\n{each}\n" for number, each in enumerate(rows)))
    cli.main([*PREDICT.split()[:-1], "old/", "-f", "ss2"], standalone_mode=False)  # the forks then import little


def attempt(command, stop_at=None, how=signal.SIGKILL, prepare=lambda: None):
    """The batches that it computed, its messages, and its exit status."""

    def count_batches():
        count, real = itertools.count(), SparseEncoder.features

        def features(self, sequences):
            if next(count) == stop_at:
                how() if callable(how) else os.kill(os.getpid(), how)
            os.write(2, BATCH.encode())
            return real(self, sequences)

        SparseEncoder.features = features
        prepare()

    errors, status = run(command, count_batches)
    return errors.count(BATCH), errors.replace(BATCH, ""), status


def files():
    return {str(path): path.is_dir() or path.read_bytes() for path in Path().rglob("*")}


def journals():
    return list(Path("../cache/journals").glob("*/*.journal"))


def undisturbed(command):
    """The batches and files of the command, which is run in a copy of the folder."""
    shutil.copytree(".", "../copy")
    os.chdir("../copy")
    batches, errors, status = attempt(command)
    assert status == 0, errors
    expected = files()
    os.chdir("../work")
    shutil.rmtree("../copy")
    return batches, expected


@pytest.mark.parametrize("command", JOBS)
def test_a_job_that_is_stopped_twice_repeats_no_batch_and_ends_in_the_same_files(command):
    batches, expected = undisturbed(command)
    assert attempt(command, 3)[2] == -signal.SIGKILL
    assert list(Path().rglob(".ssp-*"))
    assert attempt(command, 2, signal.SIGTERM)[2] == 128 + signal.SIGTERM
    assert journals()[0].stat().st_mode & 0o077 == 0
    rest, errors, status = attempt(command.replace("--threads 1", "--threads 2"))
    assert (rest, status) == (batches - 5, 0)
    assert errors.startswith("Resuming")
    assert files() == expected
    assert not list(Path("../cache/journals").iterdir())


def test_batches_that_wait_behind_an_unfinished_one_are_kept():
    def die_once_two_are_kept():
        while not (journals() and len(journal._index(io.BytesIO(journals()[0].read_bytes()))) >= 2):
            pass
        os.kill(os.getpid(), signal.SIGKILL)

    command = PREDICT.replace("--threads 1", "--threads 2")
    batches, expected = undisturbed(command)
    attempt(command, 0, die_once_two_are_kept)
    assert attempt(command)[0] <= batches - 2
    assert files() == expected


def change_last_protein():
    Path("in.fa").write_text(Path("in.fa").read_text() + "W\n")


def change_model():
    model = ssp.load("classic")
    model.contents.ensembles[0].weights["output_bias"][:, 0] += 1
    model.save("mine.h5")


@pytest.mark.parametrize("change", [change_last_protein, change_model, "--skip-invalid", "--precision float32"])
def test_a_changed_job_starts_afresh(change):
    shutil.copy(bundled("models/classic.h5"), "mine.h5")
    command = PREDICT.replace("classic", "mine.h5")
    attempt(command, 8, signal.SIGTERM)
    change() if callable(change) else (command := f"{command} {change}")
    batches, expected = undisturbed(command)
    assert attempt(command)[0] == batches
    assert files() == expected


def test_an_input_that_was_only_copied_anew_is_the_same():
    attempt(PREDICT, 8)
    os.utime("in.fa", (1, 1))
    assert attempt(PREDICT)[0] == 4


def test_jobs_that_read_different_pipes_keep_their_own_work():
    def reading(path):
        return lambda: setattr(sys, "stdin", Path(path).open())

    Path("other.fa").write_text(">first\nMKV\n" + Path("in.fa").read_text())
    command = PREDICT.replace("in.fa", "-")
    attempt(command, 8, prepare=reading("in.fa"))
    assert attempt(command, prepare=reading("other.fa"))[2] == 0
    assert attempt(command, prepare=reading("in.fa"))[0] == 4


def test_the_same_job_run_meanwhile_takes_nothing_from_the_first():
    batches, expected = undisturbed(PREDICT)

    def run_another():
        code = "from ssp import cli; from ssp.storage import journal as j; j.GRACE_SECONDS = j.WARNING_SECONDS = 0"
        code += "; cli.main()"
        environment = os.environ | {"PYTHONPATH": str(bundled("models").parent)}
        subprocess.run([sys.executable, "-c", code, *PREDICT.split()], check=True, env=environment)
        assert journals()

    computed, errors, status = attempt(PREDICT, 6, run_another)
    assert (computed, status) == (batches, 0)
    assert "running already" in errors
    assert files() == expected


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))  # room for the table, but not for the journal


def shrink_disk():
    real = shutil.disk_usage
    shutil.disk_usage = lambda path: real(path)._replace(free=journal._SPARE_BYTES + 5000)


@pytest.mark.parametrize(
    "prepare",
    [
        limit_file_size,
        shrink_disk,
        lambda: os.environ.update(SSP_CACHE_LIMIT="5KB"),
        lambda: os.environ.update(SSP_CACHE="in.fa/cache"),
    ],
)
def test_a_job_finishes_without_room_for_its_journal(prepare):
    _, expected = undisturbed(PREDICT)
    _, errors, status = attempt(PREDICT, prepare=prepare)
    assert (status, errors.count("cannot be resumed")) == (0, 1), errors
    assert files() == expected
    assert not journals()


def test_a_short_job_leaves_the_cache_alone(monkeypatch):
    monkeypatch.setattr(journal, "GRACE_SECONDS", 1000)
    attempt(PREDICT, 8)
    assert not journals()
