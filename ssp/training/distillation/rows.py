"""The teacher's features of the pretraining sequences, packed into rows of one size."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ssp.compute.packing import lengths_of, positions
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders.compact_network import Shape
from ssp.training.corpus import UNSCORED, Piece
from ssp.training.features import Features

# The longest piece with its gap, rounded up so that the groups of a row suit a GPU's tiles.
ROW = 1056
# The teacher keeps the rest: its doubts say which other classes were near, and are harder to learn by heart.
_LABEL_SHARE = 0.5


class Rows(NamedTuple):
    letters: Tensor  # (rows, ROW)
    chains: Tensor  # (rows, ROW): a positive number for each chain of a row, 0 between them
    targets: Tensor  # (rows, ROW, the teacher's width)

    def select(self, chosen: Tensor, shift: int) -> Rows:
        """These rows, moved along so that residues fall into other groups."""
        return Rows(*(column[chosen].roll(shift, dims=1) for column in self))


def row_starts(lengths: np.ndarray, shape: Shape) -> tuple[np.ndarray, int]:
    """Where each sequence starts, and the number of rows. Each row is filled with the longest that still fit."""
    waiting: list[list[int]] = [[] for _ in range(ROW // shape.stride + 1)]
    # One group more than prediction leaves, so that a whole empty group survives any shift.
    for index, groups in enumerate((shape.slot(lengths) // shape.stride + 1).tolist()):
        waiting[groups].append(index)
    starts = np.empty_like(lengths)
    rows = 0
    while any(waiting):
        room = groups = ROW // shape.stride
        while groups:
            if waiting[groups]:
                starts[waiting[groups].pop()] = (rows + 1) * ROW - room * shape.stride
                room -= groups
                groups = min(groups, room)
            else:
                groups -= 1
        rows += 1
    return starts, rows


def pack_rows(
    sequences: Sequence[str],
    shape: Shape,
    features: Features | None,
    labelled: Sequence[Piece],
    classes: Sequence[int],
    device: str = "cpu",
) -> Rows:
    """The features begin with targets of so many ``classes``, and ``labelled`` has their labels for some sequences.

    With no features, the targets are the labels alone, and zeros where there is none.
    """
    lengths = lengths_of(sequences)
    starts, rows = row_starts(lengths, shape)
    places = positions(starts, lengths)
    columns = np.zeros((2, rows * ROW), np.int16)
    columns[:, places] = encode("".join(sequences), AMINO_ACIDS), np.repeat(starts % ROW + 1, lengths)
    if features:
        targets, share = features.lay_out(sequences, starts, rows * ROW), _LABEL_SHARE
    else:
        targets, share = torch.zeros((rows * ROW, sum(classes)), dtype=torch.float16, device=device), 1
    if labelled:
        start_of = dict(zip(sequences, starts.tolist(), strict=True))
        _mix_in(labelled, start_of, targets[:, : sum(classes)].split(list(classes), dim=1), share)
    letters, chains = torch.from_numpy(columns).view(2, rows, ROW).to(targets.device)
    return Rows(letters, chains, targets.view(rows, ROW, -1))


def _mix_in(
    labelled: Sequence[Piece], start_of: Mapping[str, int], probabilities: Sequence[Tensor], share: float
) -> None:
    """Move each target's (places, classes) probabilities towards its labels, where it has any."""
    own = [piece.sequence for piece in labelled]
    places = positions(np.array([start_of[sequence] for sequence in own]), lengths_of(own))
    for labels, target in zip(np.concatenate([piece.labels for piece in labelled], axis=1), probabilities, strict=True):
        scored = np.flatnonzero(labels != UNSCORED)
        # A sequence that is labelled twice takes its first labels.
        distinct, first = np.unique(places[scored], return_index=True)
        where = torch.from_numpy(distinct)
        target[where] *= 1 - share
        target[where, labels[scored[first]]] += share
