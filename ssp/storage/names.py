"""Distinct names for things that share one."""

from collections import Counter
from collections.abc import Iterable


class DistinctNames:
    """Numbers repeats, and never gives out a name twice, or one that is ``taken``.

    Examples
    --------
    >>> names = DistinctNames("~", fold_case=True)
    >>> [names.claim(name) for name in ["a", "a~2", "A"]]
    ['a', 'a~2', 'A~3']
    """

    def __init__(self, separator: str, *, fold_case: bool = False, taken: Iterable[str] = ()) -> None:
        self._separator, self._fold_case = separator, fold_case
        self._uses = Counter({self._key(name): 1 for name in taken})

    def claim(self, name: str) -> str:
        key, distinct = self._key(name), name
        while self._key(distinct) in self._uses:
            self._uses[key] += 1
            distinct = f"{name}{self._separator}{self._uses[key]}"
        self._uses[self._key(distinct)] = 1
        return distinct

    def _key(self, name: str) -> str:
        return name.lower() if self._fold_case else name
