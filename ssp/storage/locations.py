"""Where the shipped files and the user's cache are, and what hardware this job may use."""

import os
import shutil
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def bundled(relative: str) -> Path:
    """A path under ``models/`` or ``data/``: inside the package in a wheel, beside it in a checkout."""
    installed = _PACKAGE / relative
    return installed if installed.exists() else _PACKAGE.parent / relative


def cache_folder() -> Path:
    if folder := os.environ.get("SSP_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ssp"


def usable_cores() -> int:
    """Respects the CPU affinity that a batch scheduler sets."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def has_nvidia_driver() -> bool:
    """Asking torch would cost a machine without a GPU a second and 200 MB."""
    return shutil.which("nvidia-smi") is not None
