"""The model file: one HDF5 file with the encoder, the ensembles and how they were trained.

docs/architecture.md has the schema. Its keys are spelled out here, so that renaming a field changes no file.
"""

import json
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ssp.core.errors import InputError
from ssp.core.targets import Target, letters_target
from ssp.encoders import EncoderSpec
from ssp.model.ensemble import Ensemble
from ssp.storage.container import create_container, open_container, read_arrays, write_arrays
from ssp.storage.files import PathLike

VERSION = 1


@dataclass(frozen=True, eq=False)
class ModelContents:
    encoder: EncoderSpec
    ensembles: tuple[Ensemble, ...]
    trained_on: NDArray[np.uint64]  # fingerprints of the training sequences; empty if they were not kept

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(target for ensemble in self.ensembles for target in ensemble.targets)


def write_model(contents: ModelContents, path: PathLike) -> None:
    (ensemble,) = contents.ensembles
    (alphabet,) = ensemble.targets
    with create_container(path, "model", VERSION) as file:
        _write_encoder(file, contents.encoder)
        halved = {name: array.astype(np.float16) for name, array in ensemble.weights.items()}
        write_arrays(file, "ensemble", halved)
        _write_json(file["ensemble"], {"pool": ensemble.pool, "alphabet": [alphabet.name, alphabet.letters]})
        write_arrays(file, "training", {"fingerprints": contents.trained_on})
        _write_json(file["training"], ensemble.training)


def read_model(path: PathLike) -> ModelContents:
    with open_container(path, "model", VERSION) as file:
        if "ensemble" not in file:
            raise InputError(f"{path}: holds only an encoder; make a model of it with `ssp train --encoder`")
        about = _read_json(file["ensemble"])
        weights = {name: array.astype(np.float32) for name, array in read_arrays(file["ensemble"]).items()}
        ensemble = Ensemble(weights, (letters_target(*about["alphabet"]),), about["pool"], _read_json(file["training"]))
        return ModelContents(_read_encoder(file), (ensemble,), file["training/fingerprints"][()])


def write_encoder(spec: EncoderSpec, path: PathLike) -> None:
    """What pretraining makes: a model file with no ensemble yet."""
    with create_container(path, "model", VERSION) as file:
        _write_encoder(file, spec)


def read_encoder(path: PathLike) -> EncoderSpec:
    with open_container(path, "model", VERSION) as file:
        return _read_encoder(file)


def _write_encoder(file: h5py.File, spec: EncoderSpec) -> None:
    write_arrays(file, "encoder", spec.weights)
    _write_json(file["encoder"], {key: getattr(spec, key) for key in ("name", "revision", "overlap", "settings")})


def _read_encoder(file: h5py.File) -> EncoderSpec:
    return EncoderSpec(**_read_json(file["encoder"]), weights=read_arrays(file["encoder"]))


def _write_json(group: h5py.Group, about: dict[str, Any]) -> None:
    # As fixed-length bytes, which HDF5 checksums; it does not check variable-length strings.
    group.attrs["about"] = np.bytes_(json.dumps(about))


def _read_json(group: h5py.Group) -> dict[str, Any]:
    return json.loads(group.attrs["about"])
