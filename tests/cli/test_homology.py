import csv
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from ssp.homology import tables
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
        {"ID": c.id, "Sequence": c.sequence, "order": c.mask, "note": "a, b", "cluster": c.cluster} for c in CHAINS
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
    kept = {row["ID"] for row in rows_of(homology("remove mine.csv trypsin.txt capsid.txt").stdout)}
    assert sequences.keys() - kept == {"1A0J_A", "4ZHL_U", "1A8O_A"}


def test_cluster_loses_nothing_of_the_table():
    Path("t.tsv").write_text("My set, 2024\nID\t\tSequence\tCluster\na\tx\tgigkflkeak\tmine\nb\ty, z\tGIGKFLWEAK\t\n")
    assert homology("cluster t.tsv -o t.csv").exit_code == 0
    assert Path("t.csv").read_text() == (
        'My set, 2024\nID,,Sequence,Cluster,previous_cluster\na,x,gigkflkeak,c1,mine\nb,"y, z",GIGKFLWEAK,c1,\n'
    )


def test_a_published_table_keeps_its_layout():
    published = Path(__file__).parents[1] / "read/published/published-table-b.csv"
    assert homology(f"cluster {published} -o out.csv").exit_code == 0
    assert [(chain.observed, chain.cluster) for chain in ssp.read_dataset("out.csv")] == [
        (chain.observed, cluster) for chain, cluster in zip(ssp.read_dataset(published), ["c1", "c2"], strict=True)
    ]


def test_remove_reads_a_table_from_a_pipe():
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write(f"id\tsequence\ncapsid\t{CHAINS[1].sequence}\n")
    with os.fdopen(reading):
        kept = {row["ID"] for row in rows_of(homology(f"remove mine.csv /dev/fd/{reading}").stdout)}
    assert {chain.id for chain in CHAINS} - kept == {CHAINS[1].id}


@pytest.mark.parametrize("failing", ["a.tsv", "b.tsv"])
def test_a_failed_split_leaves_both_old_parts(failing, monkeypatch):
    def write_or_fail(path, *table):
        if path == failing:
            raise ssp.InputError("the disk is full")
        write_table(path, *table)

    write_table = tables.write_table
    monkeypatch.setattr(tables, "write_table", write_or_fail)
    for name in ("a.tsv", "b.tsv"):
        Path(name).write_text("old")
    assert homology("split mine.csv --train a.tsv --test b.tsv").exit_code == 1
    assert Path("a.tsv").read_text() == Path("b.tsv").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        ("split mine.csv --train a.tsv --test ./a.tsv", 1, "named twice"),
        ("cluster mine.csv -o mine.csv", 1, "also an input"),
        ("split mine.csv --train mine.csv --test b.tsv", 1, "also an input"),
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
