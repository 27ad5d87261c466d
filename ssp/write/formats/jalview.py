"""A Jalview annotations file: for each protein, a row per track and a bar chart of confidence."""

import re
from typing import TextIO

from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.formats.columns import listed
from ssp.write.formats.repeats import DistinctIds
from ssp.write.formats.writer import Writer, one_word, title
from ssp.write.printable import printable
from ssp.write.styles import Layout, Style

_RANGED_ID = re.compile(r"(.+)/0*([1-9][0-9]{0,8})-([0-9]{1,9})")
_SEPARATORS = "|,[]"


class JalviewWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self.out.write(f"JALVIEW_ANNOTATION\n# Predicted by {first.origin}\n")
        self._ids = DistinctIds("jalview")
        self._layout = Layout.of(first)

    def write(self, prediction: Prediction) -> None:
        name, start = _reference(self._ids.claim(one_word(prediction.id)))
        rows = [f"# {printable(title(prediction))}\n"] if prediction.description else []
        rows.append(f"SEQUENCE_REF\t{name}\t{start}\n")
        if principal := self._layout.principal:
            digits = "|".join(prediction.tracks[principal.name].confidence_digits)
            rows += [_row(principal, prediction), f"BAR_GRAPH\tssp confidence\tfrom 0 to 9\t{digits}\n"]
        rows += [_row(style, prediction) for style in self._layout.further]
        self.out.write("".join(rows))


def _reference(id: str) -> tuple[str, str]:
    """Jalview reads ``NAME/27-86`` as the sequence NAME, numbered from 27."""
    ranged = _RANGED_ID.fullmatch(id)
    return (ranged[1], ranged[2]) if ranged and int(ranged[2]) <= int(ranged[3]) else (id, "1")


def _row(style: Style, prediction: Prediction) -> str:
    if style.name == SS3.name:  # Jalview has its own cartoon for H and E
        return f"NO_GRAPH\tssp\tpredicted structure\t{'|'.join(prediction.ss3).replace('C', '')}\n"
    heading = f"ssp {one_word(style.name)}\tpredicted"
    if style.is_numeric:
        return f"LINE_GRAPH\t{heading}\t{listed(style.numbers(prediction), style.places, '|')}\n"
    # Coloured bars with a letter under each, since letters in a row without a graph are taken for structure.
    bars = {
        letter: f"1,{'?' if letter in _SEPARATORS else letter},[{state.colour.removeprefix('#')}]"
        for letter, state in style.states.items()
    }
    return f"BAR_GRAPH\t{heading}\t{'|'.join(map(bars.__getitem__, style.text(prediction)))}\n"
