"""Putting off Ctrl-C and its like, at the moments when stopping would do harm."""

import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

STOP_SIGNALS = tuple(getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))

_RETRY_SECONDS = 0.01


def _handlers() -> dict[int, Any]:
    """Those that we may replace. Python runs handlers in the main thread only, so other threads need none."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    return {number: handler for number, handler in handlers.items() if handler not in (None, signal.SIG_IGN)}


@contextmanager
def signals_held() -> Iterator[None]:
    """A signal that arrives in the block takes effect after it."""
    arrived: list[int] = []
    handlers = _handlers()
    try:
        for number in handlers:
            signal.signal(number, lambda number, _: arrived.append(number))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])


class _CallbackShield:
    """Keeps signal handlers from raising inside callbacks from C, where HDF5 would swallow the exception.

    A file can be open for hours, so the signal cannot wait until it closes: it is tried again in a moment.
    """

    def __init__(self) -> None:
        self._callbacks: set[CodeType] = set()
        self._users: list[None] = []
        self._handlers: dict[int, Any] = {}
        self._waiting: list[int] = []

    def callback[Function: Callable[..., Any]](self, function: Function) -> Function:
        """Marks a function that C calls."""
        self._callbacks.add(function.__code__)
        return function

    @contextmanager
    def raised(self) -> Iterator[None]:
        """Blocks may overlap, and end in any order."""
        self._users.append(None)
        try:
            for number, handler in _handlers().items():
                if callable(handler) and handler != self._handle and number not in self._handlers:
                    self._handlers[number] = handler
                    signal.signal(number, self._handle)
            yield
        finally:
            self._users.pop()
            if not self._users:
                for number, handler in _handlers().items():
                    if handler == self._handle:
                        signal.signal(number, self._handlers[number])
                    self._handlers.pop(number, None)
            self._retry()

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if frame and any(caller.f_code in self._callbacks for caller, _ in traceback.walk_stack(frame)):
            self._waiting.append(number)
            threading.Timer(_RETRY_SECONDS, self._retry).start()
        else:
            self._handlers[number](number, frame)

    def _retry(self) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting:
            signal.raise_signal(waiting[0])


shield = _CallbackShield()
