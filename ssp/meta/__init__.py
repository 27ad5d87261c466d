"""The general methods of the dissertation, for any tabular problem."""

from typing import Any

import lazy_loader

from ssp.core.errors import import_extra

# The public names are listed in __init__.pyi and load on first use: protein prediction imports this package.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    try:
        return _load(name)
    except ModuleNotFoundError:
        for module in ("sklearn", "torch"):
            import_extra(module, "meta")  # names the extra, if that is what is missing
        raise
