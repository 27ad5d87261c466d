"""scan, embed and models, and what all commands say and complete."""

import csv
import logging
import os
import re
import resource
import subprocess
import sys
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import click
import h5py
import numpy as np
import pytest
from click.shell_completion import BashComplete
from click.testing import CliRunner

import ssp
from ssp.cli import COMMANDS, cli
from ssp.compute import progress
from ssp.compute.graph import Graph
from ssp.core.alphabet import AMINO_ACIDS
from ssp.storage.locations import bundled
from ssp.write import embeddings, heat_map
from tests.cli.forked import run

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

PROTEINS = {"=a$^$<b>": "MKELAEKLAEELKKLG", "é/β": "GSKIKVTVEG"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "ssp")
    Path("in.fa").write_text("".join(f">{id} about\n{each}\n" for id, each in PROTEINS.items()), encoding="utf-8")


def invoke(command, **options):
    return CliRunner().invoke(cli, command.split(), catch_exceptions=False, **options)


def test_a_scan_is_a_table_and_a_heat_map(caplog):
    command = "scan in.fa -m classic --start 101 --positions 102,104-105 -o s.csv -o s.svg -o s.png"
    assert invoke(command).exit_code == 0
    assert caplog.messages[-1] == "Wrote the scan of 2 proteins, by classic, to s.csv, s.svg, s.png."
    header, *rows = csv.reader(Path("s.csv").read_text(encoding="utf-8").splitlines())
    expected = list(ssp.scan(ssp.load("classic"), PROTEINS, [2, 4, 5]))
    assert header == ["id", "position", "wild_type", "mutant", "helix", "strand", "coil"]
    assert rows[0][:4] == ["'=a$^$<b>", "102", "K", "A"]
    np.testing.assert_allclose(np.float64([row[4:] for row in rows]), [row[4:] for row in expected], atol=5.1e-5)
    assert Path("s.png").read_bytes().startswith(b"\x89PNG")
    assert ElementTree.parse("s.svg").getroot().tag.endswith("svg")
    first = Path("s.svg").read_bytes()
    invoke(command.removesuffix(" -o s.png"))
    assert Path("s.svg").read_bytes() == first


def test_each_cell_of_the_heat_map_lies_at_its_labels():
    rows = list(ssp.scan(ssp.load("classic"), "MKELAEKLAEELKKLG", "7-8"))
    for axes, state in zip(heat_map._figure(rows).axes, ["helix", "strand"], strict=False):
        across, down = ([label.get_text() for label in axis.get_ticklabels()] for axis in (axes.xaxis, axes.yaxis))
        assert state in axes.get_ylabel()
        for row in rows:
            cell = axes.images[0].get_array()[down.index(row.mutant), across.index(f"{row.wild_type}{row.position}")]
            assert cell == getattr(row, state)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("scan in.fa --positions 12", "has no position 12; it runs from 1 to 10"),
        ("scan in.fa --positions x", "--positions: 'x' is no position"),
        ("scan in.fa -o a.tsv -o b.tsv", "one table"),
        ("scan in.fa -o a.html", "does not write"),
        ("scan in.fa -o a.tsv -o a.svg", "up to 20 positions"),
        ("scan - -o a.tsv -o a.svg", "up to 20 positions"),
        ("scan in.fa -o in.fa", "also an input"),
        ("embed in.fa -o in.fa", "also an input"),
        ("embed in.fa -o e.h5.gz", "not compressed"),
        ("embed in.fa -o e.npy", "does not write"),
        ("embed in.fa -o -", "name one file"),
        ("embed missing.fa -o e.h5", "missing.fa: No such file"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(command, message, monkeypatch):
    monkeypatch.setattr(heat_map, "MAX_POSITIONS", 20)
    result = invoke(f"{command} -m classic", input=Path("in.fa").read_bytes())
    assert result.exit_code
    assert message in result.stderr
    assert (result.stdout, [path.name for path in Path().iterdir()]) == ("", ["in.fa"])


def test_features_are_read_with_h5py_alone(proteins, monkeypatch):
    monkeypatch.setattr(embeddings, "_BATCH_BYTES", 1000)
    expected = PROTEINS | {"long": "".join(proteins)[:2500]}
    Path("more.fa").write_text(f">long\n{expected['long']}\n")
    assert invoke("embed in.fa more.fa -m classic -o e.h5").exit_code == 0
    with h5py.File("e.h5") as file:
        assert (list(file["id"].asstr()), file.attrs["model"]) == (list(expected), "classic")
        assert all(dataset.fletcher32 for dataset in file.values())
        for start, end, sequence in zip(file["start"], file["end"], expected.values(), strict=True):
            one_hot = [[letter == each for each in AMINO_ACIDS] for letter in sequence]
            np.testing.assert_allclose(file["features"][start:end], one_hot, atol=1e-6)
            assert file["sequence"][start:end].tobytes().decode() == sequence
    assert "an ssp embeddings file" in invoke("predict in.fa -m classic -o e.h5").stderr


def test_the_features_are_those_that_the_model_predicts_from():
    model, sequence = ssp.load(threads=1), PROTEINS["é/β"]
    track = model.predictor.get().tracks(model.embed(sequence), np.array([len(sequence)]))[0]
    np.testing.assert_array_equal(track.probabilities, model.predict(sequence).predicted[0].probabilities)


def test_a_full_disk_stops_embedding_at_once(monkeypatch, proteins):
    def prepare():
        embeddings._BATCH_BYTES, real = 1, ssp.Model.embed_many
        ssp.Model.embed_many = lambda model, _: real(model, ((str(n), proteins[0]) for n in count()))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert run("embed in.fa -m classic --threads 1 -o e.h5", prepare) == ("Error: e.h5: File too large\n", 1)


def test_a_fetched_model_needs_no_compiling(monkeypatch, esm_folder):
    def row():
        return re.search("esm2-8m.*", invoke(f"models --esm-folder {esm_folder}").stdout)[0]

    monkeypatch.setenv("SSP_CACHE", "cache")
    assert re.search("downloaded +nothing", row())
    assert invoke("models --fetch esm2-8m").exit_code == 0
    assert re.search(r"downloaded +\d+ MB", row())
    assert re.search("esm2-35m.*needed", invoke(f"models --esm-folder {esm_folder}").stdout)
    monkeypatch.delattr(Graph, "serialised")
    assert len(ssp.load("esm2-8m", device="cpu", threads=1).predict("MKV").ss3) == 3


def test_fetching_fails_if_nothing_could_be_kept(monkeypatch):
    monkeypatch.setenv("SSP_CACHE", "in.fa/cache")
    assert "set SSP_CACHE" in invoke("models --fetch compact").stderr


def test_without_a_terminal_progress_is_logged_less_and_less_often(monkeypatch, caplog):
    monkeypatch.setattr(progress, "monotonic", count().__next__)
    token = progress.enabled.set(True)
    with progress.progress("Predicting", 2000, "residues") as advance:
        for _ in range(1000):
            advance(2)
    progress.enabled.reset(token)
    assert caplog.messages[0] == "Predicting: 20 residues of 2,000 (1%) after 0:00:10."
    assert [line[-6:-1] for line in caplog.messages[1:]] == [
        "00:20",
        "00:40",
        "01:20",
        "02:40",
        "05:20",
        "10:20",
        "15:20",
    ]


@pytest.mark.parametrize("job", ["predict", "scan", "embed"])
def test_quiet_leaves_only_warnings(job):
    def impatient():
        progress._FIRST_WAIT_SECONDS = 0

    Path("gaps.fa").write_text(">a\nMKEL--AEKL\n")
    command = f"{job} gaps.fa -m classic -o out"
    lines = run(command, impatient)[0].splitlines()
    assert [line.split()[0] for line in (lines[0], lines[-1])] == ["Warning:", "Wrote"]
    assert "(100%)" in lines[-2]
    assert run(f"{command} --quiet", impatient) == (lines[0] + "\n", 0)


def every_command():
    for name in COMMANDS:
        command = cli.get_command(click.Context(cli), name)
        for sub, each in getattr(command, "commands", {"": command}).items():
            yield f"{name} {sub}".split(), each


def test_every_command_that_reports_can_be_quiet_and_every_path_completes():
    for words, command in every_command():
        assert any("--quiet" in each.opts for each in command.params) or words == ["cache"], words
        for each in command.params:
            if re.search(r"FILE|FOLDER|OUT|INPUT|DATA|FASTA|REFERENCE|\.h5|\.tsv", each.metavar or each.name.upper()):
                kinds = [item.type for item in each.shell_complete(click.Context(command), "")]
                assert {"file", "dir"} & set(kinds) or each.name == "json_output", (words, each.name)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sc", ["scan"]),
        ("models --fetch c", ["classic", "compact"]),
        ("train data.tsv --encoder sp", ["sparse"]),
        ("predict in", ["file"]),
    ],
)
def test_completion(line, expected):
    *words, begun = line.split()
    items = BashComplete(cli, {}, "ssp", "_SSP_COMPLETE").get_completions(words, begun)
    assert ([item.value for item in items if item.type == "plain"] or [item.type for item in items]) == expected


def test_the_manuals_line_sets_up_completion_in_bash():
    Path("ssp").write_text(f'#!/bin/sh\ncd "{bundled("models").parent}" && exec "{sys.executable}" -m ssp "$@"\n')
    Path("ssp").chmod(0o755)
    setup = re.search(r".*bash_source[^#\n]*", (Path(__file__).parents[2] / "docs/scaling.md").read_text())[0]
    script = f"""{setup}
        COMP_WORDS=(ssp predict -m esm2-6) COMP_CWORD=3
        _ssp_completion ssp
        echo "${{COMPREPLY[@]}}" """
    environment = os.environ | {"PATH": f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}"}
    assert (
        subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=environment).stdout == "esm2-650m\n"
    )
