"""Finding, among another tool's predictions, the one for each chain."""

from collections.abc import Iterable
from dataclasses import replace

from ssp.core.errors import InputError
from ssp.core.records import Chain
from ssp.read.tool_predictions import ForeignPrediction

# Tools differ in how they echo the rare letters.
_RARE_AS_X = str.maketrans("BZJUO", "XXXXX")


def match_predictions(
    predictions: Iterable[ForeignPrediction], chains: list[Chain], source: str
) -> list[ForeignPrediction]:
    """By id and sequence, else by sequence alone: tools rewrite ids, and a ``.ss2`` file holds none.

    A chain without a prediction is an error, since leaving out the hard ones would flatter a tool.
    """
    by_id: dict[str, ForeignPrediction] = {}
    by_sequence: dict[str, dict[str, ForeignPrediction]] = {}
    for prediction in predictions:
        if prediction.sequence:
            by_sequence.setdefault(prediction.sequence.translate(_RARE_AS_X), {})[prediction.id] = prediction
        elif prediction.id in by_id and by_id[prediction.id].states != prediction.states:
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
        matched.append(replace(prediction, sequence=chain.sequence))
    if missing:
        raise InputError(
            f"{source} has no prediction for {len(missing):,} of the {len(chains):,} chains, "
            f"by id or by sequence; the first is {missing[0]!r}"
        )
    return matched


def _check_same_residues(prediction: ForeignPrediction, chain: Chain, source: str) -> None:
    if len(prediction.states) != len(chain.sequence):
        raise InputError(
            f"{source}: {chain.id!r} has {len(prediction.states):,} residues, "
            f"but its labelled chain has {len(chain.sequence):,}"
        )
    for position, letters in enumerate(zip(prediction.sequence, chain.sequence, strict=False), start=1):
        if letters[0] != letters[1] and "X" not in "".join(letters).translate(_RARE_AS_X):
            raise InputError(
                f"{source}: {chain.id!r} has {letters[0]} at position {position}, "
                f"but its labelled chain has {letters[1]}"
            )
