import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from ssp.core.targets import SS3, States
from tests.made_up import chain_of, made_up, needs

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


@needs("mmseqs")
def test_a_model_of_own_labels_knows_its_column_and_its_training_chains(chains, tmp_path):
    alphabet = States("charged", "ny")
    pieces = [made_up(length=20, seed=seed).sequence for seed in range(16)]
    own = [
        chain_of(f"p{i}", piece, "".join("ny"[x in "DEKR"] for x in piece), alphabet, "1" * len(piece), f"c{i}")
        for i, piece in enumerate(pieces)
    ]
    ssp.train(own[:12], "sparse", unlabelled=pieces, epochs=1, threads=1).save(tmp_path / "own.h5")
    ssp.write_dataset(own[9:], tmp_path / "own.tsv")
    ssp.write_dataset(own[:12], tmp_path / "train.tsv")
    training = "--training-set", tmp_path / "train.tsv", "--threads", 1
    figures = report(tmp_path / "own.tsv", "-m", tmp_path / "own.h5", *training)
    assert (figures["chains"], figures["trained_on"], figures["q3"]) == (7, 3, None)
    assert list(figures["classes"]) == ["n", "y"]


@needs("mmseqs")
def test_homologues_in_the_training_set(data, chains, tmp_path):
    mutant = replace(chains[0], sequence=chains[0].sequence.replace("K", "R"))
    ssp.write_dataset([mutant], tmp_path / "train.tsv")
    assert report(data, "-p", data, "--training-set", tmp_path / "train.tsv", "--threads", 1)["homologues"] == 1


@needs("mmseqs")
def test_library_counts_homologues(chains):
    """No sequence is the same on both sides, so only a search can find the relative."""
    mutant = replace(chains[0], sequence=chains[0].sequence.replace("K", "R"))
    scores = ssp.evaluate(ssp.load("classic", threads=1), chains, training_set=iter([mutant]))
    assert (scores.homologues, scores.trained_on) == (1, 0)


def test_without_fingerprints_only_a_training_set_tells_what_was_trained_on(data, chains, monkeypatch):
    monkeypatch.setattr(ssp.Model, "has_seen", lambda self, sequence: None)
    assert report(data, "-m", "classic")["trained_on"] is None
    assert "trained on: unknown" in run("evaluate", data, "-m", "classic").stdout
    assert report(data, "-m", "classic", "--training-set", data)["trained_on"] == len(chains)


def test_each_chains_scores(data, chains, tmp_path):
    ssp.write_dataset([replace(chains[0], id="=1+1"), *chains[1:]], data)
    figures = report(data, "-m", "classic", "--per-chain", tmp_path / "chains.csv")
    rows = list(csv.DictReader((tmp_path / "chains.csv").read_text().splitlines()))
    assert [row["id"] for row in rows] == ["'=1+1", *(chain.id for chain in chains[1:])]
    right = sum(float(row["q3"]) * int(row["residues"]) for row in rows)
    assert right / figures["residues"] == pytest.approx(figures["q3"], abs=1e-3)
    both = run("evaluate", data, "-m", "classic", "-p", data, "--per-chain", "-").stdout
    models = [row["model"] for row in csv.DictReader(both.splitlines(), delimiter="\t")]
    assert models == ["classic"] * len(chains) + [str(data)] * len(chains)


def test_the_table_of_chains_does_not_replace_an_input(data):
    before = data.read_bytes()
    run("evaluate", data, "-m", "classic", "--per-chain", data, status=1)
    assert data.read_bytes() == before


def test_every_shared_target_is_scored_unless_some_are_picked(tmp_path):
    data, tool = tmp_path / "data.tsv", tmp_path / "tool.tsv"
    data.write_text("id\tsequence\tss3\trsa\tdisorder\na\tMKE\tCHH\t0.1,,0.5\t\nb\tGAV\t\t\t10-\n")
    tool.write_text("id\tss3\trsa\tphi\tdisorder\na\tCHC\t0.2,0.9,0.6\t1,2,3\t000\nb\tCCC\t0,0,0\t1,2,3\t111\n")
    figures = report(data, "-p", tool)
    assert (figures["chains"], figures["q3"]) == (1, pytest.approx(200 / 3))
    assert {name: each["residues"] for name, each in figures["targets"].items()} == {"rsa": 2, "disorder": 2}
    picked = report(data, "-p", tool, "--labels", "rsa")
    assert (picked["mean_error"], picked["q3"], picked["targets"]) == (pytest.approx(0.1), None, {})
    assert "disorder: 1 chains, 2 scored residues" in run("evaluate", data, "-p", tool).stdout
    with pytest.warns(ssp.InputWarning, match="classic is not scored on rsa"):
        run("evaluate", data, "-m", "classic", "--labels", "ss3,rsa")
    assert "labelled with rsa" in run("evaluate", data, "-m", "classic", "--labels", "rsa", status=1).stderr


def test_misuse_and_bad_input(data):
    assert "two to compare" in run("evaluate", data, *["-m", "classic"] * 3, status=2).stderr
    assert "only once" in run("evaluate", "-", "-p", "-", status=2).stderr
    assert "FASTA" in run("evaluate", PROTEINS, "-m", "classic", status=1).stderr
