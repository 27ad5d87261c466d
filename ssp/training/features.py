"""Gets a frozen encoder's features onto the training device, through the cache where that saves time."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ssp.compute.packing import batches, lengths_of, positions
from ssp.compute.progress import progress
from ssp.compute.runtime import halving_on_memory_error, to_numpy
from ssp.compute.threads import threaded_map
from ssp.encoders import Encoder
from ssp.training.feature_cache import FeatureCache
from ssp.training.processes import Team

_CPU_MEMORY = 768 * 2**20
_CACHE_FILE_BYTES = 32 * 2**20


class Features:
    """The features of a fixed set of sequences, in float16."""

    def __init__(self, encoder: Encoder, sequences: Sequence[str], team: Team) -> None:
        self.encoder = encoder
        self.row_bytes = 2 * encoder.width
        memory = torch.cuda.get_device_properties().total_memory // 2 if encoder.device == "cuda" else _CPU_MEMORY
        self.rows_in_memory = memory // self.row_bytes
        # One-hot rows are made faster than they are read, and so is anything that fits on a GPU at once.
        fits = lengths_of(sequences).sum() < 0.9 * self.rows_in_memory
        uncached = encoder.spec.name == "sparse" or (encoder.device == "cuda" and fits)
        self._cache = None if uncached else self._filled_cache(sequences, team)

    def lay_out(self, sequences: Sequence[str], starts: np.ndarray, size: int) -> Tensor:
        """A (size, width) tensor with each sequence's features from its start on, and zeros elsewhere."""
        laid = torch.zeros((size, self.encoder.width), dtype=torch.float16, device=self.encoder.device)
        if self._cache:
            for index, features in self._cache.read(sequences):
                laid[starts[index] : starts[index] + len(features)] = torch.from_numpy(features)
            return laid
        done = 0
        for batch, computed in self._computed(sequences):
            laid[positions(starts[done : done + len(batch)], lengths_of(batch))] = computed
            done += len(batch)
        return laid

    def _computed(self, sequences: Sequence[str]) -> Iterator[tuple[list[str], Tensor]]:
        def embed(batch: list[str]) -> tuple[list[str], Tensor]:
            return batch, torch.as_tensor(halving_on_memory_error(self.encoder.encode, batch)).half()

        with progress("Embedding", int(lengths_of(sequences).sum()), "residues") as advance:
            for batch, features in threaded_map(
                embed, batches(sequences, self.encoder.batch_residues), self.encoder.workers
            ):
                advance(len(features))
                yield batch, features

    def _filled_cache(self, sequences: Sequence[str], team: Team) -> FeatureCache:
        spec = self.encoder.spec
        cache = FeatureCache(f"{spec.name}-{self.encoder.precision}", spec.revision, spec.settings)
        missing = [sequence for sequence in team.share(list(dict.fromkeys(sequences))) if sequence not in cache]
        held: list[str] = []
        parts: list[np.ndarray] = []
        for batch, features in self._computed(missing):
            held += batch
            parts.append(to_numpy(features))
            if batch[-1] == missing[-1] or sum(part.nbytes for part in parts) >= _CACHE_FILE_BYTES:
                cache.add(held, np.concatenate(parts))
                held, parts = [], []
        team.wait()
        cache.refresh()
        return cache
