"""Where the shipped files and the user's cache are."""

import os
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
