import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from ssp.core.targets import SS3, States
from tests.made_up import chain_of

PROTEINS = Path(__file__).parents[1] / "cases" / "fasta" / "database_headers.fasta"


def run(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def report(*arguments):
    return json.loads(run("evaluate", *arguments, "--json").stdout, parse_constant=pytest.fail)


@pytest.fixture
def chains():
    """Real sequences with arbitrary labels."""
    return [
        chain_of(name, letters, ("CCHHHHHHHCCEEEE" * 10)[: len(letters)], SS3, "00".ljust(len(letters), "1"))
        for name, letters in ssp.read_fasta(PROTEINS)
    ]


@pytest.fixture
def data(chains, tmp_path):
    ssp.write_dataset(chains, tmp_path / "data.tsv")
    return tmp_path / "data.tsv"


def test_json_and_text_give_the_librarys_figures(data, chains):
    model = ssp.load("classic")
    right = [a == b for c in chains for a, b in zip(c.ss3[2:], model.predict(c).ss3[2:], strict=True)]
    figures = report(data, "-m", "classic")
    assert figures == json.loads(json.dumps(ssp.evaluate(model, chains).as_dict()))
    assert figures["q3"] == pytest.approx(100 * sum(right) / len(right))
    assert (figures["residues"], figures["q8"]) == (len(right), None)
    assert min(figures[name] for name in ("sov", "kl", "ambiguity", "ece")) > 0
    low, high = figures["intervals"]["q3"]
    lines = [" ".join(line.split()) for line in run("evaluate", data, "-m", "classic").stdout.splitlines()]
    assert f"Q3 (%) {figures['q3']:.2f} {low:.2f} to {high:.2f}" in lines


def test_the_default_model_agrees_with_its_own_output(tmp_path):
    run("predict", PROTEINS, "-o", tmp_path / "own.tsv")
    assert report(tmp_path / "own.tsv", "--labels", "ss3")["q3"] == 100


@pytest.mark.parametrize("format", ["tsv", "ss2"])
def test_a_model_ties_with_its_saved_predictions(data, tmp_path, format):
    saved = tmp_path / "saved"
    run("predict", PROTEINS, "-m", "classic", "-f", format, "-o", saved if format == "tsv" else f"{saved}/")
    figures = report(data, "-m", "classic", "-p", saved)
    assert (figures["model"], figures["against"]["model"]) == ("classic", str(saved))
    assert figures["comparison"]["sov"] == {"difference": 0, "interval": [0, 0], "p": 1}
    assert figures["against"]["kl"] == (pytest.approx(figures["kl"], abs=0.002) if format == "ss2" else None)


def test_a_comparison_says_which_way_it_subtracts(data):
    text = run("evaluate", data, "-p", data, "-m", "classic").stdout
    difference = report(data, "-m", "classic")["q3"] - 100
    assert f"{difference:+.2f}" in text.partition(f"classic minus {data}")[2]


def test_a_model_of_own_labels_knows_its_column_and_its_training_chains(chains, tmp_path):
    alphabet = States("charged", "ny")
    pieces = [c.sequence[start : start + 20] for c in chains for start in range(0, 40, 10)]
    own = [
        chain_of(f"p{i}", piece, "".join("ny"[x in "DEKR"] for x in piece), alphabet, "1" * len(piece))
        for i, piece in enumerate(pieces)
    ]
    ssp.train(own[:12], "sparse", unlabelled=pieces, epochs=1, threads=1).save(tmp_path / "own.h5")
    ssp.write_dataset(own[9:], tmp_path / "own.tsv")
    figures = report(tmp_path / "own.tsv", "-m", tmp_path / "own.h5")
    assert (figures["chains"], figures["trained_on"], figures["q3"]) == (7, 3, None)
    assert list(figures["classes"]) == ["n", "y"]


@pytest.mark.skipif(not shutil.which("mmseqs"), reason="needs MMseqs2")
def test_homologues_in_the_training_set(data, chains, tmp_path):
    mutant = replace(chains[0], sequence=chains[0].sequence.replace("K", "R"))
    ssp.write_dataset([mutant], tmp_path / "train.tsv")
    assert report(data, "-p", data, "--training-set", tmp_path / "train.tsv", "--threads", 1)["homologues"] == 1


def test_library_counts_homologues(chains):
    assert ssp.evaluate(ssp.load("classic"), chains, training_set=iter(chains)).homologues == len(chains)


def test_misuse_and_bad_input(data):
    assert "two to compare" in run("evaluate", data, *["-m", "classic"] * 3, status=2).stderr
    assert "only once" in run("evaluate", "-", "-p", "-", status=2).stderr
    assert "FASTA" in run("evaluate", PROTEINS, "-m", "classic", status=1).stderr
