"""Splits the data for the compact model: chains for its ensembles, and unrelated ones for its encoder.

python -m scripts.split_for_compact DATA FOLDER START.h5

An encoder partly memorises the families that it was pretrained on. An ensemble trained on those would be
overconfident, and its error estimate too low. So the chains of START's own ensemble, which its encoder has never
met, stay apart. FOLDER has the tables of `write_tables`, and gets these:

held_out.tsv        those chains' clusters, and their mutants
labelled.tsv        the unrelated PDB and AlphaFold chains
unlabelled.fasta    the unrelated Swiss-Prot entries
"""

from pathlib import Path

import click

import ssp
from scripts.prolines import SUFFIX
from ssp.homology.mmseqs import search

# The data are already free of relatives of the other test and validation sets.
TRACK_TESTS = ("test_caid3_pdb", "test_caid3_nox", "test_membrane")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("start", type=click.Path(exists=True, path_type=Path))
def main(data: Path, folder: Path, start: Path) -> None:
    chains = ssp.read_dataset(folder / "structures.tsv", labels="ss8,rsa,phi,psi")
    model = ssp.load(start)
    held = [chain for chain in chains if model.has_seen(chain.sequence)]
    clusters = {chain.cluster for chain in held}
    ssp.write_dataset([chain for chain in chains if chain.cluster in clusters], folder / "held_out.tsv")

    labelled = [chain for chain in chains if chain.cluster not in clusters and not chain.id.endswith(SUFFIX)]
    labelled += ssp.read_dataset(data / "train_alphafold_human.tsv.gz")
    swissprot = list(ssp.read_fasta(data / "unlabelled/swissprot50.fasta.gz"))
    kept_apart = [*held, *ssp.read_dataset(folder / "valid_disorder.tsv", labels="disorder")]
    for name in TRACK_TESTS:
        kept_apart += ssp.read_dataset(
            data / f"tracks/{name}.tsv.gz", labels=["disorder", "membrane"], skip_missing=True
        )
    sequences = [each.sequence for each in [*labelled, *swissprot]]
    related = {sequences[hit.target] for hit in search([chain.sequence for chain in kept_apart], sequences)}
    related.update(chain.sequence for chain in kept_apart)

    ssp.write_dataset([chain for chain in labelled if chain.sequence not in related], folder / "labelled.tsv")
    records = (f">{each.id}\n{each.sequence}\n" for each in swissprot if each.sequence not in related)
    (folder / "unlabelled.fasta").write_text("".join(records))


if __name__ == "__main__":
    main()
