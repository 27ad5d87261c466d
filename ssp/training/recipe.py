"""The settings of a training run, and the defaults for each encoder and size of data."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ssp.errors import InputError


class Method(NamedTuple):
    """A row of table 11.1. Without cross-validation, every member holds out the same fold."""

    members: int
    cross_validated: bool
    error: Literal["kl", "mse"]
    pool: Literal["lop", "lap"]


FOLDS = 7

METHODS = {
    "lop": Method(FOLDS, cross_validated=True, error="kl", pool="lop"),
    "simple-lop": Method(FOLDS, cross_validated=False, error="kl", pool="lop"),
    "mse-lap": Method(FOLDS, cross_validated=True, error="mse", pool="lap"),
    "kl-lap": Method(FOLDS, cross_validated=True, error="kl", pool="lap"),
    "single": Method(1, cross_validated=False, error="kl", pool="lop"),
}

SCHEDULES = ("fast", "dissertation")


@dataclass(frozen=True)
class Recipe:
    method: str
    schedule: str
    seed: int
    epochs: int
    batch: int  # residues; the first batch size, where it grows
    stretch: int  # consecutive residues drawn together, which share their windows' inputs
    rate: float
    weight_decay: float
    dropout: float
    projection: int  # 0 for none
    hidden: int

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.seed < 0:
            raise InputError("epochs must be at least 1, and the seed at least 0")


def default_recipe(encoder: str, residues: int, method: str, schedule: str, seed: int) -> Recipe:
    for value, choices in ((method, METHODS), (schedule, SCHEDULES)):
        if value not in choices:
            raise InputError(f"{value!r} is not one of {', '.join(choices)}")
    projection, hidden, dropout = {"sparse": (0, 50, 0.0), "compact": (16, 32, 0.1)}.get(
        encoder, (32, 96, 0.2)
    )
    if encoder == "sparse" and method == "single":
        hidden = 10  # the best size in §11.3
    if schedule == "dissertation":
        batch = round(math.sqrt(residues * (FOLDS - 1) / FOLDS))
        rate = 0.5 if METHODS[method].error == "kl" else 3.0
        return Recipe(method, schedule, seed, 500, batch, 1, rate, 0.0, 0.0, projection, hidden)
    batch = min(8192, max(256, 2 ** round(math.log2(3 * math.sqrt(residues)))))
    epochs, rate, decay = (14, 3e-2, 25 / math.sqrt(residues)) if encoder == "sparse" else (10, 2e-3, 0.05)
    return Recipe(method, schedule, seed, epochs, batch, 16, rate, decay, dropout, projection, hidden)
