"""Gets a frozen encoder's features onto the training device, through the cache where that saves time."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ssp.compute.devices import halving_on_memory_error, to_numpy
from ssp.compute.packing import batches, lengths_of
from ssp.compute.progress import progress
from ssp.compute.threads import threaded_map
from ssp.encoders import Encoder
from ssp.training.feature_cache import FeatureCache
from ssp.training.processes import ProcessGroup, processes_per_gpu

_CPU_MEMORY = 768 * 2**20
# Of a GPU's memory, for the features. As much again is for laying them out.
_GPU_SHARE = 0.4
_CACHE_FILE_BYTES = 32 * 2**20


class Features:
    """The features of a fixed set of sequences, in float16. Each is embedded once, however often it is laid out."""

    def __init__(self, encoder: Encoder, sequences: Sequence[str], group: ProcessGroup) -> None:
        self.encoder = encoder
        self.row_bytes = 2 * encoder.width
        on_cuda = encoder.device == "cuda"
        self.rows_in_memory = (_gpu_memory() if on_cuda else _CPU_MEMORY) // self.row_bytes
        distinct = list(dict.fromkeys(sequences))
        self._cache: FeatureCache | None = None
        self._on_gpu: dict[str, Tensor] = {}
        if on_cuda and lengths_of(distinct).sum() < self.rows_in_memory:
            self._on_gpu = dict(self._computed(distinct))
        elif encoder.worth_caching:
            self._cache = FeatureCache(encoder.spec.name, encoder.identity)
            missing = [sequence for sequence in group.share(distinct) if sequence not in self._cache]
            deque(_caching(self._cache, self._computed(missing)), maxlen=0)
            group.barrier()
            self._cache.refresh()

    def lay_out(self, sequences: Sequence[str], starts: np.ndarray, size: int) -> Tensor:
        """A (size, width) tensor with each sequence's features from its start on, and zeros elsewhere."""
        laid = torch.zeros((size, self.encoder.width), dtype=torch.float16, device=self.encoder.device)
        places = defaultdict(list)
        for sequence, start in zip(sequences, starts.tolist(), strict=True):
            places[sequence].append(start)
        for sequence, features in self._fetched(list(places)):
            for start in places[sequence]:
                laid[start : start + len(sequence)] = features
        return laid

    def _fetched(self, sequences: Sequence[str]) -> Iterator[tuple[str, Tensor]]:
        """In any order. What the cache has lost, to damage or to another run's trimming, is computed again."""
        missing = dict.fromkeys(sequences)
        for sequence in sequences:
            if sequence in self._on_gpu:
                del missing[sequence]
                yield sequence, self._on_gpu[sequence]
        if self._cache:
            for sequence, features in self._cache.read(sequences):
                del missing[sequence]
                yield sequence, torch.from_numpy(features)
        if missing:
            computed = self._computed(list(missing))
            yield from _caching(self._cache, computed) if self._cache else computed

    def _computed(self, sequences: Sequence[str]) -> Iterator[tuple[str, Tensor]]:
        def embed(batch: list[str]) -> tuple[list[str], Tensor]:
            return batch, torch.as_tensor(halving_on_memory_error(self.encoder.encode, batch)).half()

        if self.encoder.device != "cpu":  # a GPU takes the sequences of one length in one call
            sequences = sorted(sequences, key=len, reverse=True)
        with progress("Embedding", int(lengths_of(sequences).sum()), "residues") as advance:
            for batch, features in threaded_map(
                embed, batches(sequences, self.encoder.batch_residues), self.encoder.workers
            ):
                advance(len(features))
                yield from zip(batch, features.split(lengths_of(batch).tolist()), strict=True)


def _gpu_memory() -> int:
    return int(_GPU_SHARE * torch.cuda.get_device_properties().total_memory / processes_per_gpu())


def _caching(cache: FeatureCache, computed: Iterator[tuple[str, Tensor]]) -> Iterator[tuple[str, Tensor]]:
    """Passes features on, and adds them to the cache a file at a time."""
    held: dict[str, np.ndarray] = {}
    size = 0
    for sequence, features in computed:
        held[sequence] = to_numpy(features)
        size += features.nbytes
        if size >= _CACHE_FILE_BYTES:
            cache.add(held)
            held, size = {}, 0
        yield sequence, features
    if held:
        cache.add(held)
