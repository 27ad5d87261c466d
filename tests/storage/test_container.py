import os
import random
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

import ssp
from ssp.storage import container
from ssp.storage.container import NewerFile, append_rows, create_container, open_container, read_arrays, write_arrays
from tests.made_up import made_up

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
ARRAYS = {
    "matrix": np.eye(9),
    "vector": np.ones(3),
    "zeros": np.zeros((2, 2)),
    "number": np.array(3.5),
    "none": np.zeros(0),
}


@pytest.fixture
def path(tmp_path):
    with create_container(tmp_path / "a.h5", "toy", 1) as file:
        file.attrs["note"] = "some text"
        write_arrays(file, "arrays", ARRAYS)
        append_rows(file, "rows", np.arange(100))
    return tmp_path / "a.h5"


def read(path):
    with open_container(path, "toy", 1) as file:
        return read_arrays(file["arrays"])


def test_arrays_come_back_even_while_h5py_has_the_file_open(path):
    with h5py.File(path):
        np.testing.assert_equal(read(path), ARRAYS)
    with open_container(path, "toy", 1), h5py.File(path) as file:
        assert file.attrs["format"] == "ssp toy"


def test_nothing_is_stamped_with_the_time(path):
    with h5py.File(path) as file:
        assert not any(h5py.h5g.get_objinfo(array.id).mtime for array in file["arrays"].values())


def virtual(file):
    layout = h5py.VirtualLayout((1,), "f4")
    layout[:] = h5py.VirtualSource("other.h5", "x", (1,))
    file.create_virtual_dataset("x", layout)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda file: file.attrs.update(format_version=99), "written by a newer ssp"),
        (lambda file: file["rows"].resize((1000,)), "never written"),
        (lambda file: file.create_dataset("x", (3,), "f4"), "never written"),
        (lambda file: file.update(x=h5py.ExternalLink("other.h5", "x")), "is a link"),
        (lambda file: file.create_dataset("x", (1,), "u1", external=[("other", 0, 1)]), "another file"),
        (virtual, "another file"),
    ],
)
def test_an_edited_file_is_refused_for_its_real_reason(path, edit, message):
    with h5py.File(path, "r+") as file:
        edit(file)
    with pytest.raises(ssp.InputError, match=message):
        read(path)


def test_changed_text_is_damage(path):
    path.write_bytes(path.read_bytes().replace(b"some text\0", b"same text\0"))
    with pytest.raises(ssp.InputError, match="note has changed"):
        read(path)


@pytest.mark.parametrize("name", ["matrix", "vector"])
def test_a_chunk_of_zeros_is_damage(path, name):
    with h5py.File(path) as file:
        chunk = file["arrays"][name].id.get_chunk_info(0)
    with path.open("r+b") as raw:
        raw.seek(chunk.byte_offset)
        raw.write(bytes(chunk.size))
    with pytest.raises(ssp.InputError, match="damaged"):
        read(path)


def test_a_readers_own_errors_are_not_damage(path):
    with pytest.raises(KeyError), open_container(path, "toy", 1):
        {}["bug"]
    with pytest.raises(ssp.InputError, match=r"a.h5: written by a newer ssp \(pool x\)"):  # noqa: SIM117
        with open_container(path, "toy", 1):
            raise NewerFile("pool x")


def test_ctrl_c_inside_hdf5_stops_a_long_job_soon_and_keeps_the_old_file(path, monkeypatch):
    before, attempt, signals = path.read_bytes(), container._FailsOnClose._attempt, [signal.SIGINT]

    def interrupted(*arguments):
        if signals:
            signal.raise_signal(signals.pop())
        return attempt(*arguments)

    def job():
        with create_container(path, "toy", 1) as file:
            file.flush()
            for _ in range(1000):
                time.sleep(0.01)
            pytest.fail("the signal waited for the file to close")

    monkeypatch.setattr(container._FailsOnClose, "_attempt", interrupted)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        job()
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    assert path.read_bytes() == before


def model_content(path):
    contents = ssp.load(path).contents
    parts = [(part.weights, part.targets, part.pool, part.training) for part in contents.ensembles]
    return parts, contents.encoder.name, contents.trained_on


def predictions_content(path):
    return [(p.id, p.origin, p.sequence, p.state_probabilities, p.ambiguity) for p in ssp.read_predictions(path)]


def unprovable(data):
    """Format 1 keeps the ids and three names with no checksum: their letters, and the ids' places in the heap."""
    texts = [b"first", "β-second".encode(), b"toy\0", b"ss3\0", b"HEC\0", b"ssp 0.1.0"]
    spans = [(data.index(text), len(text)) for text in texts]
    with h5py.File(FORMAT_1 / "predictions.h5") as file:
        spans.append(file["id"].id.get_chunk_info(0)[2:])
    return {start + offset for start, size in spans for offset in range(size)}


@pytest.mark.parametrize("kind", ["model", "predictions"])
@pytest.mark.parametrize("stored", ["new", "format 1"])
def test_a_flipped_bit_is_refused_or_harmless(tmp_path, kind, stored):
    """SSP_TEST_FLIPS sets how many. Half fall in the first kilobyte, where the heap of strings is."""
    path, content = tmp_path / "a.h5", model_content if kind == "model" else predictions_content
    path.write_bytes((FORMAT_1 / ("sparse-model.h5" if kind == "model" else "predictions.h5")).read_bytes())
    excused = unprovable(path.read_bytes()) if (kind, stored) == ("predictions", "format 1") else set()
    if (kind, stored) == ("model", "new"):
        ssp.load(path).save(path)
    elif stored == "new":
        ssp.write_predictions([made_up("first"), made_up("second", seed=1)], path)
    data, expected, rng = path.read_bytes(), content(path), random.Random(0)
    refused = 0
    for flip in range(flips := int(os.environ.get("SSP_TEST_FLIPS", "100"))):
        damaged = bytearray(data)
        damaged[place := rng.randrange(len(data) if flip % 2 else 1000)] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:
            found = content(path)
        except ssp.InputError:
            refused += 1
        else:
            if place not in excused:
                np.testing.assert_equal(found, expected, f"byte {place}")
    print(f"{kind}, {stored}: {refused} of {flips} refused")
    assert refused
