"""Something costly that is made on first use, once for all threads, and made again after a fork."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Lazy(Generic[Value]):
    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._value: Value | None = None
        _ALIVE.add(self)

    def get(self) -> Value:
        with self._lock:
            if self._value is None:
                self._value = self._make()
            return self._value

    def _start_afresh(self) -> None:
        """A fork copies locks as they are, and no threads. Even freeing the value could wait for one, so it leaks."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._value))
        self._lock, self._value = threading.Lock(), None


_ALIVE: "weakref.WeakSet[Lazy]" = weakref.WeakSet()


def _after_fork() -> None:
    for lazy in list(_ALIVE):
        lazy._start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
