"""Samples the tables of `write_tables`, for an encoder that would take too long over all of them.

python -m scripts.sample_tables FOLDER START.h5 RESIDUES OUT

OUT gets tables of the same names:

structures.tsv      RESIDUES of clusters that are new to START, and a fifth as many of mutants
disorder.tsv        half as many
membrane.tsv        every membrane protein, and half as many of the others
"""

import random
from dataclasses import replace
from itertools import accumulate, compress, filterfalse
from pathlib import Path

import click

import ssp
from scripts.prolines import SUFFIX


def sample(chains: list[ssp.Chain], residues: int) -> list[ssp.Chain]:
    shuffled = random.Random(0).sample(chains, len(chains))
    totals = accumulate(len(chain.sequence) for chain in shuffled)
    return [chain for chain, total in zip(shuffled, totals, strict=True) if total <= residues]


def repeated(chains: list[ssp.Chain], copies: int) -> list[ssp.Chain]:
    """Copies add weight, and cost no embedding."""
    return [replace(chain, id=f"{chain.id}_{copy}") for copy in range(copies) for chain in chains]


def structures(path: Path, start: ssp.Model, residues: int, copies: int) -> list[ssp.Chain]:
    chains = ssp.read_dataset(path, labels="ss8,rsa,phi,psi")
    seen = {chain.cluster for chain in chains if start.has_seen(chain.sequence)}
    new = [chain for chain in chains if chain.cluster not in seen]
    natural = sample([chain for chain in new if not chain.id.endswith(SUFFIX)], residues)
    mutants = sample([chain for chain in new if chain.id.endswith(SUFFIX)], residues // 5)
    return natural + repeated(mutants, copies)


def crosses_membrane(chain: ssp.Chain) -> bool:
    labels = chain.labels_of("membrane")
    return any(letter in "HB" for letter in compress(labels.values, labels.scored))


def membrane(path: Path, residues: int, copies: int) -> list[ssp.Chain]:
    chains = ssp.read_dataset(path, labels="membrane")
    soluble = sample(list(filterfalse(crosses_membrane, chains)), residues)
    return [*filter(crosses_membrane, chains), *repeated(soluble, copies)]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("start", type=click.Path(exists=True, path_type=Path))
@click.argument("residues", type=int)
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--copies", default=1, help="Of each mutant.")
@click.option("--soluble-copies", default=1, help="Of each soluble protein, which a small sample would make too rare.")
def main(folder: Path, start: Path, residues: int, out: Path, copies: int, soluble_copies: int) -> None:
    out.mkdir(exist_ok=True)
    chains = structures(folder / "structures.tsv", ssp.load(start), residues, copies)
    ssp.write_dataset(chains, out / "structures.tsv")
    disorder = ssp.read_dataset(folder / "disorder.tsv", labels="disorder")
    ssp.write_dataset(sample(disorder, residues // 2), out / "disorder.tsv")
    ssp.write_dataset(membrane(folder / "membrane.tsv", residues // 2, soluble_copies), out / "membrane.tsv")


if __name__ == "__main__":
    main()
