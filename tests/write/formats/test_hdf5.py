from pathlib import Path

import h5py
import numpy as np
import pytest

import ssp
from ssp.core.targets import SS3, SS8
from tests.made_up import AWKWARD_IDS, OWN_LABELS, made_up

STORED = Path(__file__).parents[2] / "fixtures" / "format1" / "predictions.h5"


@pytest.mark.parametrize("alphabet", [SS3, SS8, OWN_LABELS])
def test_every_number_survives_across_buffers_and_reads(tmp_path, alphabet):
    lengths = [1, 120_000, *range(1, 300)]
    originals = [made_up(AWKWARD_IDS[n % 10], length, alphabet, n) for n, length in enumerate(lengths)]
    ssp.write_predictions(iter(originals), tmp_path / "out.h5")
    for found, p in zip(ssp.read_predictions(tmp_path / "out.h5"), originals, strict=True):
        assert (found.id, found.sequence, found.alphabet, found.model) == (p.id, p.sequence, alphabet, "toy")
        assert np.array_equal(found.state_probabilities, p.state_probabilities)
        assert np.array_equal(found.ambiguity, p.ambiguity)


def test_a_file_of_format_1_still_opens():
    first, second = ssp.read_predictions(STORED)
    assert (first.id, first.sequence, first.ss3, first.model) == ("first", "MKELAEKL", "CHHHCEEC", "toy")
    assert (second.id, second.ss3) == ("β-second", "E")
    assert second.probabilities[0] == pytest.approx([0.1, 0.8, 0.1])
    assert second.ambiguity == pytest.approx([0.02])


def newer(path):
    with h5py.File(path, "a") as file:
        file.attrs["format_version"] = 3


def truncated(path):
    path.write_bytes(path.read_bytes()[:-100])


def foreign(path):
    h5py.File(path, "w").close()


def one_bit_flipped(path):
    path.write_bytes(path.read_bytes().replace(b"MKELAEKL", b"MKELAEKM"))


def short_of_ids(path):
    with h5py.File(path, "a") as file:
        file["id"].resize(1, axis=0)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer ssp"),
        (truncated, "truncated or damaged"),
        (one_bit_flipped, "truncated or damaged"),
        (short_of_ids, "truncated or damaged"),
        (foreign, "not an ssp predictions file"),
    ],
)
def test_an_unusable_file_gets_a_clear_error(tmp_path, spoil, message):
    path = tmp_path / "spoilt.h5"
    path.write_bytes(STORED.read_bytes())
    spoil(path)
    with pytest.raises(ssp.InputError, match=message):
        list(ssp.read_predictions(path))
