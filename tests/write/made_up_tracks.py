"""Predictions of several targets, which need no model."""

from dataclasses import dataclass, replace

import numpy as np

import ssp
from ssp.core.known_targets import DISORDER, MEMBRANE, PHI, PSI, RSA
from ssp.core.prediction import Origin
from ssp.core.targets import SS8
from tests.made_up import made_up

EVERYTHING = [SS8, RSA, PHI, PSI, DISORDER, MEMBRANE]
TINY = ssp.Numbers.evenly("tiny", 0, 4e-5, bins=8)
LARGE = ssp.Numbers.evenly("large", -20_000, 90_000, bins=8)
ORIGIN = Origin("toy", "0123456789ab", "int8")


@dataclass(frozen=True)
class Counts(ssp.Target):
    """A user's target of numbers: the likeliest count."""

    most: int = 12
    kind = "made-up counts"

    def __len__(self):
        return self.most + 1

    def classes(self, labels):
        return labels.astype(int)

    def values(self, probabilities):
        return np.float32(probabilities.argmax(axis=1))


@dataclass(frozen=True)
class Parity(Counts):
    """A user's target of letters, which is no ``States`` and has more classes than letters."""

    kind = "made-up parity"

    def values(self, probabilities):
        return "".join("eo"[count % 2] for count in probabilities.argmax(axis=1))


def with_tracks(targets, id="demo", length=100, seed=0):
    each = [made_up(id, length, target, seed + number) for number, target in enumerate(targets)]
    return replace(each[0], predicted=tuple(p.predicted[0] for p in each), origin=ORIGIN)


def spelled(labels):
    """Certain of the labels that each target is given."""
    tracks = [
        ssp.Track(target, np.eye(len(target), dtype=np.float32)[target.classes(given)], np.zeros(len(given), "f4"))
        for target, given in labels.items()
    ]
    return replace(made_up(length=len(tracks[0])), predicted=tuple(tracks))
