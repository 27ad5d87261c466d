import csv
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.write.cells import without_mark
from ssp.write.index import FileStems, Identity
from tests.made_up import AWKWARD_IDS, made_up, written


def index(folder):
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as text:
        return [(without_mark(row["id"]), row["file"]) for row in csv.DictReader(text, dialect="excel-tab")]


def contents(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in folder.iterdir()}


def save(folder, *ids, seed=0, **options):
    ssp.write_predictions([made_up(id, seed=seed) for id in ids], f"{folder}/", format="ss2", **options)


def test_every_protein_gets_its_own_file_inside_the_folder(tmp_path):
    ids = [*AWKWARD_IDS, "a", "a", "A", "a~2", "/etc/x", "..", "x" * 400, "x" * 401, "index", "NUL", "-rf"]
    originals = [made_up(id, seed=seed) for seed, id in enumerate(ids)]
    ssp.write_predictions(originals, tmp_path / "out", format="ss2")
    assert list(contents(tmp_path)) == ["out"]
    assert len(contents(tmp_path / "out")) == len(ids) + 1
    for (id, name), prediction in zip(index(tmp_path / "out"), originals, strict=True):
        assert id == prediction.id
        assert (tmp_path / "out" / name).read_text() == written(prediction, "ss2")


@given(st.lists(st.text("aA~2./\\_é -", max_size=4), max_size=30))
def test_stems_are_safe_and_distinct_whatever_the_case(ids):
    stems = list(map(FileStems({}).claim, [Identity.of(id, "MK") for id in ids]))
    assert len({stem.lower() for stem in stems}) == len(ids)
    assert all(re.fullmatch(r"\w[\w.~-]*", stem, re.ASCII) for stem in stems)


def test_one_protein_makes_a_file_unless_a_folder_is_named(tmp_path):
    ssp.write_predictions(made_up("P1"), tmp_path / "file", format="ss2")
    save(tmp_path / "folder", "P1")
    assert (tmp_path / "file").read_text() == (tmp_path / "folder" / "P1.ss2").read_text()


def test_several_formats_share_a_folder(tmp_path):
    ssp.write_predictions([made_up("a"), made_up("b")], tmp_path, format=["ss2", "horiz", "tsv", "hdf5"])
    expected = {"a.ss2", "a.horiz", "b.ss2", "b.horiz", "predictions.tsv", "predictions.h5", "index.tsv"}
    assert set(contents(tmp_path)) == expected
    assert [p.id for p in ssp.read_predictions(tmp_path / "predictions.h5")] == ["a", "b"]


def test_a_second_run_replaces_only_its_own_proteins(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    save(tmp_path, "a/b", "kept", "again", "again")
    newer = [replace(made_up(id), origin=made_up().origin._replace(model="newer")) for id in ("a|b", "again", "again")]
    ssp.write_predictions(newer, tmp_path, format="ss2")
    first, second = written(made_up(), "ss2"), written(newer[0], "ss2")
    assert [(id, (tmp_path / name).read_text()) for id, name in index(tmp_path)] == [
        ("a/b", first),
        ("kept", first),
        ("again", second),
        ("again", second),
        ("a|b", second),
    ]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_another_sequence_of_the_same_id_gets_another_file(tmp_path):
    save(tmp_path, "101")
    with pytest.warns(ssp.InputWarning, match="101~2"):
        save(tmp_path, "101", seed=1)
    save(tmp_path, "101", seed=1)
    assert [(tmp_path / name).read_text() for _, name in index(tmp_path)] == [
        written(made_up(seed=seed), "ss2") for seed in (0, 1)
    ]


def test_a_table_is_replaced_only_by_one_with_all_its_proteins(tmp_path):
    def tables_after(ids):
        ssp.write_predictions(map(made_up, ids), tmp_path, format=["tsv", "ss2"])
        rows = {path.stem: path.read_text().splitlines()[1:] for path in tmp_path.glob("pred*")}
        return {stem: "".join(row[0] for row in table) for stem, table in rows.items()}

    assert tables_after("ab") == {"predictions": "ab"}
    with pytest.warns(ssp.InputWarning, match="predictions~2.tsv"):
        assert tables_after("bc") == {"predictions": "ab", "predictions~2": "bc"}
    assert tables_after("abd") == {"predictions": "abd", "predictions~2": "bc"}


@pytest.mark.parametrize("format", ["ss2", "horiz", "a3m"])
def test_a_folder_whose_index_has_no_hashes_stays_usable(tmp_path, format):
    for id in "ab":
        ssp.write_predictions(made_up(id, 130), tmp_path / f"{id}.{format}")
    (tmp_path / "index.tsv").write_text(f"id\tfile\na\ta.{format}\nb\tb.{format}\n")
    with pytest.warns(ssp.InputWarning, match="b~2"):
        ssp.write_predictions([made_up("a", 130), made_up("b", seed=1)], tmp_path, format=format)
    assert index(tmp_path) == [("a", f"a.{format}"), ("b", f"b.{format}"), ("b", f"b~2.{format}")]


def test_a_table_in_an_index_without_hashes_is_known_by_its_rows(tmp_path):
    ssp.write_predictions(made_up("a"), tmp_path / "predictions.tsv")
    (tmp_path / "index.tsv").write_text("id\tfile\n\tpredictions.tsv\n")
    ssp.write_predictions([made_up("a"), made_up("b")], tmp_path, format=["tsv", "ss2"])
    assert [id for id, name in index(tmp_path) if name == "predictions.tsv"] == ["a", "b"]


def test_a_folder_and_a_file_cannot_share_a_name(tmp_path):
    with pytest.raises(ssp.InputError, match="named twice"):
        ssp.write_predictions(made_up("a"), tmp_path, tmp_path / "a.ss2", format=["ss2", "tsv"])
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", ["b.ss2", "index.tsv"])
def test_a_users_file_of_the_same_name_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ssp.InputError, match=f"{name}: it is not ssp's own output"):
        save(tmp_path, "a", "b")
    assert contents(tmp_path) == {name: b"mine"}


def test_an_earlier_output_is_protected_when_it_is_an_input(tmp_path):
    save(tmp_path, "a")
    with pytest.raises(ssp.InputError, match="also an input"):
        save(tmp_path, "a", inputs=[tmp_path / "a.ss2"])


def test_many_proteins_do_not_turn_a_file_into_a_folder(tmp_path):
    (tmp_path / "old.ss2").write_text("mine")
    with pytest.raises(ssp.InputError, match="write to a folder"):
        ssp.write_predictions([made_up("a"), made_up("b")], tmp_path / "old.ss2")
    assert contents(tmp_path) == {"old.ss2": b"mine"}


def test_an_interrupt_while_files_are_moved_restores_the_folder(tmp_path, monkeypatch):
    save(tmp_path, "a")
    before, move = contents(tmp_path), Path.replace

    def interrupted(source, target):
        if target == tmp_path / "c.ss2":
            raise KeyboardInterrupt
        return move(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path, "a", "b", "c")
    assert contents(tmp_path) == before


def test_jobs_can_share_a_new_folder(tmp_path):
    def overtaken():
        yield made_up("slow")
        save(tmp_path / "out", "quick")

    ssp.write_predictions(overtaken(), f"{tmp_path}/out/", format="ss2")
    assert index(tmp_path / "out") == [("quick", "quick.ss2"), ("slow", "slow.ss2")]
    assert set(contents(tmp_path / "out")) == {"quick.ss2", "slow.ss2", "index.tsv"}
