import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import ssp
from ssp.core.targets import SS3, SS8
from tests.made_up import AWKWARD_IDS, OWN_LABELS, made_up
from tests.write.made_up_tracks import ORIGIN, TINY, Counts, Parity, with_tracks

FORMAT_1, FORMAT_2 = (Path(__file__).parents[1] / "fixtures" / f"format{n}" / "predictions.h5" for n in (1, 2))


def contents(p):
    tracks = [(track.target, track.probabilities.tobytes(), track.ambiguity.tobytes()) for track in p.predicted]
    return p.id, p.description, p.sequence, p.origin, tracks


@pytest.mark.parametrize(
    "targets", [[SS8], [OWN_LABELS], [TINY, ssp.Angles("../a/b", 4), SS3, Counts("."), Parity("parity", 3)]]
)
def test_everything_survives_across_batches(tmp_path, targets):
    ids = [*AWKWARD_IDS, "β" * 300, "", "nul\0"]
    lengths = [1, 101_000, *range(1, 40)]
    originals = [
        replace(with_tracks(targets, ids[n % len(ids)], length, n), description="α chain " * (n // 2 % 3))
        for n, length in enumerate(lengths)
    ]
    ssp.write_predictions(iter(originals), tmp_path / "out.h5")
    found = ssp.read_predictions(tmp_path / "out.h5")
    assert all(contents(a) == contents(b) for a, b in zip(found, originals, strict=True))


def test_reading_long_proteins_holds_few_at_once(tmp_path):
    ssp.write_predictions([made_up(length=50_000)] * 40, tmp_path / "out.h5")
    tracemalloc.start()
    count = sum(1 for _ in ssp.read_predictions(tmp_path / "out.h5"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 40
    assert peak < (tmp_path / "out.h5").stat().st_size / 4


def test_a_file_of_format_1_still_opens():
    first, second = ssp.read_predictions(FORMAT_1)
    assert (first.id, first.sequence, first.ss3) == ("first", "MKELAEKL", "CHHHCEEC")
    assert first.origin == ("toy", "", "", "0.1.0")
    assert (second.id, second.ss3) == ("β-second", "E")
    assert second.probabilities[0] == pytest.approx([0.1, 0.8, 0.1])
    assert second.ambiguity == pytest.approx([0.02])


def test_a_file_of_format_2_still_opens():
    first, second = ssp.read_predictions(FORMAT_2)
    assert (first.id, first.description, first.sequence) == ("first", "a made-up α chain", "MKELAEKL")
    assert (second.id, second.description, second.sequence) == ("β-second", "", "MK")
    assert first.origin[:3] == ORIGIN[:3]
    assert list(first.tracks) == ["ss3", "ss8", "rsa", "phi", "membrane"]
    assert (first.ss8, first.membrane, second.ss8) == ("CHHHHHTC", "iiHHHHoo", "CH")
    assert first.rsa == pytest.approx([0.025, 0.525] * 4)
    assert first.phi == pytest.approx([-65, 55] * 4)
    assert (first.start, first.numbers[:4], first.chain.ss3) == (27, ("", "-1", "60", "60A"), "-CHHHHCC")
    assert (second.start, second.chain, second.wanted) == (1, None, ".H")


def edited(change):
    def spoil(path):
        with h5py.File(path, "a") as file:
            change(file)

    return spoil


def with_schema(change):
    def edit(file):
        about = json.loads(file.attrs["about"])
        change(about)
        file.attrs["about"] = np.bytes_(json.dumps(about))

    return edited(edit)


def refusal(stored, spoil, folder):
    path = folder / "spoilt.h5"
    path.write_bytes(stored.read_bytes())
    spoil(path)
    with pytest.raises(ssp.InputError) as raised:
        list(ssp.read_predictions(path))
    return str(raised.value)


DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "a residue changed": lambda path: path.write_bytes(path.read_bytes().replace(b"MKELAEKL", b"MKELAEKM")),
    "short of ids": edited(lambda file: file["id"].resize(1, axis=0)),
    "short of numbers": edited(lambda file: file["ambiguity"].resize(3, axis=0)),
    "a wrong length": edited(lambda file: file["length"].write_direct(np.int64([7, 1]))),
    "zeroed": edited(lambda file: file["probabilities"].write_direct(np.zeros_like(file["probabilities"]))),
}


@pytest.mark.parametrize("stored", [FORMAT_1, FORMAT_2], ids=["1", "2"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_refused(tmp_path, stored, damage):
    assert "truncated or damaged" in refusal(stored, DAMAGE[damage], tmp_path)


@pytest.mark.parametrize(("text", "changed"), [(b"first", b"firsu"), (b"made-up", b"made-uq"), (b"toy", b"tox")])
def test_one_flipped_bit_in_an_id_a_description_or_the_models_name_is_refused(tmp_path, text, changed):
    message = refusal(FORMAT_2, lambda path: path.write_bytes(path.read_bytes().replace(text, changed, 1)), tmp_path)
    assert "truncated or damaged" in message


@pytest.mark.parametrize(
    "spoil",
    [
        edited(lambda file: file.attrs.update(format_version=3)),
        with_schema(lambda about: about.update(numbering="from 27")),
        with_schema(lambda about: about["origin"].update(device="cpu")),
        with_schema(lambda about: about["tracks"][1].update(scale=0.5)),
        with_schema(lambda about: about["tracks"][1]["target"].update(kind="contacts")),
        with_schema(lambda about: about["tracks"][0]["target"].update(decoder="paths")),
    ],
)
def test_something_unknown_is_from_a_newer_release(tmp_path, spoil):
    assert "written by a newer ssp" in refusal(FORMAT_2, spoil, tmp_path)


def test_another_programs_file_is_not_called_damaged(tmp_path):
    assert "not an ssp predictions file" in refusal(FORMAT_2, lambda path: h5py.File(path, "w").close(), tmp_path)
