"""Something costly that is made on first use, once for all threads, and made again after a fork."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable

# A fork waits for this too. In the middle of a load, the child would inherit the locks of half-done imports.
_making = threading.RLock()
_alive: weakref.WeakSet[Lazy] = weakref.WeakSet()


class Lazy[Value]:
    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._value: Value | None = None

    def get(self) -> Value:
        if self._value is None:
            with _making:
                if self._value is None:
                    _alive.add(self)
                    self._value = self._make()
        return self._value

    def _abandon(self) -> None:
        """A fork copies no threads. Even freeing the value could wait for one of its own, so it leaks."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._value))
        self._value = None


def _start_afresh() -> None:
    for lazy in list(_alive):
        lazy._abandon()
    _making.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_making.acquire, after_in_parent=_making.release, after_in_child=_start_afresh)
