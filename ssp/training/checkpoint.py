"""The state of a run between two steps, from which it resumes to the same result."""

import hashlib
import json
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ssp.compute.runtime import to_numpy
from ssp.core.errors import InputWarning
from ssp.storage.container import create_container, open_container, read_arrays, write_arrays
from ssp.storage.files import PathLike

_KIND, _VERSION = "checkpoint", 1


class Checkpoint:
    """``run`` is everything that determines the result; a checkpoint of another run is not resumed."""

    def __init__(self, path: PathLike, run: Iterable[object]) -> None:
        self.path = Path(path)
        digest = hashlib.sha256()
        for part in run:
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        self._run = digest.hexdigest()

    def save(self, tensors: dict[str, Tensor], optimiser: torch.optim.Optimizer, progress: Any) -> None:
        moments = {
            f"{index} {name}": to_numpy(value)
            for index, state in optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }
        with create_container(self.path, _KIND, _VERSION) as file:
            file.attrs.update(run=self._run, progress=np.bytes_(json.dumps(progress)))
            write_arrays(file, "tensors", {name: to_numpy(tensor) for name, tensor in tensors.items()})
            write_arrays(file, "optimiser", moments)

    def restore(self, tensors: dict[str, Tensor], optimiser: torch.optim.Optimizer) -> Any:
        """Load the tensors and the optimiser in place, and return the progress; None if there is nothing to resume."""
        if not self.path.exists():
            return None
        with open_container(self.path, _KIND, _VERSION) as file:
            if file.attrs["run"] != self._run:
                message = f"{self.path} is from a run with other data or settings; starting afresh"
                warnings.warn(message, InputWarning, stacklevel=2)
                return None
            with torch.no_grad():
                for name, array in read_arrays(file["tensors"]).items():
                    tensors[name].copy_(torch.as_tensor(array))
            state: dict[int, dict[str, Tensor]] = {}
            for key, array in read_arrays(file["optimiser"]).items():
                index, name = key.split()
                state.setdefault(int(index), {})[name] = torch.as_tensor(array)
            optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
            return json.loads(file.attrs["progress"])
