"""The settings of a training run, and the defaults for each encoder and size of data."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ssp.core.errors import InputError
from ssp.encoders import ENCODERS
from ssp.meta.deviances import Deviance, KullbackLeibler, Normal


class Method(NamedTuple):
    """A row of table 11.1. Without cross-validation, every member holds out the same fold."""

    members: int
    cross_validated: bool
    error: Deviance
    pool: Literal["lop", "lap"]
    momentum_rate: float = 0.5  # for the dissertation's schedule, which states none


FOLDS = 7

METHODS = {
    "lop": Method(FOLDS, cross_validated=True, error=KullbackLeibler(), pool="lop"),
    "simple-lop": Method(FOLDS, cross_validated=False, error=KullbackLeibler(), pool="lop"),
    "mse-lap": Method(FOLDS, cross_validated=True, error=Normal(), pool="lap", momentum_rate=3.0),  # smaller gradients
    "kl-lap": Method(FOLDS, cross_validated=True, error=KullbackLeibler(), pool="lap"),
    "single": Method(1, cross_validated=False, error=KullbackLeibler(), pool="lop"),
}

SCHEDULES = ("fast", "dissertation")


@dataclass(frozen=True)
class Settings:
    """What the user asks for. Each ensemble's recipe follows from this, the encoder and its data."""

    method: str = "lop"
    schedule: str = "fast"
    seed: int = 0
    epochs: int | None = None
    member_size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for value, choices in ((self.method, METHODS), (self.schedule, SCHEDULES)):
            if value not in choices:
                raise InputError(f"{value!r} is not one of {', '.join(choices)}")
        if (self.epochs is not None and self.epochs < 1) or self.seed < 0:
            raise InputError("epochs must be at least 1, and the seed at least 0")
        if self.member_size and (self.member_size[0] < 0 or self.member_size[1] < 1):
            raise InputError("a member has a projection of 0 or more units, and at least 1 hidden unit")

    @property
    def searches(self) -> bool:
        """Whether trials choose the epochs and the decay. The dissertation's schedule has no decay, and stops early."""
        return self.epochs is None and self.schedule == "fast"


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


def default_recipe(encoder: str, residues: int, settings: Settings) -> Recipe:
    method, schedule = settings.method, settings.schedule
    usual = ENCODERS[encoder].ensemble_defaults
    hidden = usual.hidden_if_alone if METHODS[method].members == 1 and usual.hidden_if_alone else usual.hidden
    projection, hidden = settings.member_size or (usual.projection, hidden)
    recipe = Recipe(
        method,
        schedule,
        settings.seed,
        settings.epochs or usual.epochs,
        batch=min(8192, max(128, 2 ** round(math.log2(3 * math.sqrt(residues))))),
        stretch=usual.stretch,
        rate=usual.rate,
        weight_decay=usual.decay / math.sqrt(residues),
        dropout=usual.dropout,
        projection=projection,
        hidden=hidden,
    )
    if schedule == "fast":
        return recipe
    rate = METHODS[method].momentum_rate / (10 if projection else 1)
    # The dissertation does not state the first batch.
    batch = max(1, round(math.sqrt(residues * (FOLDS - 1) / FOLDS)))
    return replace(
        recipe, epochs=settings.epochs or 500, batch=batch, stretch=1, rate=rate, weight_decay=0.0, dropout=0.0
    )
