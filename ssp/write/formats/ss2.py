"""PSIPRED's vertical format: a line per residue, with the probabilities of coil, helix and strand."""

from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.formats.columns import decimals, join, letters, positions
from ssp.write.formats.writer import Writer

_COLUMN_ORDER = [SS3.letters.index(state) for state in "CHE"]


class Ss2Writer(Writer[TextIO]):
    def write(self, prediction: Prediction) -> None:
        # Rosetta requires exactly these first four words.
        self.out.write(f"# PSIPRED VFORMAT (PSIPRED format, written by {prediction.origin})\n\n")
        position = positions(len(prediction), width=4)
        scores = decimals(prediction.tracks[SS3.name].probabilities[:, _COLUMN_ORDER], 3, before="  ")
        self.out.write(
            join(position, " ", letters(prediction.sequence), " ", letters(prediction.ss3), " ", scores, "\n")
        )
