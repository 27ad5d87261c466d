"""The architecture page's examples, each taken through the whole product."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import ssp
from ssp.core import known_targets
from ssp.encoders import ENCODERS

PAGE = Path(__file__).parents[1] / "docs" / "architecture.md"


@pytest.fixture(autouse=True)
def extended(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    registries = [(each, each.copy()) for each in (ENCODERS, ssp.Target.kinds, known_targets._targets)]
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)), {"__name__": __name__})
    yield
    for registry, before in registries:
        registry.clear()
        registry.update(before)


def through_the_product(proteins, column, cell_of, encoder):
    """The predictions as read back from their file, and their scores."""
    rows = [f"p{n}\t{each[:120]}\t{cell_of(each[:120])}\t{n}\n" for n, each in enumerate(proteins[:40])]
    Path("data.tsv").write_text("".join([f"id\tsequence\t{column}\tcluster\n", *rows]))
    chains = ssp.read_dataset("data.tsv", labels=column)
    ssp.train(chains[:35], encoder, unlabelled=proteins[40:43], epochs=25, threads=1).save("model.h5")
    model = ssp.load("model.h5")
    ssp.write_predictions(model.predict_many(chains[35:]), "p.h5", "p.tsv", "p.csv", "p.jsonl", "p.html")
    assert column in Path("p.tsv").read_text().splitlines()[0]
    assert column in Path("p.csv").read_text().splitlines()[0]
    return list(ssp.read_predictions("p.h5")), ssp.evaluate(model, chains[35:])


def test_a_new_target(proteins):
    def contacts(sequence):
        return [3 if letter in "AVIL" else 1 if letter in "ST" else 0 for letter in sequence]

    found, scores = through_the_product(proteins, "contacts", lambda s: ",".join(map(str, contacts(s))), "sparse")
    assert found[0].tracks["contacts"].target.kind == "counts"
    np.testing.assert_array_equal(found[0].tracks["contacts"].values, contacts(found[0].sequence))
    assert json.loads(Path("p.jsonl").read_text().splitlines()[0])["contacts"] == contacts(found[0].sequence)
    assert scores.mae < 0.01


def test_a_new_encoder(proteins):
    def basic(sequence):
        return "".join("ny"[letter in "KR"] for letter in sequence)

    found, scores = through_the_product(proteins, "basic", basic, "chemistry")
    assert found[0].states == basic(found[0].sequence)
    assert scores.accuracy > 99 > scores.baseline
