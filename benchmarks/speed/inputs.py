"""The benchmark's inputs, all made from real proteins."""

import random
from collections.abc import Iterable
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ssp
from ssp.core.alphabet import AMINO_ACIDS

# Residues that keep each model busy for several seconds, so that start-up is a small part.
SAMPLE = {
    "classic": 2_500_000,
    "compact": 300_000,
    "esm2-8m": 50_000,
    "esm2-35m": 20_000,
    "esm2-150m": 7000,
    "esm2-650m": 3000,
}


class Input(NamedTuple):
    path: Path
    residues: int


class Inputs:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch = data, scratch

    @cached_property
    def _human(self) -> list[str]:
        proteome = ssp.read_fasta(self.data / "unlabelled/human_proteome.fasta.gz")
        sequences = [protein.sequence for protein in proteome]
        random.Random(0).shuffle(sequences)
        return sequences

    def write(self, name: str, sequences: Iterable[str]) -> Input:
        sequences = list(sequences)
        path = self.scratch / f"{name}.fasta"
        path.write_text("".join(f">p{index}\n{sequence}\n" for index, sequence in enumerate(sequences)))
        return Input(path, sum(map(len, sequences)))

    def proteome(self, residues: float = float("inf")) -> Input:
        """The human proteome, or a random sample of it."""
        total = 0
        return self.write(
            f"human-{residues}", (each for each in self._human if (total := total + len(each)) <= residues)
        )

    def one_protein(self) -> Input:
        return self.write("one", [next(each for each in self._human if len(each) == 250)])

    def titin(self, residues: int) -> Input:
        return self.write("titin", [max(self._human, key=len)[:residues]])

    def peptides(self, count: int) -> Input:
        """Of 8 to 25 residues."""
        rng = random.Random(0)
        cuts = (
            each[start : start + rng.randint(8, 25)] for each in self._human for start in range(0, len(each) - 25, 25)
        )
        return self.write("peptides", islice(cuts, count))

    def alignment(self, rows: int) -> Path:
        """A protein of 300 residues, and copies of it in which up to 70% are gaps or other letters."""
        query = np.frombuffer(next(each for each in self._human if len(each) == 300).encode(), np.uint8)
        rng = np.random.default_rng(0)
        others = rng.choice(np.frombuffer(f"{AMINO_ACIDS}---".encode(), np.uint8), (rows, len(query)))
        letters = np.where(rng.random(others.shape) < np.linspace(0, 0.7, rows)[:, None], others, query)
        return self.write("alignment", (row.tobytes().decode() for row in letters)).path

    def pdb_chains(self, count: int) -> list[str]:
        """Those of valid_pdb, over again if there are too few."""
        return [chain.sequence for chain in islice(cycle(ssp.read_dataset(self.data / "valid_pdb.tsv.gz")), count)]

    def training_set(self, residues: float = float("inf"), chains: int | None = None) -> Path:
        """A random part of train_pdb."""
        everything = ssp.read_dataset(self.data / "train_pdb.tsv.gz")
        random.Random(0).shuffle(everything)
        total = 0
        path = self.scratch / "training.tsv"
        ssp.write_dataset(
            [each for each in everything[:chains] if (total := total + len(each.sequence)) <= residues], path
        )
        return path
