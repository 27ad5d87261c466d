"""Scripts that colour the residues of a structure that is open in PyMOL or ChimeraX."""

import re
import warnings
from abc import abstractmethod
from collections import defaultdict
from typing import TextIO

from ssp.core.errors import InputError, InputWarning
from ssp.core.prediction import Prediction
from ssp.write.formats.writer import Writer
from ssp.write.strips import strips
from ssp.write.styles import Layout

# PyMOL cuts long lines, and ChimeraX parses a list by recursion.
_RESIDUES_A_LINE = 30
_CHAIN = re.compile(r"[A-Za-z0-9_]*")
_NUMBER = re.compile(r"(-?[0-9]+[A-Za-z]?)?")
# In both programs a semicolon starts a command, and in PyMOL a final backslash joins lines.
_NOT_IN_COMMENTS = re.compile(r"[^A-Za-z0-9 _.,:=|()/+-]")
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_.+-]")


class _ScriptWriter(Writer[TextIO]):
    """The script of one structure colours whatever is open. That of several finds each by its name."""

    def __init__(self, out: TextIO, colour_by: str = "") -> None:
        super().__init__(out)
        self._colour_by = colour_by
        self._held: list[Prediction] = []
        self._several = False
        self._coloured: set[tuple[str, str | None, str]] = set()

    def begin(self, first: Prediction) -> None:
        self._layout, self._first_entry = Layout.of(first), _entry(first)
        self._colour_by = self._colour_by or self._layout.styles[0].name
        self._comment(f"Colours by {self._colour_by}. Open the structure, and then this file.")
        self._comment(f"Predicted by {first.origin}")

    def write(self, prediction: Prediction) -> None:
        self._several |= _entry(prediction) != self._first_entry
        self._held.append(prediction)
        if self._several:
            self.end()

    def end(self) -> None:
        for prediction in self._held:
            self._colour(prediction)
        self._held.clear()

    def _colour(self, prediction: Prediction) -> None:
        strip = next((each for each in strips(prediction, self._layout) if each.name == self._colour_by), None)
        if strip is None:
            raise InputError(f"{prediction.id}: {self._colour_by} needs a PDB or mmCIF file as input, and mkdssp")
        chain = prediction.chain.name if prediction.chain else None
        if not (_CHAIN.fullmatch(chain or "") and all(map(_NUMBER.fullmatch, prediction.numbers))):
            raise InputError(f"{prediction.id}: a script takes only letters and digits for chains and insertion codes")
        self._check_distinct(prediction, chain)
        by_symbol = defaultdict(list)
        for symbol, number in zip(strip.text, prediction.numbers, strict=True):
            if number:
                by_symbol[symbol].append(number)
        self.out.write("\n")
        self._comment(f"{prediction.id} {prediction.description}"[:200])
        entry = _entry(prediction) if self._several else ""
        for symbol, (meaning, colour) in strip.keys.items():
            if numbers := by_symbol[symbol]:
                self._comment(meaning if strip.span or meaning == symbol else f"{symbol}: {meaning}")
            for start in range(0, len(numbers), _RESIDUES_A_LINE):
                self.out.write(self._command(colour, entry, chain, numbers[start : start + _RESIDUES_A_LINE]) + "\n")

    def _check_distinct(self, prediction: Prediction, chain: str | None) -> None:
        place = (_entry(prediction), chain, next(filter(None, prediction.numbers), ""))
        if place in self._coloured:
            message = (
                f"{prediction.id} has the name and numbering of an earlier chain, so the script gives both its colours"
            )
            warnings.warn(message, InputWarning, stacklevel=2)
        self._coloured.add(place)

    def _comment(self, text: str) -> None:
        self.out.write(f"# {_NOT_IN_COMMENTS.sub('_', text.strip())}\n")

    @abstractmethod
    def _command(self, colour: str, entry: str, chain: str | None, numbers: list[str]) -> str:
        """An empty ``entry`` is any structure, and a ``chain`` of None is any chain."""


def _entry(prediction: Prediction) -> str:
    return prediction.chain.entry if prediction.chain else prediction.id


class PymolWriter(_ScriptWriter):
    def _command(self, colour: str, entry: str, chain: str | None, numbers: list[str]) -> str:
        parts = ["polymer.protein"]
        if entry:  # as PyMOL names a file's object; the question mark lets it be absent
            parts.append("?" + "_".join(filter(None, _NOT_IN_NAMES.split(entry))))
        if chain is not None:  # a chain without a name is known by its segment's
            parts.append(f'(chain "{chain}" or (chain "" and segi "{chain}"))')
        parts.append("resi " + "+".join(numbers).replace("-", "\\-"))
        return f"color 0x{colour[1:]}, {' and '.join(parts)}"


class ChimeraxWriter(_ScriptWriter):
    def _command(self, colour: str, entry: str, chain: str | None, numbers: list[str]) -> str:
        model = f'##name="{_NOT_IN_NAMES.sub("?", entry)}.*" & ' if entry else ""
        return f"color {model}{'/' + chain if chain else ''}:{','.join(numbers)} & protein {colour}"
