"""The settings of a training run, and the defaults for each encoder and size of data."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ssp.core.errors import InputError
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

    def __post_init__(self) -> None:
        for value, choices in ((self.method, METHODS), (self.schedule, SCHEDULES)):
            if value not in choices:
                raise InputError(f"{value!r} is not one of {', '.join(choices)}")
        if (self.epochs is not None and self.epochs < 1) or self.seed < 0:
            raise InputError("epochs must be at least 1, and the seed at least 0")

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


class _Defaults(NamedTuple):
    projection: int
    hidden: int
    epochs: int
    stretch: int
    rate: float
    dropout: float
    decay: float  # over the square root of the residues: the fewer they are, the more the weights are held back


_DEFAULTS = {
    "sparse": _Defaults(0, 50, epochs=14, stretch=16, rate=3e-2, dropout=0.0, decay=25),
    "compact": _Defaults(16, 32, epochs=10, stretch=16, rate=6e-3, dropout=0.05, decay=35),
    "esm2": _Defaults(32, 96, epochs=6, stretch=32, rate=6e-3, dropout=0.1, decay=35),
}


def default_recipe(encoder: str, residues: int, settings: Settings) -> Recipe:
    method, schedule = settings.method, settings.schedule
    usual = _DEFAULTS[encoder.partition("-")[0]]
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
        projection=usual.projection,
        hidden=10 if (encoder, method) == ("sparse", "single") else usual.hidden,  # the best size in §11.3
    )
    if schedule == "fast":
        return recipe
    rate = METHODS[method].momentum_rate / (10 if usual.projection else 1)
    # The dissertation does not state the first batch.
    batch = max(1, round(math.sqrt(residues * (FOLDS - 1) / FOLDS)))
    return replace(
        recipe, epochs=settings.epochs or 500, batch=batch, stretch=1, rate=rate, weight_decay=0.0, dropout=0.0
    )
