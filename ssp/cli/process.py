"""What a command owes its surroundings: to stop cleanly on a signal, and to cope with broken standard streams."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ssp.storage.signals import STOP_SIGNALS

# Wrappers such as `timeout` deliver one signal twice, and the second must not cut the cleaning up short.
_GRACE_SECONDS = 2


class _Stopping:
    """Turns the first signal into KeyboardInterrupt, whose unwinding removes half-written files."""

    def __init__(self) -> None:
        self.signal = 0
        self._since = 0.0

    @contextmanager
    def on_signals(self) -> Iterator[None]:
        heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
        try:
            sys.unraisablehook = self._swallowed
            for number in heeded:
                signal.signal(number, self._stop)
            yield
        except KeyboardInterrupt:
            sys.exit(128 + (self.signal or signal.SIGINT))
        finally:
            for number in heeded:
                signal.signal(number, signal.SIG_DFL)

    def _stop(self, number: int, _: object) -> None:
        if not self.signal:
            self.signal, self._since = number, time.monotonic()
            raise KeyboardInterrupt
        if time.monotonic() > self._since + _GRACE_SECONDS:
            os._exit(128 + number)

    def _swallowed(self, unraisable: Any) -> None:
        """Python drops an exception that is raised in a finaliser, so the signal is sent again."""
        if self.signal and unraisable.exc_type is KeyboardInterrupt:
            again = threading.Timer(0.01, signal.raise_signal, [self.signal])
            self.signal = 0
            again.start()
        else:
            sys.__unraisablehook__(unraisable)


stopping = _Stopping()


@contextmanager
def standard_streams() -> Iterator[None]:
    """Writes UTF-8. A stream that is closed fails like any bad file, and only if it is used."""
    # A closed descriptor would go to the next file opened. Plugging it the wrong way round keeps it unusable.
    plugs = {"stdin": (os.O_WRONLY, "r"), "stdout": (os.O_RDONLY, "w"), "stderr": (os.O_WRONLY, "w")}
    for name, (flags, mode) in plugs.items():
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode, errors="backslashreplace"))
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        yield
    except SystemExit as ending:
        if ending.code:
            _drop_unwritable_output()
        raise


def _drop_unwritable_output() -> None:
    """The failure has been reported, and Python would report it again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
