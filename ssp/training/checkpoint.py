"""The state of a run between two steps, from which it resumes to the same result."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch
from torch import Tensor

from ssp.compute.devices import to_numpy
from ssp.core.errors import InputError
from ssp.storage.container import create_container, open_container, read_arrays, write_arrays
from ssp.storage.files import PathLike

_KIND, _VERSION = "checkpoint", 2


class Checkpoint:
    """``run`` is everything that determines the result. Another run's file is neither resumed nor replaced.

    A run may have several named stages, and the file keeps the latest state of each.
    """

    def __init__(self, path: PathLike, run: Iterable[object]) -> None:
        self.path = Path(path)
        digest = hashlib.sha256()
        for part in run:
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        self._run = digest.hexdigest()
        self._progress: dict[str, Any] = {}
        self._arrays: dict[str, dict[str, np.ndarray]] = {}
        if self.path.exists():
            with self._opened() as file:
                self._arrays = {name: read_arrays(group) for name, group in file.items()}
                self._progress = json.loads(self._arrays.pop("progress")["json"].tobytes())

    def save(
        self, tensors: dict[str, Tensor], optimiser: torch.optim.Optimizer, progress: Any, stage: str = "only"
    ) -> None:
        self._arrays[f"{stage} tensors"] = {name: to_numpy(tensor).copy() for name, tensor in tensors.items()}
        self._arrays[f"{stage} optimiser"] = {
            f"{index} {name}": to_numpy(value).copy()
            for index, state in optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }
        self.save_progress(progress, stage)

    def save_progress(self, progress: Any, stage: str) -> None:
        self._progress[stage] = progress
        if self.path.exists():
            with self._opened():
                pass  # another run may have begun since this one did
        with create_container(self.path, _KIND, _VERSION) as file:
            file.attrs["run"] = self._run
            write_arrays(file, "progress", {"json": np.frombuffer(json.dumps(self._progress).encode(), np.uint8)})
            for name, arrays in self._arrays.items():
                write_arrays(file, name, arrays)

    def progress(self, stage: str) -> Any:
        """What was saved for this stage, or None."""
        return self._progress.get(stage)

    def restore(self, tensors: dict[str, Tensor], optimiser: torch.optim.Optimizer, stage: str = "only") -> Any:
        """Load the tensors and the optimiser in place, and return the progress; None if there is nothing to resume."""
        if stage not in self._progress:
            return None
        with torch.no_grad():
            for name, tensor in tensors.items():
                tensor.copy_(torch.as_tensor(self._arrays[f"{stage} tensors"][name]))
        state: dict[int, dict[str, Tensor]] = {}
        for key, array in self._arrays[f"{stage} optimiser"].items():
            index, name = key.split()
            state.setdefault(int(index), {})[name] = torch.tensor(array)
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        return self._progress[stage]

    @contextmanager
    def _opened(self) -> Iterator[h5py.File]:
        try:
            with open_container(self.path, _KIND, _VERSION) as file:
                if file.attrs.get("run") != self._run:
                    raise InputError(f"{self.path}: holds the progress of a run with other data or settings")
                yield file
        except InputError as error:
            raise InputError(f"{error}; choose another output, or delete this file to start afresh") from error
