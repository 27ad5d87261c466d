"""Pools the predictions of a query's homologues, column by column."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.alignment import Alignment, Row
from ssp.core.errors import InputWarning
from ssp.core.prediction import Prediction
from ssp.core.records import Protein
from ssp.core.targets import Structure
from ssp.core.tracks import Track
from ssp.meta.arrays import softmax
from ssp.meta.opinion_pool import Pooled, log_opinion_pool, member_mean
from ssp.model.decoding import decode_all
from ssp.model.row_weights import column_weights, diverse_rows, homologous_rows, identities
from ssp.read.alignment import as_alignment
from ssp.read.residues import SequenceError, clean_sequence, quoted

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


class _Votes(NamedTuple):
    """For each sequence, its residue's index and its weight in each column; and each column's diversity."""

    residues: list[NDArray[np.intp]]
    weights: NDArray[np.float64]
    diversity: NDArray[np.float64]

    def by_column(self, values: Iterable[NDArray]) -> NDArray:
        return np.array([each[numbers] for each, numbers in zip(values, self.residues, strict=True)])

    def pool(self, opinions: Iterable[NDArray]) -> Pooled:
        return log_opinion_pool(np.log(np.maximum(self.by_column(opinions), _TINY)), self.weights)


def predict_alignment(model: Model, alignment: Alignment | Iterable[Any]) -> Prediction:
    """Predict an alignment's first sequence, as the logarithmic opinion pool (7.1) of a diverse subset.

    Parameters
    ----------
    model
        From :func:`ssp.load`. Each of its tracks is pooled.
    alignment
        From :func:`ssp.read_alignment`; or aligned strings or SeqRecords, or a mapping of ids to them.

    Returns
    -------
    Prediction
        Its ambiguity is the members' own, plus that between the sequences.

    Examples
    --------
    >>> p = ssp.predict_alignment(ssp.load("classic"), {"human": "MKEL-AEKL", "mouse": "MRELGAERL"})
    >>> p.id, p.sequence
    ('human', 'MKELAEKL')
    """
    (prediction,) = predict_alignments(model, [alignment])
    return prediction


def predict_alignments(model: Model, alignments: Iterable[Alignment | Iterable[Any]]) -> Iterator[Prediction]:
    """:func:`predict_alignment` of each, lazily and in order. They share batches, which keeps every worker busy.

    Examples
    --------
    >>> alignments = [["MKELAEKL", "MRELAERL"], ["GSKIKV", "GTKVKV"]]
    >>> [p.sequence for p in ssp.predict_alignments(ssp.load("classic"), alignments)]
    ['MKELAEKL', 'GSKIKV']
    """
    waiting: deque[_Selection] = deque()  # itertools.tee would hold on to dozens of alignments

    def proteins() -> Iterator[Protein]:
        for alignment in alignments:
            waiting.append(selection := _select(as_alignment(alignment)))
            yield from (row.protein for row in selection.rows)

    def pooled() -> Iterator[Prediction]:
        predictions = model.predict_many(proteins())
        for query in predictions:
            selection = waiting.popleft()
            yield _pooled_query(selection, [query, *islice(predictions, len(selection.rows) - 1)])

    # One at a time, since each holds its alignment.
    targets = model.contents.decoded_targets
    return (decode_all([query], targets)[0] for query in pooled()) if targets else pooled()


def _select(alignment: Alignment) -> _Selection:
    columns = alignment.columns()
    related = homologous_rows(columns)
    if len(unrelated := np.flatnonzero(~related)):
        warnings.warn(
            f"alignment of {quoted(alignment.rows[0].id)}: no vote for {len(unrelated):,} of {len(columns):,} rows, "
            f"which look like no homologue of the query; the first is {quoted(alignment.rows[int(unrelated[0])].id)}",
            InputWarning,
            stacklevel=2,
        )
    rows = _rows_to_predict(alignment, diverse_rows(columns, MAX_SEQUENCES, related))
    return _Selection(alignment, list(rows.values()), columns[list(rows)])


def _pooled_query(selection: _Selection, predictions: list[Prediction]) -> Prediction:
    query = replace(predictions[0], alignment=selection.alignment)
    if len(predictions) == 1:
        return query
    in_query = selection.alignment.in_query()
    identity = identities(selection.columns)
    weights = column_weights(selection.columns, identity)
    votes = _Votes(
        residues=[row.residue_numbers()[in_query] for row in selection.rows],
        weights=weights,
        diversity=1 - member_mean(identity @ weights, weights),
    )
    by_target = zip(*(prediction.predicted for prediction in predictions), strict=True)
    return replace(query, predicted=tuple(_pooled_track(tracks, votes) for tracks in by_target))


def _rows_to_predict(alignment: Alignment, numbers: list[int]) -> dict[int, Row]:
    """By row number, the query first."""
    query, *homologues = numbers
    rows = {query: alignment.rows[query]}
    for number in homologues:
        row = _with_flanks(alignment.rows[number], rows[query])
        with suppress(SequenceError):  # the model would refuse it
            clean_sequence(row.protein.sequence)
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


def _pooled_track(tracks: Sequence[Track], votes: _Votes) -> Track:
    """One target's track for the query, from that of each sequence."""
    query, target = tracks[0], tracks[0].target
    pooled = votes.pool(track.probabilities for track in tracks)
    found = np.exp(pooled.log_probabilities)
    if isinstance(target, Structure):  # the only target for which sharpening has been tuned
        if coarser := target.coarser:
            # The finer states' pool only divides up each of the coarser ones.
            coarse = _sharpened(votes.pool(track.probabilities @ coarser.matrix for track in tracks), votes.diversity)
            found *= (coarse / (found @ coarser.matrix)) @ coarser.matrix.T
        else:
            found = _sharpened(pooled, votes.diversity)
    own_ambiguity = member_mean(votes.by_column(track.ambiguity for track in tracks), votes.weights)
    # Residues of the query that are insertions in the alignment keep their own prediction.
    probabilities, ambiguity = query.probabilities.copy(), query.ambiguity.copy()
    probabilities[votes.residues[0]], ambiguity[votes.residues[0]] = found, own_ambiguity + pooled.ambiguity
    return Track(target, probabilities, ambiguity)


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
