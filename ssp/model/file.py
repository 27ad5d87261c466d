"""The model file: one HDF5 file with the encoder, the ensembles and how they were trained.

docs/architecture.md has the schema. Its keys are spelled out here, so that renaming a field changes no file.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ssp.core.digest import digest
from ssp.core.errors import InputError
from ssp.core.grammars import GRAMMARS
from ssp.core.targets import Target, letters_target
from ssp.encoders import ENCODERS, EncoderSpec, encoder_type
from ssp.model.ensemble import WINDOW, Ensemble
from ssp.storage.container import (
    NewerFile,
    check_known,
    create_container,
    open_container,
    read_arrays,
    read_json,
    write_arrays,
    write_json,
)
from ssp.storage.files import PathLike

VERSION = 2

_ARCHITECTURE = {"window": WINDOW, "activation": "leaky_tanh", "output": "softmax"}
_POOLS = ("lop", "lap")
_LAYERS = [name + suffix for name in ("projection", "hidden", "output") for suffix in ("", "_bias")]


@dataclass(frozen=True, eq=False)
class ModelContents:
    encoder: EncoderSpec
    ensembles: tuple[Ensemble, ...]
    trained_on: NDArray[np.uint64]  # fingerprints of the training sequences; empty if they were not kept
    part_of: str = ""  # the digest of the whole model, if ensembles were left out to save time

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(target for ensemble in self.ensembles for target in ensemble.targets)

    @property
    def decoded_targets(self) -> set[Target]:
        return {
            target for ensemble in self.ensembles if ensemble.decoded for target in ensemble.targets
        } & GRAMMARS.keys()

    @cached_property
    def digest(self) -> str:
        """Of all that predictions depend on, whatever the file's name or format."""
        return digest(self.encoder.digest, [(_about_ensemble(each), each.weights) for each in self.ensembles])


def write_model(contents: ModelContents, path: PathLike) -> None:
    with create_container(path, "model", VERSION) as file:
        _write_encoder(file, contents.encoder)
        for number, ensemble in enumerate(contents.ensembles):
            write_arrays(file, f"ensembles/{number}", ensemble.converted(np.float16).weights)
            write_json(file[f"ensembles/{number}"], _about_ensemble(ensemble) | {"training": ensemble.training})
        write_arrays(file, "training", {"fingerprints": contents.trained_on})


def write_encoder(spec: EncoderSpec, path: PathLike) -> None:
    """Write what :func:`ssp.pretrain` makes: a model file with no ensemble yet, for ``ssp.train(encoder=path)``.

    Examples
    --------
    >>> ssp.write_encoder(ssp.load("compact").contents.encoder, "encoder.h5")
    """
    with create_container(path, "model", VERSION) as file:
        _write_encoder(file, spec)


def read_model(path: PathLike) -> ModelContents:
    with open_container(path, "model", VERSION) as file:
        encoder = _read_encoder(file)
        if "training" not in file:
            raise InputError(f"{path}: holds only an encoder; make a model of it with `ssp train --encoder`")
        if _is_format_1(file):
            stored = [(file["ensemble"], _about_format_1_ensemble(file))]
        else:
            stored = [
                (file["ensembles"][key], read_json(file["ensembles"][key]))
                for key in sorted(file["ensembles"], key=int)
            ]
        ensembles = tuple(_read_ensemble(group, about) for group, about in stored)
        return ModelContents(encoder, ensembles, file["training/fingerprints"][()])


def read_encoder(path: PathLike) -> EncoderSpec:
    with open_container(path, "model", VERSION) as file:
        return _read_encoder(file)


def _about_ensemble(ensemble: Ensemble) -> dict[str, Any]:
    return {
        "targets": [target.as_dict() for target in ensemble.targets],
        "pool": ensemble.pool,
        "decoded": ensemble.decoded,
        **_ARCHITECTURE,
    }


def _read_ensemble(group: h5py.Group, about: dict[str, Any]) -> Ensemble:
    check_known("setting", about, ["targets", "pool", "decoded", "training", *_ARCHITECTURE])
    check_known("layer", group, _LAYERS)
    check_known("pool", [about["pool"]], _POOLS)
    for setting, ours in _ARCHITECTURE.items():
        check_known(setting, [about[setting]], [ours])
    weights = {name: array.astype(np.float32) for name, array in read_arrays(group).items()}
    return Ensemble(
        weights,
        tuple(map(_read_target, about["targets"])),
        about["pool"],
        about["training"],
        about.get("decoded", False),
    )


def _read_target(stored: dict[str, Any]) -> Target:
    if (target := Target.from_dict(stored)) is None:
        raise NewerFile(f"a target of the kind {stored['kind']!r}")
    return target


def _write_encoder(file: h5py.File, spec: EncoderSpec) -> None:
    write_arrays(file, "encoder/weights", spec.weights)
    write_arrays(file, "encoder/scales", spec.scales)
    if len(spec.trained_on):
        write_arrays(file, "encoder/training", {"fingerprints": spec.trained_on})
    about = {
        "name": spec.name,
        "revision": spec.revision,
        "overlap": spec.overlap,
        "architecture": spec.architecture,
        "training": spec.training,
    }
    write_json(file["encoder"], about)


def _read_encoder(file: h5py.File) -> EncoderSpec:
    group, about = file["encoder"], read_json(file["encoder"])
    arrays: dict[str, Any]
    if _is_format_1(file):
        about, arrays = _about_format_1_encoder(about), {"weights": read_arrays(group)}
    else:
        check_known("group", file, ["encoder", "ensembles", "training"])
        check_known("group", group, ["weights", "scales", "training"])
        arrays = {name: read_arrays(group[name]) for name in ("weights", "scales")}
        if "training" in group:
            arrays["trained_on"] = group["training/fingerprints"][()]
    check_known("setting", about, ["name", "revision", "overlap", "architecture", "training"])
    check_known("encoder", [about["name"]], ENCODERS)
    spec = EncoderSpec(
        about["name"], about["revision"], about["overlap"], about["architecture"], training=about["training"], **arrays
    )
    if not encoder_type(spec).understands(spec):
        raise NewerFile(f"another version of the {spec.name} encoder")
    return spec


def _is_format_1(file: h5py.File) -> bool:
    return file.attrs["format_version"] == 1


def _about_format_1_ensemble(file: h5py.File) -> dict[str, Any]:
    """Format 1 has one ensemble of letters, and leaves its architecture unsaid."""
    about = read_json(file["ensemble"])
    target = letters_target(*about.pop("alphabet"))
    return _ARCHITECTURE | about | {"targets": [target.as_dict()], "training": read_json(file["training"])}


def _about_format_1_encoder(about: dict[str, Any]) -> dict[str, Any]:
    """Format 1 keeps compact's shape among the settings of its pretraining, and leaves two sizes unsaid."""
    settings = about.pop("settings")
    if "shape" in settings:
        return about | {"architecture": {"heads": 4, "stem_reach": 4} | settings.pop("shape"), "training": settings}
    return about | {"architecture": settings, "training": {}}
