"""Predicts every row of an alignment, each by itself."""

import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ssp.core.aligned_row import AlignedRow
from ssp.core.alignment import Alignment
from ssp.core.errors import InputWarning
from ssp.core.prediction import Prediction
from ssp.core.records import Protein
from ssp.read.alignment import as_alignment
from ssp.read.residues import SequenceError, clean_sequence, quoted

if TYPE_CHECKING:
    from ssp.model.model import Model

_INSERTION = re.compile("[a-z]+")


def predict_rows(model: Model, *alignments: Alignment | Iterable[Any]) -> Iterator[Prediction]:
    """Predict each row by itself, lazily and in order. ``stockholm`` and ``fasta`` write them in their columns.

    Parameters
    ----------
    model
        From :func:`ssp.load`.
    *alignments
        From :func:`ssp.read_alignments` with ``all_columns=True``; or aligned strings or SeqRecords, or a mapping.

    Examples
    --------
    >>> rows = ssp.predict_rows(ssp.load("classic"), {"human": "MKEL-AEKL", "mouse": "MRELGAERL"})
    >>> [(p.id, p.row.spread(p.sequence.lower(), "-")) for p in rows]
    [('human', 'mkel-aekl'), ('mouse', 'mrelgaerl')]
    """
    return rows_of_each(model, alignments)


def rows_of_each(model: Model, alignments: Iterable[Alignment | Iterable[Any]]) -> Iterator[Prediction]:
    waiting: deque[AlignedRow] = deque()

    def proteins() -> Iterator[Protein]:
        for given in alignments:
            for protein, row in _rows(as_alignment(given, all_columns=True)):
                waiting.append(row)
                yield protein

    return (replace(prediction, row=waiting.popleft()) for prediction in model.predict_many(proteins()))


def _rows(alignment: Alignment) -> Iterator[tuple[Protein, AlignedRow]]:
    widths: dict[int, int] = {}
    for row in alignment.rows:
        for column, letters in _insertions(row.text).items():
            widths[column] = max(widths.get(column, 0), len(letters))
    widths = dict(sorted(widths.items()))
    for row in alignment.rows:
        try:
            clean_sequence((protein := row.protein).sequence)
        except SequenceError as error:
            warnings.warn(f"skipped the row {quoted(row.id)}: {error}", InputWarning, stacklevel=2)
            continue
        yield protein, AlignedRow(alignment, _padded(row.matches.decode(), _insertions(row.text), widths))


def _insertions(text: str) -> dict[int, str]:
    """By the match column that each comes before."""
    found, inserted = {}, 0
    for run in _INSERTION.finditer(text):
        found[run.start() - inserted] = run[0]
        inserted += len(run[0])
    return found


def _padded(matches: str, insertions: dict[int, str], widths: dict[int, int]) -> str:
    """A3M leaves out the gaps that face other rows' insertions."""
    parts, done = [], 0
    for column, width in widths.items():
        parts += [matches[done:column], insertions.get(column, "").ljust(width, ".")]
        done = column
    return "".join(parts) + matches[done:]
