"""PSIPRED's horizontal format: confidence digits, states and residues in blocks of 60."""

import os
import re
from functools import lru_cache
from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.formats.writer import Writer, printable

_BLOCK = 60
# Orange and blue, which stay apart under colour blindness.
_ANSI_COLOURS = {"H": "1;38;5;166", "E": "1;38;5;32", "C": "2"}


class HorizWriter(Writer[TextIO]):
    def write(self, prediction: Prediction) -> None:
        paint = _coloured if self.out.isatty() and not os.environ.get("NO_COLOR") else str
        digits = prediction.tracks[SS3.name].confidence_digits
        header = f"# PSIPRED HFORMAT (PSIPRED format, written by {prediction.origin}) {prediction.id}"
        self.out.write(printable(header) + "\n")
        for start in range(0, len(prediction), _BLOCK):
            end = min(start + _BLOCK, len(prediction))
            self.out.write(
                f"\nConf: {digits[start:end]}"
                f"\nPred: {paint(prediction.ss3[start:end])}"
                f"\n  AA: {prediction.sequence[start:end]}"
                f"\n      {_ruler(start, end)}\n\n"
            )


@lru_cache(1024)
def _ruler(start: int, end: int) -> str:
    return "".join(f"{position:10}" for position in range(start + 10, end + 1, 10))


def _coloured(states: str) -> str:
    return re.sub(r"(.)\1*", lambda run: f"\x1b[{_ANSI_COLOURS[run[1]]}m{run[0]}\x1b[0m", states)
