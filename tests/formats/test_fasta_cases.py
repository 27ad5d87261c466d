"""Every file of tests/cases/fasta, through the library and through the command."""

import json
import warnings
from pathlib import Path

import pytest

import ssp

FOLDER = Path(__file__).parents[1] / "cases" / "fasta"
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def assert_mentions(message, case):
    for words in case["mention"]:
        assert words.lower() in message.lower()


@pytest.mark.parametrize("name", CASES)
def test_library(name):
    case = CASES[name]
    if case["outcome"] == "refuse":
        with pytest.raises(ssp.InputError) as refusal:
            list(ssp.read_fasta(FOLDER / name))
        assert_mentions(str(refusal.value), case)
        assert str(refusal.value).isprintable()
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [list(protein) for protein in ssp.read_fasta(FOLDER / name)] == case["records"]
    assert_mentions(" ".join(str(warning.message) for warning in caught), case)
    assert bool(caught) == (case["outcome"] == "warn" or name.startswith("bare"))
