"""Chains as the trainer reads them: laid end to end in shards that fit in memory, and served in stretches."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ssp.compute.packing import lengths_of, starts_of
from ssp.compute.pieces import pieces
from ssp.core.records import Chain
from ssp.core.targets import Target
from ssp.model.ensemble import FLANK, spaced
from ssp.training.features import Features

UNSCORED = -1


class Piece(NamedTuple):
    """At most ``MAX_PIECE`` residues of a chain. ``labels`` is (targets, residues): classes, or ``UNSCORED``."""

    sequence: str
    labels: np.ndarray
    fold: int

    @property
    def scored(self) -> int:
        """The residues that have a label of any target."""
        return int((self.labels != UNSCORED).any(axis=0).sum())


class Batch(NamedTuple):
    """Stretches of residues. ``features`` and ``present`` include the flanks; the rest has residues last."""

    features: Tensor
    present: Tensor
    labels: Tensor
    folds: Tensor

    def split(self, residues: int) -> list[Batch]:
        """Parts of whole stretches, with about this many residues each."""
        length = len(self.folds) // len(self.features)
        stretches = max(1, residues // length)
        flanked = (each.split(stretches) for each in (self.features, self.present))
        flat = (each.split(stretches * length, dim=-1) for each in (self.labels, self.folds))
        return list(map(Batch, *flanked, *flat, strict=True))


def labelled_pieces(chain: Chain, targets: Sequence[Target], fold: int, overlap: int) -> Iterator[Piece]:
    classes = np.full((len(targets), len(chain.sequence)), UNSCORED, np.int32)
    for row, target in zip(classes, targets, strict=True):
        if labels := chain.labels_of(target.name):
            np.copyto(row, target.classes(labels.values), where=labels.scored)
    return _cut(chain.sequence, classes, fold, overlap)


def unlabelled_pieces(sequence: str, targets: int, overlap: int) -> Iterator[Piece]:
    """Every residue counts, under a label that is never read."""
    return _cut(sequence, np.zeros((targets, len(sequence)), np.int32), 0, overlap)


def _cut(sequence: str, labels: np.ndarray, fold: int, overlap: int) -> Iterator[Piece]:
    """The pieces that prediction would see. A residue in an overlap is scored only where it is further inside."""
    for piece in pieces(len(sequence), overlap):
        own = labels[:, piece].copy()
        if piece.start > 0:
            own[:, : overlap // 2] = UNSCORED
        if piece.stop < len(sequence):
            own[:, -overlap // 2 :] = UNSCORED
        yield Piece(sequence[piece], own, fold)


class Shard:
    def __init__(self, members: Sequence[Piece], features: Features) -> None:
        sequences = [piece.sequence for piece in members]
        lengths = lengths_of(sequences)
        places, size = spaced(lengths)
        self.features = features.lay_out(sequences, places[starts_of(lengths)], size)

        # A row for whether a residue is present, one for its fold, and one for each target's labels.
        columns = np.zeros((2 + len(members[0].labels), size), np.int32)
        columns[0, places] = 1
        columns[1, places] = np.repeat([piece.fold for piece in members], lengths)
        columns[2:] = UNSCORED
        columns[2:, places] = np.concatenate([piece.labels for piece in members], axis=1)
        self._folds, self._is_scored = columns[1], (columns[2:] != UNSCORED).any(axis=0)
        self.scored = int(self._is_scored.sum())
        self._columns = torch.from_numpy(columns).to(self.features.device)

    def stretch_starts(self, stretch: int, offset: int = 0, fold: int | None = None) -> np.ndarray:
        """Where the stretches begin that hold each scored residue, of one fold or of all, exactly once."""
        places = np.flatnonzero(self._is_scored if fold is None else self._is_scored & (self._folds == fold))
        starts = (places + offset) // stretch * stretch - offset
        return starts[np.diff(starts, prepend=-stretch) > 0]

    def batch(self, starts: Tensor, stretch: int) -> Batch:
        # The first and last rows lie between chains, so clamping pads with absent residues.
        rows = (starts[:, None] + torch.arange(-FLANK, stretch + FLANK, device=starts.device)).clamp_(
            0, len(self.features) - 1
        )
        columns = self._columns[:, rows]
        features = self.features.index_select(0, rows.flatten()).view(*rows.shape, -1)
        inner = columns[1:, :, FLANK:-FLANK].flatten(1)
        return Batch(features, columns[0], inner[1:].long(), inner[0])


class Corpus:
    """Stays in memory if it fits in one shard, and streams from ``features`` otherwise."""

    def __init__(self, members: Sequence[Piece], features: Features) -> None:
        self.pieces = members
        self._features = features
        self.scored = sum(piece.scored for piece in members)
        self._shards = math.ceil(sum(len(piece.sequence) + FLANK for piece in members) / features.rows_in_memory)
        self._resident = Shard(members, features) if self._shards == 1 else None

    def shards(self, rng: np.random.Generator) -> Iterator[Shard]:
        if self._resident:
            yield self._resident
            return
        for chosen in np.array_split(rng.permutation(len(self.pieces)), 2 * self._shards):
            # Half-size shards, because the caller still holds one while the next is read.
            yield Shard([self.pieces[index] for index in chosen.tolist()], self._features)
