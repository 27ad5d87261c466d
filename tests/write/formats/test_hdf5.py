"""What a program that knows only h5py finds in the file."""

from dataclasses import replace

import h5py
import numpy as np

import ssp
from tests.write.made_up_tracks import EVERYTHING, with_tracks


def test_the_first_target_is_at_the_root_and_the_others_are_in_groups(tmp_path):
    ids = ["first", "β-second", "β" * 200]
    originals = [with_tracks(EVERYTHING, id, 5 + n, n) for n, id in enumerate(ids)]
    ssp.write_predictions([replace(p, description=f"of {p.id}") for p in originals], tmp_path / "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        names = ["model", "weights", "precision", "alphabet", "letters", "format_version"]
        assert [file.attrs[name] for name in names] == ["toy", "0123456789ab", "int8", "ss8", "HGIEBTSC", 2]
        assert list(file["id"].asstr()) == ["first", "β-second", "β" * 127]
        assert list(file["length"]) == [5, 6, 7]
        assert file["sequence"][5:11].tobytes().decode() == originals[1].sequence
        assert file["values"][5:11].tobytes().decode() == originals[1].ss8
        assert np.array_equal(file["probabilities"][5:11], originals[1].state_probabilities)
        assert np.array_equal(file["ambiguity"][5:11], originals[1].ambiguity)
        assert np.array_equal(file["tracks/phi/values"][5:11], originals[1].phi)
        assert np.array_equal(file["tracks/disorder/probabilities"][5:11, 1], originals[1].disorder)
        assert file["description_utf8"][: file["description_bytes"][0]].tobytes() == b"of first"


def test_every_dataset_has_a_checksum_and_items_of_one_size(tmp_path):
    ssp.write_predictions(with_tracks(EVERYTHING), tmp_path / "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        names = []
        file.visit(names.append)
        datasets = [file[name] for name in names if isinstance(file[name], h5py.Dataset)]
        assert {(dataset.fletcher32, dataset.dtype.hasobject) for dataset in datasets} == {(True, False)}
