import bz2
import gzip
import lzma
import os
import shutil
from pathlib import Path

import pytest
from xopen import xopen

import ssp
from ssp.storage.files import open_text, write_text
from ssp.storage.locations import bundled
from ssp.storage.publish import publishing
from tests.made_up import made_up


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, text):
    with write_text(path) as stream:
        stream.write(text)


def read(path):
    with open_text(path) as stream:
        return stream.read()


def files():
    return {path.name: path.read_text() for path in Path().iterdir()}


def test_declared_outputs_wait_for_one_another_and_others_do_not():
    write("a", "old")
    Path("a").chmod(0o600)
    with publishing({"a": "table", "b": "table"}):
        for name in "abc":
            write(name, "new")
        assert (read("a"), Path("b").exists(), read("c")) == ("old", False, "new")
    assert files() == dict.fromkeys("abc", "new")
    assert Path("a").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_rename_brings_the_old_files_back(monkeypatch, failing):
    calls, real = iter(range(99)), Path.replace

    def replace(source, target):
        if next(calls) == failing:
            raise OSError(5, "Input/output error")
        return real(source, target)

    def job():
        with publishing({"a": "table", "b": "table"}):
            for name in "ab":
                write(name, "new")

    for name in "ab":
        write(name, "old")
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(ssp.InputError, match="Input/output error"):
        job()
    assert files() == dict.fromkeys("ab", "old")


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ([("model.h5", "predictions")], "an ssp model file"),
        ([("model.h5", "encoder")], "an ssp model file"),
        ([("p.h5", "model")], "an ssp predictions file"),
        ([("p.tsv.gz", "table")], "an ssp predictions file"),
        ([("data.tsv", "predictions")], "an ssp table file"),
        ([("z.png", "model"), ("z.png", "plot")], "named twice"),
        ([("link", "table")], "also an input"),
        ([("out.xlsx", "predictions")], "as .xlsx"),
        ([("out.json.gz", "table")], "as .json"),
    ],
)
def test_the_guard_refuses_before_the_work(outputs, message):
    shutil.copy(bundled("models/classic.h5"), "model.h5")
    shutil.copy(bundled("data/labelled.tsv"), "data.tsv")
    ssp.write_predictions(made_up(), "p.h5", "p.tsv.gz")
    write("input", "mine")
    os.link("input", "link")
    with pytest.raises(ssp.InputError, match=message), publishing(outputs, inputs=["input"]):
        pytest.fail("the work started")


def test_a_suffix_that_promises_another_format_is_refused():
    with pytest.raises(ssp.InputError, match=r"no \.json format"):
        ssp.write_predictions(made_up(), "out.json")


def unzstd(_):
    with xopen("a.zst", "rb") as stream:
        return stream.read()


@pytest.mark.parametrize(
    ("name", "decompress"),
    [("a.gz", gzip.decompress), ("a.bz2", bz2.decompress), ("a.XZ", lzma.decompress), ("a.zst", unzstd)],
)
def test_compression_is_written_by_suffix_and_read_by_content(name, decompress):
    write(name, text := "β\n" * 999)
    data = Path(name).read_bytes()
    assert b"partial" not in data
    assert decompress(data).decode() == text
    Path("renamed").write_bytes(data)
    assert read("renamed") == text
    Path("renamed").write_bytes(data[:-5])
    with pytest.raises(ssp.InputError, match="cut short"):
        read("renamed")


def test_an_input_that_shrinks_while_it_is_read_is_an_error():
    write("a", "line\n" * 100_000)
    with open_text("a") as stream:
        stream.readline()
        os.truncate("a", 0)
        with pytest.raises(ssp.InputError, match="changed while"):
            stream.read()


def test_an_input_that_changes_between_two_readings_of_a_run_is_an_error():
    write("a", "one\ntwo\n")
    with publishing({}):
        read("a")
        os.truncate("a", 4)
        with pytest.raises(ssp.InputError, match="changed while"):
            read("a")
    assert read("a") == "one\n"
