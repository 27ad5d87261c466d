import re
import shlex
import subprocess
from pathlib import Path

import pandas
import pytest
from Bio import AlignIO
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from tests.structures.samples import ROOT, needs_mkdssp, needs_mmseqs


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)


@needs_mkdssp
def test_the_recipes_run_as_written(capsys):
    shown = ""
    for program, *arguments in map(shlex.split, "".join(blocks("recipes.md", "sh")).splitlines()):
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert (program, result.exit_code) == ("ssp", 0), result.output
        shown += result.stdout
    exec("".join(blocks("recipes.md", "python")), {})

    assert re.search(r"(?m)^observed +[HEC]{60}$", shown)
    assert float(re.search(r"agreement\nubiquitin\t.*\t(\S+)", shown)[1]) > 0.7
    assert re.search(r"(?m)^ +80 +90 +100", capsys.readouterr().out)
    most_helical = pandas.read_csv("proteins.csv").sort_values("helix").iloc[-1]
    assert most_helical["description"].startswith("Myoglobin")
    assert "60A" in set(pandas.read_csv("4zhl.csv")["author_number"])
    assert len(AlignIO.read("family.sto", "stockholm")) == 2
    for command, library in [("family.sto", "rows.sto"), ("scan.tsv", "helix.tsv")]:
        assert Path(command).read_text() == Path(library).read_text()


def test_the_python_of_the_page_on_predicting_runs(capsys):
    exec("".join(blocks("predict.md", "python")), {})
    assert re.search("[HEC]{16}", capsys.readouterr().out)


@needs_mmseqs
def test_the_manuals_search_gives_an_alignment_that_is_pooled():
    trypsin, urokinase = (row.protein for row in ssp.read_alignment("data/family.a3m").rows)
    Path("query.fasta").write_text(f">trypsin\n{trypsin.sequence}\n")
    Path("database.fasta").write_text(f">urokinase\n{urokinase.sequence}\n" + Path("data/examples.fasta").read_text())
    (search,) = (block for block in blocks("alignments.md", "sh") if block.startswith("mmseqs"))
    subprocess.run(["sh", "-ec", f"export MMSEQS_NUM_THREADS=1\n{search}"], check=True, capture_output=True)
    assert [row.id for row in ssp.read_alignment("query.a3m").rows] == ["trypsin", "urokinase"]
