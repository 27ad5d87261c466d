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
    if folder := os.environ.get("XDG_CACHE_HOME"):
        return Path(folder) / "ssp"
    if os.path.isdir(folder := os.path.expanduser("~/.cache/ssp")):  # noqa: PTH111, PTH112, which never raise
        return Path(folder)
    import platformdirs  # slow to import, and on Linux it gives the folder above

    return platformdirs.user_cache_path("ssp", appauthor=False)
