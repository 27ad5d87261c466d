"""Pools the predictions of a query's homologues, column by column."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.alignment import GAP, Alignment, Row
from ssp.core.prediction import Prediction
from ssp.core.records import Protein
from ssp.core.targets import SS8
from ssp.core.tracks import Track
from ssp.meta.arrays import softmax
from ssp.meta.opinion_pool import Pooled, log_opinion_pool, member_mean
from ssp.model.row_weights import column_weights, diverse_rows, identities
from ssp.read.alignment import as_alignment
from ssp.read.residues import SequenceError, check_sequence

if TYPE_CHECKING:
    from ssp.model.model import Model

# Chosen on valid_pdb, where twice as many sequences gained nothing.
MAX_SEQUENCES = 32
_SHARPENING = 1.4

_MAX_SHARPENING = 2
_FLANK = 50
_TINY = 1e-12


class _Selection(NamedTuple):
    """The rows of an alignment that are predicted, and their letters in the columns that the query fills."""

    alignment: Alignment
    rows: list[Row]
    columns: NDArray[np.uint8]
    in_query: NDArray[np.bool_]


def predict_alignment(model: "Model", alignment: Alignment | Iterable[Any]) -> Prediction:
    """Predict an alignment's first sequence, as the logarithmic opinion pool (7.1) of a diverse subset.

    ``alignment`` comes from :func:`ssp.read_alignment`, or is aligned strings or SeqRecords. The ambiguity
    is that of every member on every sequence: the members' own, plus that between the sequences.
    """
    (prediction,) = predict_alignments(model, [alignment])
    return prediction


def predict_alignments(model: "Model", alignments: Iterable[Alignment | Iterable[Any]]) -> Iterator[Prediction]:
    """:func:`predict_alignment` of each, lazily and in order. They share batches, which keeps every worker busy."""
    waiting: deque[_Selection] = deque()  # itertools.tee would hold on to dozens of alignments

    def proteins() -> Iterator[Protein]:
        for alignment in alignments:
            waiting.append(selection := _select(as_alignment(alignment)))
            yield from (row.protein for row in selection.rows)

    predictions = model.predict_many(proteins())
    for query in predictions:
        selection = waiting.popleft()
        yield _pooled_query(selection, [query, *islice(predictions, len(selection.rows) - 1)])


def _select(alignment: Alignment) -> _Selection:
    columns = alignment.columns()
    in_query = columns[0] != GAP
    rows = _rows_to_predict(alignment, columns[:, in_query])
    return _Selection(alignment, list(rows.values()), columns[list(rows)][:, in_query], in_query)


def _pooled_query(selection: _Selection, predictions: list[Prediction]) -> Prediction:
    query = replace(predictions[0], alignment=selection.alignment)
    if len(predictions) == 1:
        return query
    residues = [row.residue_numbers()[selection.in_query] for row in selection.rows]
    # Residues of the query that are insertions in the alignment keep their own prediction.
    probabilities, ambiguity = query.state_probabilities.copy(), query.ambiguity.copy()
    probabilities[residues[0]], ambiguity[residues[0]] = _pool(predictions, residues, selection.columns)
    return replace(query, predicted=(Track(query.alphabet, probabilities, ambiguity),))


def _rows_to_predict(alignment: Alignment, columns: NDArray[np.uint8]) -> dict[int, Row]:
    """By row number, the query first."""
    query, *homologues = diverse_rows(columns, MAX_SEQUENCES)
    rows = {query: alignment.rows[query]}
    for number in homologues:
        row = _with_flanks(alignment.rows[number], rows[query])
        with suppress(SequenceError):  # the model would refuse it
            check_sequence(row.protein.sequence)
            rows[number] = row
    return rows


def _with_flanks(row: Row, query: Row) -> Row:
    """A local hit goes on in the query's residues, lest the model take its cut ends for those of a chain."""
    core = row.text.strip("-")
    before = len(row.text) - len(row.text.lstrip("-"))
    after = len(row.text) - before - len(core)
    matches = query.matches.decode()
    left = matches[:before][-_FLANK:].rjust(before, "-")
    right = matches[len(matches) - after :][:_FLANK].ljust(after, "-")
    return Row(row.header, left + core + right)


def _pool(
    predictions: list[Prediction], residues: list[NDArray[np.intp]], columns: NDArray[np.uint8]
) -> tuple[NDArray, NDArray]:
    """State probabilities and ambiguity by column. ``residues`` is each sequence's index at each column."""
    identity = identities(columns)
    weights = column_weights(columns, identity)

    def by_column(values: Iterable[NDArray]) -> NDArray:
        return np.array([each[numbers] for each, numbers in zip(values, residues, strict=True)])

    def pool(opinions: Iterable[NDArray]) -> Pooled:
        return log_opinion_pool(np.log(np.maximum(by_column(opinions), _TINY)), weights)

    states = pool(p.state_probabilities for p in predictions)
    ambiguity = member_mean(by_column(p.ambiguity for p in predictions), weights) + states.ambiguity
    diversity = 1 - member_mean(identity @ weights, weights)
    reported = _sharpened(pool(p.probabilities for p in predictions), diversity)
    if predictions[0].alphabet != SS8:
        return reported, ambiguity
    # The eight-state pool only divides up each of the three states.
    eight = np.exp(states.log_probabilities)
    return eight * ((reported / (eight @ SS8.coarser.matrix)) @ SS8.coarser.matrix.T), ambiguity


def _sharpened(pooled: Pooled, diversity: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each opinion is hedged against noise that the pool averages out, so the pool alone is too timid.

    The ambiguity measures that noise, and the pool's divergence from a uniform guess measures the signal.
    The evidence grows by their ratio, shared among the columns by how diverse the sequences there are.
    Evidence is what a column adds to the chain's composition: that prior is in every opinion, and counts once.
    """
    logs = pooled.log_probabilities
    signal = (np.exp(logs) * logs).sum(axis=1).mean() + np.log(logs.shape[1])
    gain = _SHARPENING * pooled.ambiguity.mean() / max(signal * diversity.mean(), _TINY)
    evidence = logs - np.log(np.exp(logs).mean(axis=0))
    return softmax(logs + np.clip(gain, 0, _MAX_SHARPENING) * diversity[:, None] * evidence)
