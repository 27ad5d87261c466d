"""For people at a terminal: every track under the sequence, in blocks that fit the window, and a legend."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TextIO

from ssp.core.places import UNOBSERVED
from ssp.core.prediction import Prediction
from ssp.core.wanted import FREE
from ssp.write.formats.ruler import ruler
from ssp.write.formats.writer import Writer
from ssp.write.printable import printable
from ssp.write.strips import CONFIDENCE, DIFFERENCE, LEVELS, OBSERVED, Strip, strips
from ssp.write.styles import Layout
from ssp.write.terminal import BOLD, FAINT, Terminal, code_of

_WANTED = "wanted"
_MARGIN = 12
_MOST_RESIDUES = 100
_NOTES = {
    CONFIDENCE: "0 a toss-up, to 9 sure",
    OBSERVED: f"in the structure; {UNOBSERVED} not seen",
    _WANTED: f"{FREE} any state",
}
_MEANINGS = {"rsa": ("buried", "exposed"), "disorder": ("ordered", "disordered")}


class ViewWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self._layout, self._origin = Layout.of(first), first.origin
        self._terminal = Terminal(self.out)
        room = self._terminal.width - _MARGIN
        self._residues = min(max(room - room % 10, 10), _MOST_RESIDUES)
        self._shown: dict[str, Strip] = {}

    def write(self, prediction: Prediction) -> None:
        shown = [strip for strip in strips(prediction, self._layout) if strip.name != DIFFERENCE]
        if prediction.wanted:
            shown.insert(1, Strip(_WANTED, prediction.wanted, shown[0].keys))
        self._shown |= {strip.name: strip for strip in shown}
        lines = self._wrapped(f"{prediction.id} {prediction.description}", BOLD)
        lines += self._wrapped(", ".join(self._figures(prediction)), "")
        rows = [(strip.name, strip.text, _codes(strip)) for strip in shown]
        for start in range(0, len(prediction), self._residues):
            block = slice(start, start + self._residues)
            lines += ["", self._line("", self._terminal.styled(ruler(prediction.numbers[block]), FAINT))]
            lines.append(self._line("sequence", prediction.sequence[block]))
            lines += [self._line(name, self._terminal.painted(text[block], codes)) for name, text, codes in rows]
        self.out.write("\n".join(lines) + "\n\n")

    def end(self) -> None:
        """The legend comes last, where it stays in sight."""
        lines = []
        for strip in self._shown.values():
            for number, entries in enumerate(_filled(self._legend(strip), self._terminal.width - _MARGIN)):
                lines.append(self._line("" if number else strip.name, entries))
        self.out.write("\n".join(lines + self._wrapped(f"Predicted by {self._origin}", FAINT)) + "\n")

    def _figures(self, prediction: Prediction) -> Iterator[str]:
        yield f"{len(prediction):,} residue{'s' * (len(prediction) != 1)}"
        if (principal := self._layout.principal) and principal.group:
            for letter, share in zip(principal.letters, prediction.probabilities.mean(axis=0), strict=True):
                yield f"{share:.0%} {principal.states[letter].name}"
        for name, agreement in ((_WANTED, prediction.agreement), (OBSERVED, prediction.observed_agreement)):
            if agreement is not None:
                yield f"{agreement:.0%} as {name}"

    def _legend(self, strip: Strip) -> list[str]:
        """Phrases that a line break should not divide."""
        if strip.name in _NOTES:
            return _NOTES[strip.name].split()
        if strip.span:
            low, high = _MEANINGS.get(strip.name, ("", ""))
            return [f"{LEVELS[0]} {strip.span[0]:.4g} {low}".strip(), "to", f"{LEVELS[-1]} {strip.span[1]:.4g} {high}"]
        codes = _codes(strip)
        return [f"{self._terminal.styled(letter, codes[letter])} {key.meaning} " for letter, key in strip.keys.items()]

    def _line(self, name: str, text: str) -> str:
        return (self._terminal.styled(f"{printable(name):{_MARGIN}.{_MARGIN - 1}}", FAINT) + text).rstrip()

    def _wrapped(self, text: str, code: str) -> list[str]:
        return [self._terminal.styled(line, code) for line in textwrap.wrap(printable(text), self._terminal.width)]


def _codes(strip: Strip) -> dict[str, str]:
    """Only letters have colours. Numbers stay faint, so that they do not drown them."""
    if strip.span or strip.name == CONFIDENCE:
        return {}
    return {letter: code_of(key.colour) for letter, key in strip.keys.items()}


def _filled(phrases: Sequence[str], width: int) -> list[str]:
    lines = [phrases[0]]
    for phrase in phrases[1:]:
        longer = f"{lines[-1]} {phrase}"
        lines[-1:] = [longer] if len(re.sub("\x1b.*?m", "", longer.rstrip())) <= width else [lines[-1], phrase]
    return lines
