"""The ensemble of windowed softmax networks (§11.2), with all members batched into one forward pass.

The same lines run on NumPy arrays, on torch tensors, and on the symbols that record the CPU's graph.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ssp.compute.convolution import convolve
from ssp.compute.packing import positions, starts_of
from ssp.core.targets import Target
from ssp.meta.activation import leaky_tanh
from ssp.meta.arrays import Array, log_softmax, logsumexp, namespace, rectified
from ssp.meta.opinion_pool import log_opinion_pool, member_mean

WINDOW = 13
FLANK = WINDOW // 2
# Residues stay on the last axis. Sums along that one would be slow, and would round by a residue's place in memory.
_CLASSES = -2


@dataclass(frozen=True)
class Ensemble:
    """Each of the ``weights`` has the members on its first axis, and no member shares any with another.

    ``hidden`` and ``output`` are the two layers, each with a ``_bias``. A wide encoder's features first pass
    through a ``projection``, so that the window stays small. The output has the classes of each of the
    ``targets`` in turn. ``training`` holds the recipe, the size of the data and the errors by epoch.
    """

    weights: dict[str, Array]
    targets: tuple[Target, ...]
    pool: Literal["lop", "lap"] = "lop"
    training: dict[str, Any] = field(default_factory=dict, repr=False)
    decoded: bool = False  # whether its targets' strings follow their grammars, where they have one

    @property
    def members(self) -> int:
        return len(self.weights["output"])

    def converted(self, convert: Callable[[Array], Array]) -> Ensemble:
        return replace(self, weights={name: convert(array) for name, array in self.weights.items()})

    def member(self, index: int) -> Ensemble:
        return self.converted(lambda array: array[index : index + 1])

    def log_probabilities(self, features: Array, present: Array) -> list[Array]:
        """Every member's opinion of stretches of residues, for training.

        Parameters
        ----------
        features : (stretches, FLANK + length + FLANK, width)
        present : (stretches, FLANK + length + FLANK)
            0 beyond a chain's ends, where the window holds zeros.

        Returns
        -------
        For each target, (members, stretches × length, classes).
        """
        stretches, span, width = features.shape
        inputs = self._projected(features.reshape(-1, width))
        logits = self._logits(inputs.reshape(len(inputs), -1, stretches, span) * present)
        return [log_softmax(each, _CLASSES).mT for each in logits]

    def predict(self, features: Array, present: Array) -> list[Array]:
        """For each target in turn, the pooled (length, classes) probabilities and the (length,) ambiguity.

        The arguments are those of :meth:`log_probabilities`, for one stretch.
        """
        xp = namespace(features)
        results = []
        for logits in self._logits(self._projected(features) * present):
            # Normalising the members would not change their pool, and only shifts its ambiguity.
            log_pool, shifted = log_opinion_pool(logits, axis=_CLASSES)
            ambiguity = shifted + member_mean(logsumexp(logits, _CLASSES))[0]
            pooled = xp.exp(log_pool) if self.pool == "lop" else member_mean(xp.exp(log_softmax(logits, _CLASSES)))
            results += [pooled.mT, rectified(ambiguity)]  # rounding can take an ambiguity of zero just below it
        return results

    def _projected(self, features: Array) -> Array:
        """(residues, width) to (members, inputs, residues); without a projection, one copy serves them all."""
        if "projection" not in self.weights:
            return features.mT[None]
        matrix, bias = self.weights["projection"], self.weights["projection_bias"]
        return (matrix.reshape(-1, matrix.shape[-1]) @ features.mT).reshape(*bias.shape, -1) + bias[..., None]

    def _logits(self, inputs: Array) -> list[Array]:
        """Each target's (members, classes, residues) outputs, before the softmax."""
        matrix, bias = self.weights["hidden"], self.weights["hidden_bias"]
        copies = self.members if "projection" in self.weights else 1
        summed = convolve(inputs, matrix.reshape(copies, -1, matrix.shape[-1]), bias.reshape(copies, -1), WINDOW)
        logits = self.weights["output"] @ leaky_tanh(summed.reshape(*bias.shape, -1))
        logits = logits + self.weights["output_bias"][..., None]
        bounds = pairwise([0, *accumulate(map(len, self.targets))])
        return [logits[:, start:end] for start, end in bounds]


def spaced(lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], int]:
    """Each residue's place, and the size, of a layout in which no window reaches from one chain to the next."""
    slots = lengths + FLANK
    return positions(starts_of(slots) + FLANK, lengths), int(slots.sum()) + FLANK
