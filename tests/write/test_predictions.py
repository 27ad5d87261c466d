import gzip

import pytest

import ssp
from ssp.write.formats.registry import FORMATS
from tests.made_up import OWN_LABELS, made_up, written


def then_fail(*predictions):
    yield from predictions
    raise ssp.InputError("a bad record")


def never_read():
    pytest.fail("the work started")
    yield


def test_one_pass_fills_several_files_by_suffix(tmp_path):
    both = [made_up("a"), made_up("b", seed=1)]
    ssp.write_predictions(iter(both), tmp_path / "p.CSV", tmp_path / "p.fa.gz", tmp_path / "p.txt")
    assert (tmp_path / "p.CSV").read_text() == written(both, "csv")
    assert gzip.decompress((tmp_path / "p.fa.gz").read_bytes()).decode() == written(both, "fasta")
    assert (tmp_path / "p.txt").read_text() == written(both, "tsv")


def test_formats_pair_with_paths_in_order(tmp_path):
    ssp.write_predictions(made_up(), tmp_path / "a.csv", tmp_path / "b", format=["horiz", "ss2"])
    assert (tmp_path / "a.csv").read_text() == written(made_up(), "horiz")
    assert (tmp_path / "b").read_text() == written(made_up(), "ss2")


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_leaves_nothing_and_keeps_the_old_file(tmp_path, format):
    (tmp_path / "old").write_text("precious")
    with pytest.raises(ssp.InputError, match="a bad record"):
        ssp.write_predictions(then_fail(made_up("a"), made_up("b")), tmp_path / "new", format=format)
    with pytest.raises(ssp.InputError, match="a bad record"):
        ssp.write_predictions(then_fail(made_up()), tmp_path / "old", format=format)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old": "precious"}


@pytest.mark.parametrize("format", [*FORMATS, ["tsv", "ss2"]])
def test_an_unwritable_output_is_refused_before_the_work(tmp_path, format):
    with pytest.raises(ssp.InputError, match="cannot write"):
        ssp.write_predictions(never_read(), tmp_path / "missing" / "out", format=format)


@pytest.mark.parametrize(
    ("paths", "formats", "message"),
    [
        (["a", "b"], ["tsv"], "one output for each format"),
        (["a.tsv", "./a.tsv"], [], "named twice"),
        ([], ["tsv", "csv"], "cannot share standard output"),
        ([], ["hdf5"], "needs a file of its own"),
        (["a.png.gz"], [], "needs a file of its own"),
        (["folder/"], ["tsv"], "tsv is one file"),
        (["a"], ["xlsx"], "unknown format"),
        ([""], [], "name is empty"),
    ],
)
def test_an_impossible_request_is_refused_before_the_work(tmp_path, monkeypatch, paths, formats, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ssp.InputError, match=message):
        ssp.write_predictions(never_read(), *paths, format=formats)


def test_an_input_is_protected_under_any_name(tmp_path):
    (tmp_path / "in.fa").write_text(">a\nMK\n")
    (tmp_path / "link.fa").symlink_to("in.fa")
    with pytest.raises(ssp.InputError, match="also an input"):
        ssp.write_predictions(never_read(), tmp_path / "link.fa", inputs=[tmp_path / "in.fa"])


@pytest.mark.parametrize("format", FORMATS)
def test_own_labels_are_written_or_clearly_refused(tmp_path, format):
    prediction = made_up(alphabet=OWN_LABELS)
    if format in ("ss2", "horiz", "a3m"):
        with pytest.raises(ssp.InputError, match="this model predicts topology; choose from tsv"):
            ssp.write_predictions(prediction, tmp_path / "out", format=format)
    else:
        ssp.write_predictions(prediction, tmp_path / "out", format=format)
        assert (tmp_path / "out").stat().st_size > len(prediction)


def test_predictions_of_two_models_or_of_none_are_refused():
    with pytest.raises(ssp.InputError, match="cannot hold both"):
        written([made_up(), made_up(alphabet=OWN_LABELS)], "tsv")
    with pytest.raises(ssp.InputError, match="no proteins"):
        written([], "tsv")


def test_only_horiz_repeats_on_standard_output(capsys):
    assert written([made_up("a"), made_up("b")], "horiz").count("HFORMAT") == 2
    with pytest.raises(ssp.InputError, match="write to a folder"):
        ssp.write_predictions([made_up("a"), made_up("b")], format="ss2")
    assert capsys.readouterr().out == ""
