"""Every file of tests/cases/reports and more_reports, through its command."""

import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ssp.cli import cli

FOLDERS = [Path(__file__).parents[1] / "cases" / name for name in ("reports", "more_reports")]
CASES = [
    pytest.param(folder / name, case, id=name)
    for folder in FOLDERS
    for name, case in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items()
]


@pytest.mark.filterwarnings("ignore::ssp.InputWarning")
@pytest.mark.parametrize(("path", "case"), CASES)
def test_report(path, case, monkeypatch):
    monkeypatch.chdir(path.parent)
    arguments = case["command"].replace("FILE", path.name).split()
    if arguments[0] == "predict":
        arguments += ["-m", "classic", "--threads", "1"]
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    if result.exit_code or not case.keys() & {"rows", "figures"}:
        assert "refuse" in case, result.stderr
        assert (result.exit_code, result.stdout) == (1, "")
        # A file's name may hold the very words that its refusal should.
        message = result.stderr.replace(path.name, "").lower()
        assert all(words.lower() in message for words in case["refuse"]), message
    elif "rows" in case:
        rows = csv.DictReader(io.StringIO(result.stdout), dialect="excel-tab")
        found = [{column: row[column] for column in each} for row, each in zip(rows, case["rows"], strict=True)]
        assert found == case["rows"]
    else:
        figures = json.loads(result.stdout)
        assert {name: figures[name] for name in case["figures"]} == pytest.approx(case["figures"], abs=1e-3)
