"""Every file of tests/cases/fasta, through the library and through the command."""

import csv
import io
import json
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from ssp.write.cells import without_mark

FOLDER = Path(__file__).parents[2] / "cases" / "fasta"
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def assert_mentions(message, case):
    for words in case["mention"]:
        assert words.lower() in message.lower()


@pytest.mark.parametrize("name", CASES)
def test_library(name):
    case = CASES[name]
    if case["outcome"] == "refuse":
        with pytest.raises(ssp.InputError) as refusal:
            list(ssp.read_fasta(FOLDER / name))
        assert_mentions(str(refusal.value), case)
        assert str(refusal.value).isprintable()
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [list(protein) for protein in ssp.read_fasta(FOLDER / name)] == case["records"]
    assert_mentions(" ".join(str(warning.message) for warning in caught), case)
    assert bool(caught) == (case["outcome"] == "warn" or name.startswith("bare"))


@pytest.fixture(scope="module")
def classic():
    return ssp.load("classic")


@pytest.mark.parametrize("name", CASES)
def test_command(name, classic, tmp_path):
    case, output = CASES[name], tmp_path / "out.tsv"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = CliRunner().invoke(
            cli, ["predict", "-m", "classic", str(FOLDER / name), "-o", str(output)], catch_exceptions=False
        )
    if case["outcome"] == "refuse":
        assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
        assert_mentions(result.stderr, case)
        assert not list(tmp_path.iterdir())
        return
    assert result.exit_code == 0
    assert_mentions(" ".join(str(warning.message) for warning in caught), case)
    rows = list(csv.DictReader(io.StringIO(output.read_text(encoding="utf-8")), dialect="excel-tab"))
    assert [[without_mark(row["id"]), row["sequence"]] for row in rows] == case["records"]
    for row in rows:
        assert len(row["ss3"]) == len(row["sequence"])
        assert row["ss3"] == classic.predict(row["sequence"]).ss3
