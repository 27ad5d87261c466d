"""The string that a grammar allows with the most residues expected right: Viterbi on probabilities, not their logs.

The loops go along the chain, so many proteins are decoded side by side, in lanes. Scores are integers, and so no
protein's result depends on what shares its lane.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ssp.core.alphabet import decode
from ssp.core.grammars import GRAMMARS, START, Grammar
from ssp.core.targets import States
from ssp.core.tracks import Track

Scores = NDArray[np.int64]

_CERTAIN = 4096
# A run's score where it does not belong: worse than anything that breaking the grammar could gain.
_MISPLACED = -(2**36)
_FORBIDDEN = -(2**60)


def decoded(tracks: Sequence[Track]) -> list[Track]:
    """Tracks of one target, with the strings of its grammar. The probabilities stay as they are."""
    grammar = GRAMMARS[tracks[0].target]
    letters = "".join(run.letter for run in grammar.runs.values())
    lengths = np.fromiter(map(len, tracks), np.int64)
    starts, lanes, steps = _pack(lengths.tolist())
    places = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)

    # The last kind of run is the gap before, between and after the chains.
    scores = np.full((lanes * steps, len(letters) + 1), [_MISPLACED] * len(letters) + [0])
    scores[places, :-1], scores[places, -1] = _residue_scores(tracks, grammar, letters), _MISPLACED
    path = _best_path(scores.reshape(lanes, steps, -1).transpose(1, 2, 0), grammar)
    text = decode(path.T, letters)
    return [
        replace(track, decoded=text[start : start + len(track)])
        for track, start in zip(tracks, starts.tolist(), strict=True)
    ]


def _pack(lengths: list[int]) -> tuple[NDArray[np.int64], int, int]:
    """Each chain's start when the lanes lie end to end, the number of lanes, and their length."""
    steps = max(lengths) + 2
    starts, place = [], 1
    for length in lengths:
        if (place - 1) % steps + length + 2 > steps:
            place += -(place - 1) % steps
        starts.append(place)
        place += length + 1
    return np.array(starts), -(-place // steps), steps


def _residue_scores(tracks: Sequence[Track], grammar: Grammar, letters: str) -> Scores:
    """(residues, runs)"""
    target = cast(States, tracks[0].target)
    members = np.array([[letter in group for group in grammar.groups] for letter in target.letters], float)
    worth = np.eye(len(target)) + grammar.group_worth * members @ members.T
    # Whole numbers, so that the product is exact however BLAS orders its sums.
    whole = np.rint(np.concatenate([track.probabilities for track in tracks], dtype=np.float32) * _CERTAIN)
    classes = target.classes(letters)
    scores = (whole @ worth[:, classes].astype(np.float32)).astype(np.int64)
    for column, own, run in zip(scores.T, classes, grammar.runs.values(), strict=True):
        if run.least_probability:
            column[whole[:, own] < run.least_probability * _CERTAIN] = _MISPLACED
    return scores


def _best_path(scores: Scores, grammar: Grammar) -> NDArray[np.uint8]:
    """From (steps, runs, lanes) scores to the (steps, lanes) run at each place. Lanes start and end in a gap."""
    steps, runs, lanes = scores.shape
    shortest = np.array([run.shortest for run in grammar.runs.values()] + [1])
    transitions = _transitions(grammar)
    totals = np.ascontiguousarray(scores).cumsum(axis=0)

    # `ending[step]` is the best score with a whole run of each kind up to that step. Less the run's running total,
    # it is a running maximum over the steps at which the run could have started.
    ending = np.empty_like(totals)
    ending[0] = _FORBIDDEN
    ending[0, -1] = 0
    lead = shortest.max()
    entering = np.full((lead + steps, runs, lanes), _FORBIDDEN)
    flat, latest_start = entering.reshape(-1, lanes), (lead + 1 - shortest) * runs + np.arange(runs)
    best, follows = ending[0] - totals[0], transitions[:, :, None]
    for step in range(1, steps):
        np.subtract((ending[step - 1][:, None] + follows).max(axis=0), totals[step - 1], out=entering[lead + step])
        np.maximum(best, flat[step * runs :].take(latest_start, axis=0), out=best)
        np.add(best, totals[step], out=ending[step])

    improved = np.diff(ending - totals, axis=0, prepend=_FORBIDDEN) > 0
    last_improved = np.maximum.accumulate(improved * np.arange(steps, dtype=np.int32)[:, None, None], axis=0)
    return _traced_back(ending, last_improved, shortest, transitions)


def _traced_back(ending: Scores, last_improved: NDArray, shortest: NDArray, transitions: Scores) -> NDArray[np.uint8]:
    """Run by run from the end of each lane. A run began where its running maximum last rose, less its shortest."""
    steps, runs, lanes = ending.shape
    lane, end, run = np.arange(lanes), np.full(lanes, steps - 1), np.full(lanes, runs - 1)
    begins = np.full((steps, lanes), runs, np.uint8)
    while len(lane):
        start = last_improved[end, run, lane] + 1 - shortest[run]
        begins[start, lane] = run
        if not start.all():
            lane, start, run = lane[start > 0], start[start > 0], run[start > 0]
        end = start - 1
        run = (ending[end, :, lane] + transitions.T[run]).argmax(axis=1)
    latest_begin = np.maximum.accumulate((begins < runs) * np.arange(steps)[:, None], axis=0)
    return np.take_along_axis(begins, latest_begin, axis=0)


def _transitions(grammar: Grammar) -> Scores:
    """(from, to). A chain may end after any run."""
    afters = [run.after for run in grammar.runs.values()] + [None]
    return np.array(
        [[0 if after is None or name in after else _FORBIDDEN for after in afters] for name in [*grammar.runs, START]]
    )
