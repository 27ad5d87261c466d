"""The models that ship with ssp, and finding a model or an encoder by name or path."""

import os
from pathlib import Path

from ssp.compute.runtime import Runtime
from ssp.core.errors import InputError
from ssp.encoders import EncoderSpec
from ssp.encoders.esm_weights import CHECKPOINTS, esm_spec
from ssp.encoders.sparse import SPARSE
from ssp.model.file import read_encoder, read_model
from ssp.model.model import Model
from ssp.storage.files import PathLike
from ssp.storage.locations import bundled

DEFAULT = "compact"
SHIPPED = ("classic", "compact", *CHECKPOINTS)


def model_path(model: PathLike) -> Path:
    if model in SHIPPED:
        return bundled(f"models/{model}.h5")
    if not Path(model).exists():
        raise InputError(f"{model}: no such model or file; the models are {', '.join(SHIPPED)}")
    return Path(model)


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
        "auto" uses a GPU, if there is one, for the ESM-2 models and for long jobs of compact.
    threads
        By default, the cores that this process may use.
    precision : "auto", "float32", "bfloat16" or "int8"
        The arithmetic of an ESM-2 encoder.
    esm_folder
        Holds ESM-2's ``model.safetensors``, for use in place of the Hugging Face hub.
    scheduler
        The address of a Dask scheduler, whose workers then do the predicting.
    """
    runtime = Runtime(device, threads, precision, esm_folder, scheduler)
    path = model_path(DEFAULT if model is None else model)
    # A file keeps its suffix, so that a user's compact.h5 does not pass for the shipped model.
    return Model(path.stem if model is None or model in SHIPPED else path.name, read_model(path), runtime)


def find_encoder(encoder: PathLike) -> EncoderSpec:
    """An encoder by name, or the one inside a model file."""
    if encoder == SPARSE.name:
        return SPARSE
    if encoder in CHECKPOINTS:
        return esm_spec(os.fspath(encoder))
    if encoder not in SHIPPED and not Path(encoder).exists():
        raise InputError(f"{encoder}: no such encoder or file; the encoders are sparse, {', '.join(SHIPPED[1:])}")
    return read_encoder(model_path(encoder))
