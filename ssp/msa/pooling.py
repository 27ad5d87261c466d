"""Pools the predictions of a query's homologues, column by column."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ssp.formats.alignment import as_alignment
from ssp.meta.opinion_pool import log_opinion_pool, member_mean
from ssp.msa.alignment import GAP, Alignment
from ssp.msa.weights import diverse_rows, sequence_weights
from ssp.prediction import Prediction

if TYPE_CHECKING:
    from ssp.model import Model

MAX_SEQUENCES = 64


def predict_alignment(model: "Model", alignment: Alignment | Iterable[Any]) -> Prediction:
    alignment = as_alignment(alignment)
    columns = alignment.columns()
    chosen = diverse_rows(columns, MAX_SEQUENCES)
    rows = [alignment.rows[number] for number in chosen]
    predictions = list(model.predict_many(row.protein for row in rows))
    query = replace(predictions[0], alignment=alignment)
    if len(rows) == 1:
        return query
    in_query = columns[0] != GAP
    numbers = [row.residue_numbers()[in_query] for row in rows]
    weights = sequence_weights(columns[chosen])[:, None] * (np.array(numbers) >= 0)
    weights /= weights.sum(axis=0)
    logs = np.log([p.state_probabilities[n] + 1e-12 for p, n in zip(predictions, numbers, strict=True)])
    pooled = log_opinion_pool(logs, weights)
    own = np.array([p.ambiguity[n] for p, n in zip(predictions, numbers, strict=True)])
    probabilities, ambiguity = query.state_probabilities.copy(), query.ambiguity.copy()
    probabilities[numbers[0]] = np.exp(pooled.log_probabilities)
    ambiguity[numbers[0]] = pooled.ambiguity + member_mean(own, weights)
    return replace(query, state_probabilities=probabilities, ambiguity=ambiguity)
