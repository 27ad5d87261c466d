"""Segment overlap, for many chains at once.

SOV'99: Zemla, Venclovas, Fidelis and Rost, Proteins 34:220 (1999).
SOV_refine, with λ = 1: Liu and Wang, Source Code for Biology and Medicine 13:1 (2018).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.evaluation.tallies import sum_by


class Overlap(NamedTuple):
    """Each of shape (chains, states). A score is a sum of terms over the same sum of ``normaliser``."""

    terms_99: NDArray[np.float64]
    terms_refine: NDArray[np.float64]
    normaliser: NDArray[np.float64]


def segment_overlap(
    observed: NDArray, predicted: NDArray, chain: NDArray, breaks: NDArray[np.bool_], shape: tuple[int, int]
) -> Overlap:
    """The sums of both scores.

    Parameters
    ----------
    observed, predicted, chain : (residues,)
        The states of each residue and the index of its chain. Every chain has a residue.
    breaks : (residues,)
        True where a residue does not follow the one before it, so that every run ends.
    shape
        The numbers of chains and of states.
    """
    observed_starts = breaks | (observed != np.roll(observed, 1))
    predicted_starts = breaks | (predicted != np.roll(predicted, 1))
    observed_run, predicted_run = observed_starts.cumsum() - 1, predicted_starts.cumsum() - 1
    run_length = np.bincount(observed_run)
    run_chain, run_state = chain[observed_starts], observed[observed_starts]

    # Cut wherever either string starts a run: each piece on which they agree is what one pair of runs shares.
    cuts = np.flatnonzero(observed_starts | predicted_starts)
    agree = observed[cuts] == predicted[cuts]
    pairs, shared = cuts[agree], np.diff(cuts, append=len(observed))[agree]
    length = run_length[observed_run[pairs]]
    predicted_length = np.bincount(predicted_run)[predicted_run[pairs]]
    span = length + predicted_length - shared

    partners = np.bincount(observed_run[pairs], minlength=len(run_length))
    normaliser = sum_by(run_chain, run_state, shape, run_length * np.maximum(partners, 1))

    chain_length = np.bincount(chain)
    states_observed = np.count_nonzero(normaliser, axis=1)
    chain_allowance = states_observed / np.bincount(run_chain, (run_length / chain_length[run_chain]) ** 2)

    def terms(allowance: NDArray) -> NDArray[np.float64]:
        credit = shared + np.minimum(span - shared, allowance)
        return sum_by(chain[pairs], observed[pairs], shape, length * credit / span)

    return Overlap(
        terms(np.minimum(shared, np.minimum(length, predicted_length) // 2)),
        terms((chain_allowance / chain_length)[chain[pairs]] * length * shared / span),
        normaliser,
    )
