"""Writes the tables from which a shipped model learns its tracks beyond secondary structure.

python scripts/split_for_tracks.py DATA FOLDER

geometry.tsv        rsa, phi and psi
disorder.tsv        DisProt and CheZOD, but for a tenth of their clusters, which are valid_disorder.tsv
membrane.tsv        every membrane protein, and a sample of the soluble ones
"""

import random
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

import ssp
from ssp.read.table import read_table

SOLUBLE_PROTEINS = 2000


def known(labels: list[ssp.Labels]) -> np.ndarray:
    return np.concatenate([np.asarray(each.values)[each.scored] for each in labels])


def geometry(path: Path) -> list[ssp.Chain]:
    """Few chains have the isolated chain's accessibility. The others' is the assembly's, mapped to that scale."""
    chains = ssp.read_dataset(path, labels="rsa,rsa_assembly,phi,psi")
    both = [chain.observed[:2] for chain in chains if all("1" in each.mask for each in chain.observed[:2])]
    isolated, assembly = (np.quantile(known(list(each)), np.linspace(0, 1, 101)) for each in zip(*both, strict=True))
    # Many residues are wholly buried, so several quantiles share one value.
    steps, step_of = np.unique(assembly, return_inverse=True)
    mapped = np.bincount(step_of, isolated) / np.bincount(step_of)
    merged = []
    for chain in chains:
        rsa, of_assembly, *angles = chain.observed
        if "1" not in rsa.mask:
            values = np.interp(of_assembly.values, steps, mapped).astype(np.float32).round(3)
            rsa = ssp.Labels(rsa.target, values, of_assembly.mask)
        if any("1" in labels.mask for labels in (rsa, *angles)):
            merged.append(replace(chain, observed=(rsa, *angles)))
    return merged


def with_column(path: Path, labels: str, column: str) -> list[tuple[ssp.Chain, str]]:
    return list(
        zip(ssp.read_dataset(path, labels=labels), (row.cells[column] for row in read_table(path)), strict=True)
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(data: Path, folder: Path) -> None:
    rng = random.Random(0)
    ssp.write_dataset(geometry(data / "tracks/train_structures.tsv.gz"), folder / "geometry.tsv")

    # A residue missing from a crystal is another kind of disorder, and there are many more of those.
    rows = with_column(data / "tracks/train_disorder.tsv.gz", "disorder", "source")
    chains = [chain for chain, source in rows if source != "pdb"]
    clusters = sorted({chain.cluster or "" for chain in chains})
    held_out = set(rng.sample(clusters, len(clusters) // 10))
    ssp.write_dataset([chain for chain in chains if chain.cluster not in held_out], folder / "disorder.tsv")
    ssp.write_dataset([chain for chain in chains if chain.cluster in held_out], folder / "valid_disorder.tsv")

    rows = with_column(data / "tracks/train_membrane.tsv.gz", "membrane", "kind")
    soluble = rng.sample([chain for chain, kind in rows if kind == "soluble"], SOLUBLE_PROTEINS)
    chains = [chain for chain, kind in rows if kind != "soluble"] + soluble
    # TMbed's authors left no two relatives in the set.
    ssp.write_dataset([replace(chain, cluster=chain.id) for chain in chains], folder / "membrane.tsv")


if __name__ == "__main__":
    main()
