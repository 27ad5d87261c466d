"""Distinct names, for formats that find a protein by its id."""

import warnings
from collections import Counter

from ssp.core.errors import InputWarning


class DistinctIds:
    """Numbers a repeated id, whose annotations would otherwise land on the first protein of that name."""

    def __init__(self, format_name: str) -> None:
        self._format_name = format_name
        self._uses: Counter[str] = Counter()
        self._warned = False

    def claim(self, id: str) -> str:
        name = id
        while self._uses[name]:
            self._uses[id] += 1
            name = f"{id}.{self._uses[id]}"
        self._uses[name] = 1
        if name != id and not self._warned:
            self._warned = True
            message = f"{self._format_name} needs distinct ids, so repeats are numbered: {id} became {name}"
            warnings.warn(message, InputWarning, stacklevel=2)
        return name
