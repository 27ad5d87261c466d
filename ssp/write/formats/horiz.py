"""PSIPRED's horizontal format: confidence digits, states and residues in blocks of 60."""

from functools import lru_cache
from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.formats.ruler import ruler
from ssp.write.formats.writer import Writer, title
from ssp.write.printable import printable
from ssp.write.styles import Layout
from ssp.write.terminal import Terminal, code_of

_BLOCK = 60


class HorizWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self._terminal = Terminal(self.out)
        self._codes = {letter: code_of(state.colour) for letter, state in Layout.of(first).states.items()}

    def write(self, prediction: Prediction) -> None:
        digits, chain, first = prediction.tracks[SS3.name].confidence_digits, prediction.chain, prediction.start
        header = f"# PSIPRED HFORMAT (PSIPRED format, written by {prediction.origin}) {title(prediction)}"
        self.out.write(printable(header) + "\n")
        for start in range(0, len(prediction), _BLOCK):
            end = min(start + _BLOCK, len(prediction))
            self.out.write(
                f"\nConf: {digits[start:end]}"
                f"\nPred: {self._terminal.painted(prediction.ss3[start:end], self._codes)}"
                f"\n  AA: {prediction.sequence[start:end]}"
                f"\n      {ruler(chain.numbers[start:end]) if chain else _counted(first + start, first + end)}\n\n"
            )


@lru_cache(1024)
def _counted(start: int, end: int) -> str:
    return ruler([str(number) for number in range(start, end)])
