"""The ESM-2 checkpoints that ssp knows, and how to find and read their weights."""

import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssp.core.digest import digest
from ssp.core.errors import InputError, SetupError
from ssp.encoders.esm_network import EMBEDDING, weight_names
from ssp.storage.files import PathLike

logger = logging.getLogger(__name__)

_FILE = "model.safetensors"
# Some sites set a timeout of years, to mean none, and the hub's client overflows on it.
_LONGEST_WAIT_SECONDS = 86_400


class Checkpoint(NamedTuple):
    """``digest`` is of the numbers alone, so it holds however they were saved."""

    repository: str
    revision: str
    digest: str
    layers: int
    width: int
    megabytes: int


CHECKPOINTS = {
    "esm2-8m": Checkpoint(
        "facebook/esm2_t6_8M_UR50D", "c731040fcd8d73dceaa04b0a8e6329b345b0f5df", "7ba584539757bcee", 6, 320, 31
    ),
    "esm2-35m": Checkpoint(
        "facebook/esm2_t12_35M_UR50D", "6fbf070e65b0b7291e7bbcd451118c216cff79d8", "47741aeaea759275", 12, 480, 136
    ),
    "esm2-150m": Checkpoint(
        "facebook/esm2_t30_150M_UR50D", "a695f6045e2e32885fa60af20c13cb35398ce30c", "c97d270ffc5d0d09", 30, 640, 595
    ),
    "esm2-650m": Checkpoint(
        "facebook/esm2_t33_650M_UR50D", "08e4846e537177426273712802403f7ba8261b6c", "ae861610da3c28a1", 33, 1280, 2610
    ),
}


class EsmWeights(Mapping[str, np.ndarray]):
    """A file's weights as ``Layers`` names and shapes them, each read when it is wanted."""

    def __init__(self, path: Path, checkpoint: Checkpoint) -> None:
        self._path, self._checkpoint = path, checkpoint
        self._names = dict.fromkeys(weight_names(checkpoint.layers))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> np.ndarray:
        return self._stored(name) if name == EMBEDDING else self._stored(name).T

    def _stored(self, name: str) -> np.ndarray:
        import safetensors

        try:
            # Opened anew each time: a file that stays mapped counts towards memory in full, 2.6 GB for 650M.
            with safetensors.safe_open(self._path, "numpy") as file:
                return np.asarray(file.get_tensor(name if name.endswith(".bias") else f"{name}.weight"), np.float32)
        except (safetensors.SafetensorError, TypeError) as error:  # NumPy has no bfloat16
            raise self._wrong_weights() from error

    def digest(self) -> str:
        return digest([digest(self._stored(name)) for name in self])

    def verify(self) -> None:
        if self.digest() != self._checkpoint.digest:
            raise self._wrong_weights()

    def _wrong_weights(self) -> InputError:
        return InputError(
            f"{self._path}: damaged, or not the weights of {self._checkpoint.repository}, "
            f"which the model was trained on. {_how_to_copy(self._checkpoint)}"
        )


def find_weights(checkpoint: Checkpoint, folder: PathLike | None) -> Path:
    """The weights in the user's folder, or else in the Hugging Face cache, after a download if need be."""
    if folder := folder or os.environ.get("SSP_ESM_FOLDER"):
        # One folder can serve every size, with a subfolder named after each repository.
        nested = Path(folder, Path(checkpoint.repository).name, _FILE)
        for path in (nested, Path(folder, _FILE)):
            if path.is_file():
                return path
        raise SetupError(f"{folder} has no {_FILE}. {_how_to_copy(checkpoint)}")
    return downloaded_weights(checkpoint) or _download(checkpoint)


def downloaded_weights(checkpoint: Checkpoint) -> Path | None:
    """By the cache's documented layout, since the hub's client takes longer to import than a protein to predict."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = f"models--{checkpoint.repository.replace('/', '--')}"
    path = Path(HF_HUB_CACHE, repository, "snapshots", checkpoint.revision, _FILE)
    return path if path.is_file() else None


def _download(checkpoint: Checkpoint) -> Path:
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    logger.info("Downloading %s (%d MB) from the Hugging Face hub.", checkpoint.repository, checkpoint.megabytes)
    try:
        # The weights are public, and a stale token of the user's would get a refusal.
        return Path(hf_hub_download(checkpoint.repository, _FILE, revision=checkpoint.revision, token=False))
    except Exception as error:  # the client's errors share no base class
        # It wraps a proxy's or a server's refusal in advice about being offline.
        cause = error.__cause__ or error
        reason = " ".join(f"{type(cause).__name__}: {cause}".split())[:200]
        raise SetupError(f"cannot download {checkpoint.repository} ({reason}). {_how_to_copy(checkpoint)}") from error


def _how_to_copy(checkpoint: Checkpoint) -> str:
    return (
        f"On a connected machine, run `hf download {checkpoint.repository} {_FILE} "
        f"--revision {checkpoint.revision} --local-dir FOLDER`; "
        "then name that folder with --esm-folder or SSP_ESM_FOLDER."
    )
