"""An A3M alignment headed by ``ss_pred`` and ``ss_conf``, as HH-suite's addss.pl writes it."""

import re
from typing import TextIO

from ssp.core.alignment import Alignment, Row
from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.formats.writer import Writer, title


class A3mWriter(Writer[TextIO]):
    def write(self, prediction: Prediction) -> None:
        alignment = prediction.alignment or Alignment([Row(title(prediction), prediction.sequence)])
        (header, query), *homologues = alignment.rows
        structure = prediction.tracks[SS3.name]
        predicted = [
            Row(f"ss_pred predicted by {prediction.origin}", _by_column(prediction.ss3, query)),
            Row("ss_conf confidence", _by_column(structure.confidence_digits, query)),
        ]
        kept = [row for row in alignment.annotations if row.id not in ("ss_pred", "ss_conf")]
        self.out.writelines(f"{comment}\n" for comment in alignment.comments)
        rows = [*kept, *predicted, Row(_query_header(header, alone=not homologues), query), *homologues]
        self.out.writelines(f">{header}\n{text}\n" for header, text in rows)


def _query_header(header: str, alone: bool) -> str:
    """HH-suite takes some names for annotations, and builds no profile from a consensus alone."""
    if header.startswith(("aa_", "sa_", "ss_")):
        header = f"_{header}"
    return re.sub(r"^\S+", lambda name: name[0].replace("_consensus", "-consensus"), header) if alone else header


def _by_column(values: str, query: str) -> str:
    """One character per match column: a dash at the query's gaps, and nothing for its insertions."""
    per_residue = iter(values)
    aligned = ["-" if letter == "-" else next(per_residue) for letter in query]
    return "".join(value for value, letter in zip(aligned, query, strict=True) if not letter.islower())
