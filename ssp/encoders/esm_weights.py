"""The ESM-2 checkpoints that ssp knows, and how to find their weights."""

import logging
import os
from pathlib import Path
from typing import NamedTuple

from ssp.core.errors import SetupError, import_extra
from ssp.encoders.base import EncoderSpec
from ssp.storage.files import PathLike

logger = logging.getLogger(__name__)

_FILE = "model.safetensors"


class Checkpoint(NamedTuple):
    repository: str
    revision: str
    layers: int
    width: int
    megabytes: int


CHECKPOINTS = {
    "esm2-8m": Checkpoint("facebook/esm2_t6_8M_UR50D", "c731040fcd8d73dceaa04b0a8e6329b345b0f5df", 6, 320, 31),
    "esm2-35m": Checkpoint("facebook/esm2_t12_35M_UR50D", "6fbf070e65b0b7291e7bbcd451118c216cff79d8", 12, 480, 136),
    "esm2-150m": Checkpoint("facebook/esm2_t30_150M_UR50D", "a695f6045e2e32885fa60af20c13cb35398ce30c", 30, 640, 595),
    "esm2-650m": Checkpoint("facebook/esm2_t33_650M_UR50D", "08e4846e537177426273712802403f7ba8261b6c", 33, 1280, 2610),
}


def esm_spec(name: str) -> EncoderSpec:
    """The encoder for a new model. ``taps`` are the layers whose outputs, side by side, are the features."""
    checkpoint = CHECKPOINTS[name]
    return EncoderSpec(
        name,
        checkpoint.revision,
        overlap=256,
        settings={"taps": [checkpoint.layers * 5 // 6, checkpoint.layers]},
    )


def find_weights(spec: EncoderSpec, folder: PathLike | None) -> Path:
    """The weights in the user's folder, or else in the Hugging Face cache, after a download if need be."""
    checkpoint = CHECKPOINTS[spec.name]
    if folder := folder or os.environ.get("SSP_ESM_FOLDER"):
        # One folder can serve every size, with a subfolder named after each repository.
        nested = Path(folder, Path(checkpoint.repository).name, _FILE)
        for path in (nested, Path(folder, _FILE)):
            if path.is_file():
                return path
        raise SetupError(f"{folder} has no {_FILE}. {_how_to_copy(spec)}")

    hub = import_extra("huggingface_hub", "esm")
    if isinstance(cached := hub.try_to_load_from_cache(checkpoint.repository, _FILE, revision=spec.revision), str):
        return Path(cached)
    logger.info("Downloading %s (%d MB) from the Hugging Face hub.", checkpoint.repository, checkpoint.megabytes)
    try:
        return Path(hub.hf_hub_download(checkpoint.repository, _FILE, revision=spec.revision))
    except Exception as error:  # the hub client's network errors share no base class
        raise SetupError(
            f"cannot download {checkpoint.repository} ({type(error).__name__}). {_how_to_copy(spec)}"
        ) from error


def _how_to_copy(spec: EncoderSpec) -> str:
    return (
        f"On a connected machine, run `hf download {CHECKPOINTS[spec.name].repository} {_FILE} "
        f"--revision {spec.revision} --local-dir FOLDER`; then name that folder with --esm-folder or SSP_ESM_FOLDER."
    )
