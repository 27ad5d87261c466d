import csv
import gzip
import io
import subprocess
import sys
from dataclasses import replace

import pytest
from Bio import AlignIO
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from ssp.core.targets import States
from ssp.storage.locations import bundled
from ssp.write.formats.registry import FORMATS
from tests.write.screen import Screen

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
NEDD8 = "MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG"
TWO = f">ubiquitin first\n{UBIQUITIN}\n>nedd8\n{NEDD8}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "two.fa").write_text(TWO)
    (tmp_path / "late.fa").write_text(TWO + ">bad\nMK?E\n")
    return tmp_path


@pytest.fixture
def no_prediction(monkeypatch):
    monkeypatch.setattr(ssp.Model, "predict_many", lambda *_: pytest.fail("the slow work started"))


def predict(arguments):
    return CliRunner().invoke(cli, ["predict", "-m", "classic", *arguments.split()], catch_exceptions=False)


def table(text):
    return list(csv.DictReader(io.StringIO(text), dialect="excel-tab"))


def test_the_default_is_the_librarys_result_as_tsv():
    expected = ssp.load("classic").predict_many([("ubiquitin", UBIQUITIN), ("nedd8", NEDD8)])
    assert table(predict("two.fa").stdout) == [
        {"id": p.id, "sequence": p.sequence, "ss3": p.ss3, "ss8": "", "confidence": p.confidence_digits}
        | {"description": description}
        for p, description in zip(expected, ["first", ""], strict=True)
    ]


def test_a_pipe_in_and_out_with_the_default_model_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ssp", "predict", "-"]
    done = subprocess.run(command, input=gzip.compress(TWO.encode()), capture_output=True, check=True)
    assert [row["id"] for row in table(done.stdout.decode())] == ["ubiquitin", "nedd8"]
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "numpy" in imported
    assert not imported & {
        "torch",
        "scipy",
        "gemmi",
        "matplotlib",
        "ssp.write.drawing.figure",
    }


def test_every_format_comes_from_one_pass(folder):
    result = predict("two.fa --quiet -o out " + " ".join(f"--format {name}" for name in FORMATS))
    assert (result.exit_code, result.output) == (0, "")
    assert (folder / "out" / "predictions.tsv").read_text() == predict("two.fa").stdout
    assert len(list((folder / "out").iterdir())) == 1 + sum(1 + each.one_protein for each in FORMATS.values())


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("late.fa -o out.tsv", 1, "late.fa, line 6, record 'bad'"),
        ("two.fa missing.fa", 1, "missing.fa: No such file"),
        ("--msa two.fa late.fa", 1, "late.fa, line 5, record 'bad'"),
        ("late.fa -o missing/out.tsv", 1, "cannot write missing/out.tsv"),
        ("two.fa -o ./two.fa", 1, "it is also an input"),
        ("two.fa -o .", 1, "it is a folder"),
        ("two.fa --target HHH", 1, "line 1, record 'ubiquitin': it has 76 residues, but the target has 3 states"),
        ("two.fa --target HHQ", 1, "unknown label 'Q' at position 3"),
        ("two.fa --target HH–H", 1, "is no state"),
        ("two.fa --target ...", 1, "leaves every position free"),
        ("two.fa -o out.pml --colour-by rsa", 1, "no track 'rsa' to colour by; choose from ss3, confidence"),
        ("two.fa --colour-by ss3", 2, "only the formats pymol and chimerax"),
        ("two.fa --all-rows", 2, "needs --msa"),
        ("two.fa --format xlsx", 2, "is not one of"),
        ("two.fa --format tsv --format csv", 2, "cannot share standard output"),
    ],
)
def test_mistakes_are_reported_before_the_work(folder, no_prediction, arguments, status, message):
    result = predict(arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["late.fa", "two.fa"]
    assert (folder / "two.fa").read_text() == TWO


def test_a_format_without_room_for_own_labels_is_refused_before_the_work(no_prediction):
    classic = ssp.load("classic")
    ensemble = replace(classic.contents.ensembles[0], targets=(States("topology", "Mio"),))
    ssp.Model("mine", replace(classic.contents, ensembles=(ensemble,)), classic.runtime).save("m.h5")
    result = predict("two.fa -m m.h5 --format horiz")
    assert result.exit_code == 1
    assert "horiz holds only secondary structure" in result.stderr


def test_skip_invalid_lists_the_bad_record_and_goes_on():
    with pytest.warns(ssp.InputWarning, match="skipped late.fa, line 6"):
        assert predict("late.fa --skip-invalid").stdout == predict("two.fa").stdout


def test_msa_gives_one_pooled_row_for_each_file(folder):
    (folder / "alone.a3m").write_text(f">ubiquitin first\n{UBIQUITIN}\n")
    pooled, alone = table(predict("--msa two.fa alone.a3m").stdout)
    assert alone == table(predict("two.fa").stdout)[0]
    assert pooled["confidence"] != alone["confidence"]
    assert pooled["ss3"] == ssp.predict_alignment(ssp.load("classic"), [UBIQUITIN, NEDD8]).ss3


def test_a_target_scores_the_designs_of_its_length_and_others_can_be_skipped(folder):
    (folder / "short.fa").write_text(">short\nMKELAEKL\n")
    own = ssp.load("classic").predict(UBIQUITIN).ss3
    with pytest.warns(ssp.InputWarning, match="record 'short': it has 8 residues"):
        result = predict(f"two.fa short.fa --skip-invalid -f summary --target {'.' * 16}{own[16:]}")
    same = sum(a == b for a, b in zip(own[16:], ssp.load("classic").predict(NEDD8).ss3[16:], strict=True))
    assert [row["agreement"] for row in table(result.stdout)] == ["1.0000", f"{same / 60:.4f}"]


def test_all_rows_keeps_the_columns_of_an_aligned_fasta_file(folder):
    rows = {"a": "MKEL---AEKL-", "b": "MRELG-SAERL-", "c": "-REL--TAERL-"}
    (folder / "in.afa").write_text("".join(f">{id}\n{text}\n" for id, text in rows.items()))
    alignment = AlignIO.read(io.StringIO(predict("--msa in.afa --all-rows -f stockholm").stdout), "stockholm")
    assert {row.id: row.seq for row in alignment} == rows


def on_a_terminal(arguments, monkeypatch, caplog):
    screen = Screen()
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setattr(sys, "stderr", Screen())
    caplog.clear()
    with caplog.at_level("INFO", "ssp"):
        cli(["predict", "--threads", "1", *arguments.split()], standalone_mode=False)
    return screen.getvalue(), caplog.text


def test_only_a_terminal_gets_the_view_and_only_a_small_default_job_the_tip(folder, monkeypatch, caplog):
    (folder / "many.fa").write_text("".join(f">{n}\n{NEDD8}\n" for n in range(70)))
    with caplog.at_level("INFO", "ssp"):
        assert CliRunner().invoke(cli, ["predict", "two.fa"]).stdout.startswith("id\tsequence")
    assert "esm2-650m" not in caplog.text
    shown, said = on_a_terminal("two.fa", monkeypatch, caplog)
    assert "76 residues" in shown
    assert "esm2-650m" in said
    for arguments in ("two.fa -m classic", "two.fa --quiet", "many.fa"):
        assert "esm2-650m" not in on_a_terminal(arguments, monkeypatch, caplog)[1]
    assert on_a_terminal("two.fa -f tsv", monkeypatch, caplog)[0].startswith("id\tsequence")


@pytest.mark.parametrize("format", [name for name, each in FORMATS.items() if each.holds != "all"])
def test_leaving_out_the_tracks_that_a_format_lacks_changes_no_byte(format, tmp_path):
    fasta, ours, whole = bundled("data/ubiquitin.fasta"), tmp_path / "ours", tmp_path / "whole"
    assert CliRunner().invoke(cli, ["predict", str(fasta), "-f", format, "-o", str(ours)]).exit_code == 0
    ssp.write_predictions(ssp.load().predict_many(ssp.read_proteins(fasta)), whole, format=format)
    assert ours.read_bytes() == whole.read_bytes()
