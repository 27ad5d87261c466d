"""Distinct names, for formats that find a protein by its id."""

import warnings

from ssp.core.errors import InputWarning
from ssp.storage.names import DistinctNames


class DistinctIds(DistinctNames):
    """Numbers a repeated id, whose annotations would otherwise land on the first protein of that name."""

    def __init__(self, format_name: str) -> None:
        super().__init__(".")
        self._format_name = format_name
        self._warned = False

    def claim(self, name: str) -> str:
        distinct = super().claim(name)
        if distinct != name and not self._warned:
            self._warned = True
            message = f"{self._format_name} needs distinct ids, so repeats are numbered: {name} became {distinct}"
            warnings.warn(message, InputWarning, stacklevel=2)
        return distinct
