import tracemalloc

import numpy as np

from ssp.core.alphabet import AMINO_ACIDS, decode
from ssp.training import unlabelled
from ssp.training.unlabelled import sample_unlabelled


def test_a_path_is_read_as_a_file_less_the_training_chains(chains, tmp_path):
    path = tmp_path / "some.fasta"
    path.write_text(f">new\nMKVLAEEW\n>seen\n{chains[0].sequence}\n")
    assert sample_unlabelled(str(path), chains, 0) == sample_unlabelled(path, chains, 0) == ["MKVLAEEW"]


def test_a_long_stream_is_sampled_throughout_in_bounded_memory(chains, monkeypatch):
    monkeypatch.setattr(unlabelled, "_RESIDUES_IN_MEMORY", 50_000)
    rng = np.random.default_rng(0)
    stream = ("WY"[index >= 2000] + decode(rng.integers(20, size=499), AMINO_ACIDS) for index in range(4000))
    tracemalloc.start()
    sample = sample_unlabelled(stream, chains, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500_000  # a quarter of the stream
    assert 0.2 < np.mean([sequence[0] == "W" for sequence in sample]) < 0.8
