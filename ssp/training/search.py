"""Lets the ensemble's own estimate choose the weight decay and the number of epochs."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ssp.training.recipe import Recipe

# Trials take samples of about these sizes, so their cost does not grow with the data.
TRIAL_RESIDUES, TRIAL_UNLABELLED = 150_000, 20_000

# A change has to lower the estimate by this share, or the search would follow noise.
_LEAST_GAIN = 0.005


class Scaling(NamedTuple):
    """Factors on a recipe's defaults. Those follow the size of the data, so a sample's factors carry over."""

    weight_decay: float = 1
    epochs: float = 1

    def apply(self, recipe: Recipe) -> Recipe:
        return replace(
            recipe, weight_decay=recipe.weight_decay * self.weight_decay, epochs=math.ceil(recipe.epochs * self.epochs)
        )


def choose_scaling(estimate_of: Callable[[Scaling], float], may_lengthen: bool) -> Scaling:
    """For each setting in turn, go one way while the estimate falls; if it does not, try the other way."""
    estimate_of = cache(estimate_of)
    paths: dict[str, list[list[float]]] = {
        "weight_decay": [[4, 16], [1 / 4]],
        "epochs": [[1 / 2, 1 / 4], [2] if may_lengthen else []],
    }
    best = Scaling()
    for setting, directions in paths.items():
        for factors in directions:
            for factor in factors:
                trial = best._replace(**{setting: factor})
                if not estimate_of(best) - estimate_of(trial) > _LEAST_GAIN * abs(estimate_of(best)):
                    break
                best = trial
            if getattr(best, setting) != 1:
                break
    return best
