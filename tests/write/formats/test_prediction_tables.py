import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

import ssp
from ssp.core.known_targets import DISORDER, MEMBRANE, PHI, RSA
from ssp.core.targets import SS3, SS8
from ssp.write.cells import as_text
from tests.made_up import AWKWARD_IDS, OWN_LABELS, made_up, predictions, written
from tests.write.made_up_tracks import EVERYTHING, LARGE, TINY, spelled, with_tracks

ROUNDING = 5.1e-5


def rows_of(text, dialect="excel"):
    return list(csv.DictReader(io.StringIO(text, newline=""), dialect=dialect))


@given(predictions())
def test_tsv_holds_the_strings_and_the_id(p):
    assert rows_of(written(p, "tsv"), "excel-tab") == [
        {
            "id": as_text(p.id),
            "sequence": p.sequence,
            "ss3": p.ss3,
            "ss8": p.ss8,
            "confidence": p.confidence_digits,
            "description": "",
        }
    ]


def test_tsv_names_own_labels():
    p = made_up(alphabet=OWN_LABELS)
    assert rows_of(written(p, "tsv"), "excel-tab") == [
        {"id": p.id, "sequence": p.sequence, "topology": p.states, "confidence": p.confidence_digits, "description": ""}
    ]


@pytest.mark.filterwarnings("ignore:.*ss3 contradicts ss8")
@pytest.mark.parametrize("alphabet", [SS3, SS8])
def test_tsv_is_training_data(tmp_path, alphabet):
    originals = [made_up(id, alphabet=alphabet, seed=seed) for seed, id in enumerate([*AWKWARD_IDS, "'=1", "'a"])]
    ssp.write_predictions(originals, tmp_path / "out.tsv")
    chains = ssp.read_dataset(tmp_path / "out.tsv")
    assert [(chain.id, chain.labels) for chain in chains] == [(p.id, p.states) for p in originals]


def test_csv_has_netsurfps_columns_in_its_order():
    assert written(made_up(alphabet=SS8), "csv").split("\n")[0] == (
        "id,seq,n,q3,p[q3_H],p[q3_E],p[q3_C],q8,p[q8_G],p[q8_H],p[q8_I],p[q8_B],p[q8_E],p[q8_S],p[q8_T],p[q8_C],"
        "confidence,ambiguity,description"
    )


@given(predictions((SS3, SS8, OWN_LABELS)))
def test_csv_holds_every_value_under_its_name(p):
    rows = rows_of(written([p, p], "csv"))
    assert rows[: len(p)] == rows[len(p) :]
    column = {name: [row[name] for row in rows[: len(p)]] for name in rows[0]}
    assert {id.removeprefix("'") for id in column["id"]} == {p.id}
    assert "".join(column["seq"]) == p.sequence
    assert column["n"] == [str(n + 1) for n in range(len(p))]
    own = {SS3: "q3", SS8: "q8", OWN_LABELS: "topology"}[p.alphabet]
    assert "".join(column[own]) == p.states
    expected = {"confidence": p.confidence, "ambiguity": p.ambiguity}
    expected |= {f"p[{own}_{s}]": p.state_probabilities[:, i] for i, s in enumerate(p.alphabet.letters)}
    if p.ss3:
        assert "".join(column["q3"]) == p.ss3
        expected |= {f"p[q3_{s}]": p.probabilities[:, i] for i, s in enumerate("HEC")}
    for name, values in expected.items():
        np.testing.assert_allclose(np.float64(column[name]), values, atol=ROUNDING)


@pytest.mark.parametrize("id", ["=1+1", "+A1", "-2+3", "@SUM(A1)", '=HYPERLINK("x","y")', "\t=1", " =1"])
def test_ids_are_never_formulas(id):
    assert [row["id"] for row in rows_of(written(made_up(id, length=3), "csv"))] == [f"'{id}"] * 3
    assert [row["id"] for row in rows_of(written(made_up(id), "tsv"), "excel-tab")] == [f"'{id}"]


def test_own_letters_are_never_formulas_and_read_back(tmp_path):
    p = spelled({ssp.States("=charge", "+-"): "-++-"})
    ssp.write_predictions(p, tmp_path / "out.tsv")
    (row,) = rows_of((tmp_path / "out.tsv").read_text(), "excel-tab")
    assert (row["'=charge"], row["confidence"]) == ("'-++-", "9999")
    assert ssp.read_dataset(tmp_path / "out.tsv", labels="=charge")[0].labels == "-++-"


def test_csv_has_all_of_netsurfps_columns_in_its_order_and_then_ours():
    p = with_tracks(EVERYTHING[::-1])
    rows = rows_of(written(p, "csv"))
    assert ",".join(rows[0]) == (
        "id,seq,n,rsa,asa,q3,p[q3_H],p[q3_E],p[q3_C],q8,p[q8_G],p[q8_H],p[q8_I],p[q8_B],p[q8_E],p[q8_S],p[q8_T],"
        "p[q8_C],phi,psi,disorder,confidence,ambiguity,"
        "membrane,p[membrane_H],p[membrane_B],p[membrane_S],p[membrane_i],p[membrane_o],description"
    )
    for name, rounding in {"rsa": ROUNDING, "disorder": ROUNDING, "asa": 0.0051, "phi": 0.0051, "psi": 0.0051}.items():
        assert [float(row[name]) for row in rows] == pytest.approx(getattr(p, name), abs=rounding)
    assert [float(row["confidence"]) for row in rows] == pytest.approx(p.tracks["ss3"].confidence, abs=ROUNDING)


def test_jsonl_has_every_track_under_its_attributes_name():
    p = with_tracks(EVERYTHING)
    record = json.loads(written(p, "jsonl"))
    for name in ["rsa", "asa", "phi", "psi", "disorder"]:
        assert record[name] == pytest.approx(getattr(p, name), abs=0.0051)
    assert (record["ss8"], record["membrane"], record["membrane_letters"]) == (p.ss8, p.membrane, "HBSio")
    np.testing.assert_allclose(record["membrane_probabilities"], p.tracks["membrane"].probabilities, atol=ROUNDING)


def test_tsv_adds_letters_after_its_columns_and_leaves_netsurfps_numbers_to_csv():
    p = with_tracks([*EVERYTHING, TINY])
    (row,) = rows_of(written(p, "tsv"), "excel-tab")
    assert list(row) == ["id", "sequence", "ss3", "ss8", "confidence", "disorder", "membrane", "tiny", "description"]
    assert (row["disorder"], row["membrane"]) == (p.tracks["disorder"].values, p.membrane)


def test_a_tsv_of_numbers_and_angles_is_training_data(tmp_path):
    targets = [TINY, LARGE, RSA, PHI, ssp.Angles("kappa"), MEMBRANE]
    p = with_tracks(targets)
    ssp.write_predictions(p, tmp_path / "out.tsv")
    (chain,) = ssp.read_dataset(tmp_path / "out.tsv", labels=list(p.tracks))
    for track in p.predicted[:-1]:
        labels = chain.labels_of(track.target.name)
        assert type(labels.target) is type(track.target)
        assert labels.values == pytest.approx(track.values, abs=float(np.ptp(track.values)) / 5000)
    assert chain.labels_of("membrane").values == p.membrane


def test_a_users_lone_column_called_disorder_keeps_its_letters():
    assert written(with_tracks([DISORDER]), "csv").startswith("id,seq,n,disorder,p[disorder_0],p[disorder_1],conf")


def test_a_users_target_takes_the_place_of_nothing_else():
    p = with_tracks([SS3, RSA, *(replace(LARGE, name=name) for name in ["asa", "confidence", "model", "n"])])
    names = written(p, "csv").split("\n")[0].split(",")
    assert len(names) == len(set(names))
    record = json.loads(written(p, "jsonl"))
    assert record["model"] == "toy"
    assert record["confidence"] == pytest.approx(p.confidence, abs=ROUNDING)
    assert record["asa"] == pytest.approx(p.tracks["asa"].values, abs=0.051)
    assert record["model_track"] == pytest.approx(p.tracks["model"].values, abs=0.051)


@given(predictions((SS3, SS8, OWN_LABELS)))
def test_jsonl_matches_the_attributes(p):
    (line,) = written(p, "jsonl").splitlines()
    record = json.loads(line)
    assert (record["model"], record["version"]) == ("toy", ssp.__version__)
    texts = {"ss3": p.ss3, "ss8": p.ss8} if p.ss3 else {"alphabet": "topology", "labels": p.states}
    assert record.items() >= {"id": p.id, "sequence": p.sequence, **texts}.items()
    for name in ["probabilities", "confidence", "ambiguity", *(["state_probabilities"] if p.ss8 else [])]:
        np.testing.assert_allclose(np.float32(record[name]), getattr(p, name), atol=ROUNDING, strict=True)
