"""Pools the predictions of a query's homologues, column by column."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ssp.formats.alignment import as_alignment
from ssp.formats.residues import looks_like_nucleotides
from ssp.meta.arrays import softmax
from ssp.meta.opinion_pool import Pooled, log_opinion_pool, member_mean
from ssp.msa.alignment import GAP, Alignment, Row
from ssp.msa.weights import column_weights, diverse_rows, identities
from ssp.prediction import Prediction

if TYPE_CHECKING:
    from ssp.model import Model

MAX_SEQUENCES = 64

_FLANK = 50
_SMALLEST_PROBABILITY = 1e-12


def predict_alignment(model: "Model", alignment: Alignment | Iterable[Any]) -> Prediction:
    """Predict an alignment's first sequence, as the logarithmic opinion pool (7.1) of a diverse subset.

    ``alignment`` comes from :func:`ssp.read_alignment`, or is aligned strings or SeqRecords. The ambiguity
    is that of every member on every sequence: the members' own, plus that between the sequences.
    """
    alignment = as_alignment(alignment)
    columns = alignment.columns()
    in_query = columns[0] != GAP
    columns = columns[:, in_query]
    flanked = {
        n: _with_flanks(alignment.rows[n], alignment.rows[0]) for n in diverse_rows(columns, MAX_SEQUENCES)
    }
    rows = {
        n: row for n, row in flanked.items() if n == 0 or not looks_like_nucleotides(row.protein.sequence)
    }
    predictions = list(model.predict_many(row.protein for row in rows.values()))
    query = replace(predictions[0], alignment=alignment)
    if len(rows) == 1:
        return query

    columns = columns[list(rows)]
    identity = identities(columns)
    weights = column_weights(columns, identity)
    residues = [row.residue_numbers()[in_query] for row in rows.values()]
    opinions = np.array([p.state_probabilities[n] for p, n in zip(predictions, residues, strict=True)])
    ambiguities = np.array([p.ambiguity[n] for p, n in zip(predictions, residues, strict=True)])
    pooled = log_opinion_pool(np.log(np.maximum(opinions, _SMALLEST_PROBABILITY)), weights)
    diversity = 1 - member_mean(identity @ weights, weights)

    # Residues of the query that are insertions in the alignment keep their own prediction.
    probabilities, ambiguity = query.state_probabilities.copy(), query.ambiguity.copy()
    probabilities[residues[0]] = _sharpened(pooled, diversity)
    ambiguity[residues[0]] = member_mean(ambiguities, weights) + pooled.ambiguity
    return replace(query, state_probabilities=probabilities, ambiguity=ambiguity)


def _with_flanks(row: Row, query: Row) -> Row:
    """A local hit goes on in the query's residues, lest the model take its cut ends for those of a chain."""
    core = row.text.strip("-")
    before = len(row.text) - len(row.text.lstrip("-"))
    after = len(row.text) - before - len(core)
    matches = query.matches.decode()
    left = matches[:before][-_FLANK:].rjust(before, "-")
    right = matches[len(matches) - after :][:_FLANK].ljust(after, "-")
    return Row(row.header, left + core + right)


def _sharpened(pooled: Pooled, diversity: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each opinion is hedged against noise that the pool averages out, so the pool alone is too timid.

    The ambiguity measures that noise and the pool's distance from a uniform guess measures the signal. The
    logits grow by their ratio, shared among the columns by how diverse the sequences there are.
    """
    logs = pooled.log_probabilities
    signal = (np.exp(logs) * logs).sum(axis=1).mean() + np.log(logs.shape[1])
    gain = pooled.ambiguity.mean() / max(signal * diversity.mean(), _SMALLEST_PROBABILITY)
    return softmax(logs * (1 + gain * diversity)[:, None])
