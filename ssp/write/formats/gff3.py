"""A GFF3 feature per segment of each track of letters, typed by the Sequence Ontology."""

from typing import TextIO
from urllib.parse import quote

from ssp.core.prediction import Prediction
from ssp.write.formats.repeats import DistinctIds
from ssp.write.formats.writer import Writer
from ssp.write.printable import printable
from ssp.write.styles import UNSPECIFIC_TERM, Layout, Style


class Gff3Writer(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self.out.write(f"##gff-version 3\n# Predicted by {first.origin}\n")
        self._ids = DistinctIds("gff3")
        layout = Layout.of(first)
        marks = {style.name: _marks(style, style is layout.principal) for style in layout.styles}
        self._marks = {name: by_letter for name, by_letter in marks.items() if by_letter}

    def write(self, prediction: Prediction) -> None:
        seqid = _escaped(self._ids.claim(prediction.id))
        lines = [f"##sequence-region {seqid} 1 {len(prediction)}"]
        if prediction.description:
            lines.append(f"# {seqid} {printable(prediction.description)}")
        for name, marks in self._marks.items():
            for state, start, end, confidence in prediction.tracks[name].segments:
                if state in marks:
                    term, ending = marks[state]
                    attributes = f"ID={seqid}:{start + 1}{ending}"
                    lines.append(f"{seqid}\tssp\t{term}\t{start + 1}\t{end}\t{confidence:.2f}\t.\t.\t{attributes}")
        self.out.write("\n".join(lines) + "\n###\n")


def _marks(style: Style, is_principal: bool) -> dict[str, tuple[str, str]]:
    """The type of each marked letter, and how its attributes end. No seqid has a slash, so every ID is unique."""
    suffix = "" if is_principal else f"/{_escaped(style.name)}"
    return {
        letter: (state.term, suffix + f";Name={_escaped(f'{style.name}:{letter}')}" * (state.term == UNSPECIFIC_TERM))
        for letter, state in style.states.items()
        if state.term
    }


def _escaped(text: str) -> str:
    """Percent-encodes all but the characters that the specification allows in a seqid."""
    return quote(text, safe=":^*$@!+?|").replace("~", "%7E")
