"""The ensemble of windowed softmax networks (§11.2), with all members batched into one forward pass."""

from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ssp.compute.packing import positions, starts_of
from ssp.compute.runtime import on_device, to_numpy
from ssp.core.targets import Target
from ssp.core.tracks import Track
from ssp.meta.activation import leaky_tanh
from ssp.meta.arrays import Array, log_softmax, namespace, rectified, sliding
from ssp.meta.opinion_pool import log_opinion_pool, member_mean

WINDOW = 13
FLANK = WINDOW // 2

# Residues at once on a CPU. With more the hidden layer leaves the cache, and with fewer threads queue for the GIL.
_CPU_STRETCH = 1024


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

    @property
    def members(self) -> int:
        return len(self.weights["output"])

    def to(self, device: str) -> "Ensemble":
        return replace(self, weights={name: on_device(array, device) for name, array in self.weights.items()})

    def member(self, index: int) -> "Ensemble":
        return replace(self, weights={name: array[index : index + 1] for name, array in self.weights.items()})

    def log_probabilities(self, features: Array, present: Array) -> list[Array]:
        """Every member's opinion of stretches of residues, for training: slices have a quick gradient.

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
        length = span - 2 * FLANK
        inputs = self._projected(features.reshape(-1, width))
        inputs = inputs.reshape(len(inputs), -1, stretches, span) * present
        windows = namespace(inputs).concatenate([inputs[..., at : at + length] for at in range(WINDOW)], axis=1)
        return self._opinions(self._logits(windows.reshape(len(inputs), -1, stretches * length)))

    def _projected(self, features: Array) -> Array:
        """(residues, width) to (members or 1, inputs, residues)."""
        # Residues stay on the last axis throughout: sums over a few states are slow when the states are last.
        inputs = features.T[None]
        return self._layer("projection", inputs) if "projection" in self.weights else inputs

    def _logits(self, windows: Array) -> Array:
        """(members or 1, WINDOW × inputs, residues) to (members, classes, residues)."""
        return self._layer("output", leaky_tanh(self._layer("hidden", windows)))

    def _opinions(self, logits: Array) -> list[Array]:
        bounds = pairwise([0, *accumulate(map(len, self.targets))])
        return [log_softmax(logits[:, start:end].mT) for start, end in bounds]

    def _layer(self, name: str, inputs: Array) -> Array:
        """(members or 1, inputs, residues) to (members, units, residues). Shared inputs take a single product."""
        matrix, bias = self.weights[name], self.weights[f"{name}_bias"]
        product = matrix.reshape(len(inputs), -1, matrix.shape[-1]) @ inputs
        return product.reshape(*bias.shape, -1) + bias[..., None]

    def predict(self, features: Array, lengths: NDArray[np.int64], device: str) -> list[Track]:
        """For chains packed end to end, a track of all their residues for each target."""
        xp = namespace(features)
        places, size = spaced(lengths)
        index = on_device(places, device)
        inputs = self._projected(features).mT
        copies, residues, width = inputs.shape
        laid_out = xp.zeros((copies, size, width), dtype=inputs.dtype, device=inputs.device)
        laid_out[:, index] = inputs
        windows = sliding(laid_out.reshape(copies, -1), WINDOW * width, step=width)

        # Only the residues' windows are taken: among peptides, those of the gaps would be a quarter of the work.
        step = _CPU_STRETCH if device == "cpu" else residues
        stretches = (windows[:, index[start : start + step] - FLANK] for start in range(0, residues, step))
        logits = xp.concatenate([self._logits(stretch.mT) for stretch in stretches], axis=-1)
        return list(map(self._pooled, self.targets, self._opinions(logits)))

    def _pooled(self, target: Target, members: Array) -> Track:
        xp = namespace(members)
        log_pool, ambiguity = log_opinion_pool(members)
        pooled = xp.exp(log_pool) if self.pool == "lop" else member_mean(xp.exp(members))
        # Rounding can take an ambiguity of zero just below it.
        return Track(target, to_numpy(pooled), to_numpy(rectified(ambiguity)))


def spaced(lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], int]:
    """Each residue's place, and the size, of a layout in which no window reaches from one chain to the next."""
    slots = lengths + FLANK
    return positions(starts_of(slots) + FLANK, lengths), int(slots.sum()) + FLANK
