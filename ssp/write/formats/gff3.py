"""A GFF3 feature per segment, typed by the Sequence Ontology."""

from typing import TextIO
from urllib.parse import quote

from ssp.core.prediction import Prediction
from ssp.write.formats.repeats import DistinctIds
from ssp.write.formats.writer import Writer

_TERMS = {"H": "peptide_helix", "E": "beta_strand", "C": "peptide_coil"}


class Gff3Writer(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self.out.write(f"##gff-version 3\n# Predicted by {first.origin}\n")
        self._ids = DistinctIds("gff3")
        self._types_and_names = {
            state: (_TERMS[state], "")
            if first.alphabet.is_structure
            else ("polypeptide_region", f";Name={_escaped(f'{first.alphabet.name}:{state}')}")
            for state in first.alphabet.reported.letters
        }

    def write(self, prediction: Prediction) -> None:
        seqid = _escaped(self._ids.claim(prediction.id))
        lines = [f"##sequence-region {seqid} 1 {len(prediction)}"]
        for state, start, end, confidence in prediction.segments:
            term, name = self._types_and_names[state]
            attributes = f"ID={seqid}:{start + 1}{name}"
            lines.append(f"{seqid}\tssp\t{term}\t{start + 1}\t{end}\t{confidence:.2f}\t.\t.\t{attributes}")
        self.out.write("\n".join(lines) + "\n###\n")


def _escaped(text: str) -> str:
    """Percent-encodes all but the characters that the specification allows in a seqid."""
    return quote(text, safe=":^*$@!+?|").replace("~", "%7E")
