import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given

import ssp
from ssp.core.targets import SS3, SS8
from ssp.write.cells import as_text
from tests.made_up import AWKWARD_IDS, OWN_LABELS, made_up, predictions, written

ROUNDING = 5.1e-5


def rows_of(text, dialect="excel"):
    return list(csv.DictReader(io.StringIO(text, newline=""), dialect=dialect))


@given(predictions())
def test_tsv_holds_the_strings_and_the_id(p):
    assert rows_of(written(p, "tsv"), "excel-tab") == [
        {"id": as_text(p.id), "sequence": p.sequence, "ss3": p.ss3, "ss8": p.ss8, "confidence": p.confidence_digits}
    ]


def test_tsv_names_own_labels():
    p = made_up(alphabet=OWN_LABELS)
    assert rows_of(written(p, "tsv"), "excel-tab") == [
        {"id": p.id, "sequence": p.sequence, "topology": p.states, "confidence": p.confidence_digits}
    ]


@pytest.mark.parametrize("alphabet", [SS3, SS8])
def test_tsv_is_training_data(tmp_path, alphabet):
    originals = [made_up(id, alphabet=alphabet, seed=seed) for seed, id in enumerate(AWKWARD_IDS)]
    ssp.write_predictions(originals, tmp_path / "out.tsv")
    chains = ssp.read_dataset(tmp_path / "out.tsv")
    assert [(chain.id, chain.labels) for chain in chains] == [(p.id, p.states) for p in originals]


def test_csv_has_netsurfps_columns_in_its_order():
    assert written(made_up(alphabet=SS8), "csv").split("\n")[0] == (
        "id,seq,n,q3,p[q3_H],p[q3_E],p[q3_C],q8,p[q8_G],p[q8_H],p[q8_I],p[q8_B],p[q8_E],p[q8_S],p[q8_T],p[q8_C],"
        "confidence,ambiguity"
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
def test_csv_ids_are_never_formulas(id):
    assert [row["id"] for row in rows_of(written(made_up(id, length=3), "csv"))] == [f"'{id}"] * 3


@given(predictions((SS3, SS8, OWN_LABELS)))
def test_jsonl_matches_the_attributes(p):
    (line,) = written(p, "jsonl").splitlines()
    record = json.loads(line)
    assert (record["model"], record["version"]) == ("toy", ssp.__version__)
    for name in ["id", "sequence", *(["ss3", "ss8"] if p.ss3 else ["labels"])]:
        assert record[name] == getattr(p, name)
    for name in ["probabilities", "confidence", "ambiguity", *(["state_probabilities"] if p.ss8 else [])]:
        np.testing.assert_allclose(np.float32(record[name]), getattr(p, name), atol=ROUNDING, strict=True)
