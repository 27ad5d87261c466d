"""Writes the tables from which the shipped models learn.

python -m scripts.write_tables DATA FOLDER

structures.tsv      ss8, rsa, phi and psi, and then proline mutants
disorder.tsv        DisProt and CheZOD, but for a tenth of their clusters, which are valid_disorder.tsv
membrane.tsv        membrane and soluble proteins
"""

import random
import re
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

import ssp
from scripts.prolines import mutants
from ssp.model.ensemble import FLANK
from ssp.read.table import read_table

MUTANTS = 4000
# These sources call an unresolved residue coil, which would teach a model too much of it.
UNMASKED_SOURCES = {"bc40", "pisces2018", "pisces2018b", "tianchi2020"}
LONG_COIL = re.compile("C{8,}")


def known(labels: list[ssp.Labels]) -> np.ndarray:
    return np.concatenate([np.asarray(each.values)[each.scored] for each in labels])


def with_one_rsa(chains: list[ssp.Chain]) -> list[ssp.Chain]:
    """Few chains have the isolated chain's accessibility. The others' is the assembly's, mapped to that scale."""
    both = [chain.observed[1:3] for chain in chains if all("1" in each.mask for each in chain.observed[1:3])]
    isolated, assembly = (np.quantile(known(list(each)), np.linspace(0, 1, 101)) for each in zip(*both, strict=True))
    # Many residues are wholly buried, so several quantiles share one value.
    steps, step_of = np.unique(assembly, return_inverse=True)
    mapped = np.bincount(step_of, isolated) / np.bincount(step_of)
    merged = []
    for chain in chains:
        states, rsa, of_assembly, *angles = chain.observed
        if "1" not in rsa.mask:
            values = np.interp(of_assembly.values, steps, mapped).astype(np.float32).round(3)
            rsa = ssp.Labels(rsa.target, values, of_assembly.mask)
        merged.append(replace(chain, observed=(states, rsa, *angles)))
    return merged


def without_long_coils(chain: ssp.Chain) -> ssp.Chain:
    states, *others = chain.observed
    kept = LONG_COIL.sub(lambda run: "-" * len(run[0]), states.values)
    return replace(chain, observed=(replace(states, mask="".join("01"[state != "-"] for state in kept)), *others))


def without_ends(chain: ssp.Chain) -> ssp.Chain:
    """ProMod3's rows are stretches of chains, whose ends are not the protein's."""
    unlabelled = "0" * FLANK
    masked = (replace(each, mask=unlabelled + each.mask[FLANK:-FLANK] + unlabelled) for each in chain.observed)
    return replace(chain, observed=tuple(masked))


def structures(path: Path) -> list[ssp.Chain]:
    rows = with_column(path, "ss8,rsa,rsa_assembly,phi,psi", "source")
    repairs = dict.fromkeys(UNMASKED_SOURCES, without_long_coils) | {"promod3": without_ends}
    return with_one_rsa([repairs[source](chain) if source in repairs else chain for chain, source in rows])


def with_column(path: Path, labels: str, column: str) -> list[tuple[ssp.Chain, str]]:
    return list(
        zip(ssp.read_dataset(path, labels=labels), (row.cells[column] for row in read_table(path)), strict=True)
    )


def disorder(data: Path) -> tuple[list[ssp.Chain], list[ssp.Chain]]:
    """For training, and for validation."""
    # A residue missing from a crystal is another kind of disorder, and there are many more of those.
    rows = with_column(data / "tracks/train_disorder.tsv.gz", "disorder", "source")
    chains = [chain for chain, source in rows if source != "pdb"]
    clusters = sorted({chain.cluster or "" for chain in chains})
    held_out = set(random.Random(0).sample(clusters, len(clusters) // 10))
    return [c for c in chains if c.cluster not in held_out], [c for c in chains if c.cluster in held_out]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(data: Path, folder: Path) -> None:
    chains = structures(data / "tracks/train_structures.tsv.gz")
    ssp.write_dataset([*chains, *mutants(chains, MUTANTS, random.Random(0))], folder / "structures.tsv")

    for chains, name in zip(disorder(data), ("disorder", "valid_disorder"), strict=True):
        ssp.write_dataset(chains, folder / f"{name}.tsv")

    chains = ssp.read_dataset(data / "tracks/train_membrane.tsv.gz", labels="membrane")
    # TMbed's authors left no two relatives in the set.
    ssp.write_dataset([replace(chain, cluster=chain.id) for chain in chains], folder / "membrane.tsv")


if __name__ == "__main__":
    main()
