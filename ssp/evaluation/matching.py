"""Finding, among another tool's predictions, the one for each chain."""

import numpy as np

from ssp.core.alphabet import encode
from ssp.core.errors import InputError
from ssp.core.records import Chain
from ssp.core.targets import SS8
from ssp.read.tool_records import StatedPrediction, StatedTrack

# Tools differ in how they echo the rare letters.
_RARE_AS_X = str.maketrans("BZJUO", "XXXXX")


def match_predictions(predictions: list[StatedPrediction], chains: list[Chain], source: str) -> list[StatedPrediction]:
    """By id and sequence, else by sequence alone: tools rewrite ids, and a ``.ss2`` file holds none.

    A chain without a prediction is an error, since leaving out the hard ones would flatter a tool.
    """
    by_id: dict[str, StatedPrediction] = {}
    by_sequence: dict[str, dict[str, StatedPrediction]] = {}
    for prediction in predictions:
        if prediction.sequence:
            by_sequence.setdefault(prediction.sequence.translate(_RARE_AS_X), {})[prediction.id] = prediction
        elif prediction.id in by_id and not _same_values(by_id[prediction.id], prediction):
            raise InputError(f"{source}: {prediction.id!r} has two predictions; add a sequence column")
        by_id[prediction.id] = prediction

    matched, missing = [], []
    for chain in chains:
        if candidates := by_sequence.get(chain.sequence.translate(_RARE_AS_X)):
            prediction = candidates.get(chain.id) or next(iter(candidates.values()))
        elif chain.id in by_id:
            prediction = by_id[chain.id]
            _check_same_residues(prediction, chain, source)
        else:
            missing.append(chain.id)
            continue
        matched.append(prediction._replace(sequence=chain.sequence))
    if missing:
        raise InputError(
            f"{source} has no prediction for {len(missing):,} of the {len(chains):,} chains, "
            f"by id or by sequence; the first is {missing[0]!r}"
        )
    tracks = {name: track for prediction in predictions for name, track in prediction.tracks.items()}
    return _with_the_same_tracks(tracks, matched, chains, source)


def _same_values(first: StatedPrediction, second: StatedPrediction) -> bool:
    shared = first.tracks.keys() & second.tracks.keys()
    return all(np.array_equal(first.tracks[name].values, second.tracks[name].values) for name in shared)


def _with_the_same_tracks(
    tracks: dict[str, StatedTrack], matched: list[StatedPrediction], chains: list[Chain], source: str
) -> list[StatedPrediction]:
    """Eight states are passed over unless every prediction has them. Any other gap under a label is an error."""
    if not all(SS8.name in prediction.tracks for prediction in matched):
        tracks.pop(SS8.name, None)
    for prediction, chain in zip(matched, chains, strict=True):
        for name in tracks:
            if labels := chain.labels_of(name):
                stated = prediction.tracks[name].mask if name in prediction.tracks else "0" * len(chain.sequence)
                if (gaps := labels.scored & (encode(stated, "01") == 0)).any():
                    raise InputError(f"{source}: {chain.id!r} has no {name} at position {gaps.argmax() + 1}")
    # A track that a prediction lacks is one that its chain has no labels of, so the stand-in is never read.
    return [each._replace(tracks={name: each.tracks.get(name, tracks[name]) for name in tracks}) for each in matched]


def _check_same_residues(prediction: StatedPrediction, chain: Chain, source: str) -> None:
    if lengths := {len(track.values) for track in prediction.tracks.values()} - {len(chain.sequence)}:
        raise InputError(
            f"{source}: {chain.id!r} has {min(lengths):,} residues, but its labelled chain has {len(chain.sequence):,}"
        )
    for position, letters in enumerate(zip(prediction.sequence, chain.sequence, strict=False), start=1):
        if letters[0] != letters[1] and "X" not in "".join(letters).translate(_RARE_AS_X):
            raise InputError(
                f"{source}: {chain.id!r} has {letters[0]} at position {position}, "
                f"but its labelled chain has {letters[1]}"
            )
