"""What the library raises and warns with. The command line turns each into one line."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """A file, sequence or setting cannot be used. The message says where, and what would be accepted."""


class SetupError(RuntimeError):
    """The machine lacks something that the job needs: a package, a program, a device or a download."""


class InputWarning(UserWarning):
    """The input was usable, but may not be what the user meant."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SetupError(
            f"this needs the package {error.name}; in ssp's folder, run: pip install '.[{extra}]'"
        ) from error
