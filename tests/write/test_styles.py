"""Every format takes any tracks, in any order."""

import csv
import io
import json
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import ssp
from ssp.core.known_targets import MEMBRANE, PHI, RSA
from ssp.core.targets import SS8
from ssp.write.styles import Layout
from tests.made_up import OWN_LABELS, written
from tests.write.made_up_tracks import EVERYTHING, LARGE, TINY, Counts, Parity, with_tracks

TARGETS = [*EVERYTHING, OWN_LABELS, TINY, LARGE, ssp.Angles("kappa"), Counts("contacts"), Parity("parity")]
models = st.lists(st.sampled_from(TARGETS), min_size=1, max_size=5, unique=True)


def assert_shows(found, p, name):
    """``found`` has an item for each residue. Disorder may be its letters or its probability."""
    values = p.tracks[name].values
    if name == "disorder" and len(p.tracks) > 1:
        values = p.disorder
    if isinstance(values, str):
        assert "".join(found) == values
    else:
        assert np.float64(found) == pytest.approx(values, abs=float(np.ptp(values)) / 1000)


@given(models)
@example(TARGETS)
@example([TINY])
@example([Parity("parity")])
def test_every_track_reaches_csv_jsonl_jalview_and_the_seqrecord(targets):
    p = with_tracks(targets)
    rows = list(csv.DictReader(io.StringIO(written(p, "csv"))))
    record = json.loads(written(p, "jsonl"))
    record.setdefault(record.get("alphabet"), record.get("labels"))
    annotations = p.to_seqrecord().letter_annotations
    jalview = {row[1]: row[-1].split("|") for row in csv.reader(written(p, "jalview").splitlines()[3:], "excel-tab")}
    for name in p.tracks:
        assert_shows([row[{"ss3": "q3", "ss8": "q8"}.get(name, name)] for row in rows], p, name)
        assert_shows(record[name], p, name)
        assert_shows(annotations["secondary_structure" if name == "ss3" else name], p, name)
        if name not in ("ss3", "ss8"):
            cells = [cell.split(",")[1].replace("?", ",") if "," in cell else cell for cell in jalview[f"ssp {name}"]]
            assert_shows(cells, p, name)


@given(models)
@example(TARGETS)
@example([TINY])
def test_every_track_is_drawn_and_every_one_of_letters_reaches_tsv_and_stockholm(targets):
    p = with_tracks(targets, length=60)
    texts = {node.text for node in ElementTree.fromstring(written(p, "svg")).iter()}
    assert {"exposure" if name == "rsa" else name for name in p.tracks} - {"ss3", "ss8"} <= texts or "label" in texts
    assert written(p, "html").endswith("</html>\n")
    letters = {name: track.values for name, track in p.tracks.items() if isinstance(track.values, str)}
    (row,) = csv.DictReader(io.StringIO(written(p, "tsv")), dialect="excel-tab")
    assert row.items() >= letters.items()
    assert ("confidence" in row) == bool(letters)
    if letters:
        lines = dict(line.split()[2:] for line in written(p, "stockholm").splitlines() if line.startswith("#=GR"))
        assert lines.pop("confidence") == row["confidence"]
        assert lines == {"SS" if name == "ss3" else name: text for name, text in letters.items()}


@pytest.mark.parametrize("format", ["fasta", "s4pred", "ss2", "horiz", "a3m"])
def test_formats_of_structure_find_it_behind_other_tracks(format):
    p = with_tracks([RSA, MEMBRANE, SS8])
    assert written(p, format) == written(ssp.Prediction(p.id, p.sequence, p.predicted[2:], p.origin), format)


def test_a_layout_offers_only_what_it_has():
    needs = ["", "letters", "ss3"]
    offered = [[need for need in needs if Layout([RSA, target]).offers(need)] for target in (PHI, MEMBRANE, SS8)]
    assert offered == [needs[:1], needs[:2], needs]


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "stockholm", "fasta", "svg"])
def test_letters_are_the_targets_own_choice_and_not_the_likeliest(format):
    @dataclass(frozen=True)
    class Decoded(ssp.States):
        def values(self, probabilities):
            return "y" * len(probabilities)

    text = written(with_tracks([Decoded("buried", "ny")], length=50), format)
    assert "y" * 50 in text or text.count(",y,") == 50


@pytest.mark.parametrize("format", ["ss2", "horiz", "a3m", "gff3", "jalview", "stockholm", "jsonl", "html", "svg"])
def test_an_output_that_names_the_model_names_its_weights_and_precision(format):
    text = written(with_tracks([SS8]), format)
    assert [word in text for word in ("toy", "0123456789ab", "int8")] == [True] * 3
