"""Decodes a stream of predictions, many at a time."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from ssp.core.decoding import decoded
from ssp.core.prediction import Prediction
from ssp.core.targets import Target

# The decoder's time goes by the longest protein that it is given, so it wants many. A slow model cannot wait for them.
_RESIDUES_AT_ONCE = 60_000
_LONGEST_WAIT_SECONDS = 2


def decode_stream(predictions: Iterable[Prediction], targets: Collection[Target]) -> Iterator[Prediction]:
    held: list[Prediction] = []
    residues, since = 0, time.monotonic()
    for prediction in predictions:
        held.append(prediction)
        residues += len(prediction)
        if residues >= _RESIDUES_AT_ONCE or time.monotonic() - since > _LONGEST_WAIT_SECONDS:
            yield from decode_all(held, targets)
            held, residues, since = [], 0, time.monotonic()
    yield from decode_all(held, targets)


def decode_all(predictions: Sequence[Prediction], targets: Collection[Target]) -> list[Prediction]:
    """The same predictions, with possible strings in their tracks of these targets."""
    by_target = zip(*(prediction.predicted for prediction in predictions), strict=True)
    columns = [decoded(tracks) if tracks[0].target in targets else tracks for tracks in by_target]
    return [replace(each, predicted=tuple(tracks)) for each, *tracks in zip(predictions, *columns, strict=True)]
