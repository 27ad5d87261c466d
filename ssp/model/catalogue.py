"""The models that ship with ssp, and finding a model or an encoder by name or path."""

import os
from dataclasses import replace
from pathlib import Path

from ssp.compute.executors import Executor, Threads
from ssp.compute.runtime import Runtime
from ssp.core.errors import InputError, SetupError
from ssp.encoders import ENCODERS, EncoderSpec
from ssp.encoders.esm_weights import CHECKPOINTS, EsmWeights, find_weights
from ssp.encoders.network import NetworkEncoder
from ssp.model.file import ModelContents, read_encoder, read_model
from ssp.model.model import Model
from ssp.storage.cache import cached_bytes
from ssp.storage.files import PathLike, display_name
from ssp.storage.locations import bundled, cache_folder

DEFAULT = "compact"
SHIPPED = ("classic", "compact", *CHECKPOINTS)


def load(
    model: PathLike | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    precision: str = "auto",
    esm_folder: PathLike | None = None,
    scheduler: str | None = None,
) -> Model:
    """Load a shipped model by name, or a model file.

    Parameters
    ----------
    device : "auto", "cpu", "cuda" or "mps"
        "auto" uses a GPU for the ESM-2 models, if there is one that torch can use.
    threads
        By default, the cores that this process may use.
    precision : "auto", "float32", "bfloat16" or "int8"
        The encoder's arithmetic. "auto" is int8 on a CPU, and "float32" is the exact reference.
    esm_folder
        Holds ESM-2's ``model.safetensors``, for use in place of the Hugging Face hub.
    scheduler
        The address of a Dask scheduler, whose workers then do the predicting.

    Examples
    --------
    >>> ssp.load("compact", threads=1).predict("MKTAYIAKQRQISFVK").origin.precision
    'int8'
    """
    runtime = Runtime(device, threads, precision, esm_folder)
    model = DEFAULT if model is None else model
    # A file keeps its suffix, so that a user's compact.h5 does not pass for the shipped model.
    return Model(display_name(Path(model).name), find_model(model), runtime, _executor(scheduler))


def fetch(model: PathLike = DEFAULT, *, precision: str = "auto", esm_folder: PathLike | None = None) -> Path | None:
    """Prepare a model for a machine that is offline: download and verify its weights, and compile it for the CPU.

    Parameters
    ----------
    model, precision, esm_folder
        As for :func:`load`. Each precision is compiled apart.

    Returns
    -------
    Path or None
        The file of ESM-2's weights. The other models need none.

    Examples
    --------
    >>> ssp.fetch("classic")
    """
    loaded, weights = load(model, device="cpu", threads=1, precision=precision, esm_folder=esm_folder), None
    if checkpoint := CHECKPOINTS.get(loaded.contents.encoder.name):
        EsmWeights(weights := find_weights(checkpoint, esm_folder), checkpoint).verify()
    loaded.predict("MKTAYIAKQRQISFVK")
    encoder = loaded.predictor.get().encoder
    compiled = isinstance(encoder, NetworkEncoder) and not encoder.on_torch
    if compiled and not cached_bytes("graphs", encoder.spec.name):
        raise SetupError(f"cannot keep the compiled model in {cache_folder()}; set SSP_CACHE to a folder with room")
    return weights


def find_model(model: PathLike) -> ModelContents:
    contents = read_model(model_path(model))
    return replace(contents, encoder=_with_scales(contents.encoder))


def find_encoder(encoder: PathLike) -> EncoderSpec:
    """An encoder by name, or the one inside a model file."""
    if encoder in ENCODERS and encoder not in SHIPPED:
        return EncoderSpec(os.fspath(encoder))
    if encoder not in SHIPPED and not Path(encoder).exists():
        raise InputError(f"{encoder}: no such encoder or file; the encoders are {', '.join(ENCODERS)}")
    return _with_scales(read_encoder(model_path(encoder)))


def model_path(model: PathLike) -> Path:
    if model in SHIPPED:
        return bundled(f"models/{model}.h5")
    if not Path(model).exists():
        raise InputError(f"{model}: no such model or file; the models are {', '.join(SHIPPED)}")
    return Path(model)


def _with_scales(spec: EncoderSpec) -> EncoderSpec:
    """Format 1 has no scales for int8. Those of the same shipped encoder save calibrating in float32."""
    if spec.scales or spec.name not in SHIPPED:
        return spec
    shipped = read_encoder(model_path(spec.name))
    return replace(spec, scales=shipped.scales) if shipped.revision == spec.revision else spec


def _executor(scheduler: str | None) -> Executor:
    if not scheduler:
        return Threads()
    from ssp.compute.dask import DaskCluster

    return DaskCluster(scheduler)
