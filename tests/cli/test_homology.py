import csv

import pytest
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from tests.structures.samples import LABELLED, needs_mmseqs

pytestmark = needs_mmseqs

CHAINS = ssp.read_dataset(LABELLED)


@pytest.fixture(autouse=True)
def own_table(tmp_path, monkeypatch):
    """As a spreadsheet saves it, with columns of the user's own and no structure."""
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "mine.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        rows = [(chain.id, chain.sequence, chain.mask, "a, b") for chain in CHAINS]
        csv.writer(stream).writerows([("ID", "Sequence", "order", "note"), *rows])


def homology(arguments):
    return CliRunner().invoke(cli, ["homology", *arguments.split()], catch_exceptions=False)


def rows_of(text):
    return list(csv.DictReader(text.splitlines(), dialect=csv.excel_tab))


def test_cluster_keeps_the_users_columns():
    assert rows_of(homology("cluster mine.csv").stdout) == [
        {"id": c.id, "sequence": c.sequence, "order": c.mask, "note": "a, b", "cluster": c.cluster} for c in CHAINS
    ]


def test_split_writes_both_parts():
    assert homology("split mine.csv --train a.tsv --test b.tsv.gz").exit_code == 0
    train, test = (ssp.read_dataset(path, labels="order") for path in ("a.tsv", "b.tsv.gz"))
    assert sorted(chain.id for chain in train + test) == sorted(chain.id for chain in CHAINS)
    assert not {chain.cluster for chain in train} & {chain.cluster for chain in test}


def test_remove_takes_fasta_and_tables(tmp_path):
    sequences = {chain.id: chain.sequence for chain in CHAINS}
    (tmp_path / "trypsin.txt").write_text(f">trypsin\n{sequences['1A0J_A']}\n")
    (tmp_path / "capsid.txt").write_text(f"id\tsequence\ncapsid\t{sequences['1A8O_A']}\n")
    kept = {row["id"] for row in rows_of(homology("remove mine.csv trypsin.txt capsid.txt").stdout)}
    assert sequences.keys() - kept == {"1A0J_A", "4ZHL_U", "1A8O_A"}


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        ("split mine.csv --train a.tsv --test ./a.tsv", 2, "different files"),
        ("split mine.csv --train mine.csv --test b.tsv", 2, "also an input"),
        ("split mine.csv --train a.tsv --test no/b.tsv", 1, "cannot write"),
        ("remove mine.csv mine.csv -o a.tsv", 1, "nothing is left"),
        ("remove mine.csv typo.fasta -o a.tsv", 1, "typo.fasta: No such file"),
    ],
)
def test_a_refusal_writes_nothing(arguments, status, reason, tmp_path):
    result = homology(arguments)
    assert result.exit_code == status
    assert reason in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]
