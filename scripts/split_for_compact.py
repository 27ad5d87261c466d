"""Splits the data for the compact model: chains for its ensemble, and unrelated sequences for its encoder.

An encoder partly memorises the families that it was pretrained on. An ensemble trained on those would be
overconfident, and its error estimate too low.

python scripts/split_for_compact.py DATA OUT_FOLDER
"""

import csv
import math
import random
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import ssp
from ssp.compute.programs import MMSEQS
from ssp.homology.mmseqs import HIT_RULE
from ssp.storage.files import open_text

CANDIDATES = 2600
# Holding out a chain costs the encoder all its relatives, so large families stay with the encoder.
MOST_RELATIVES = 8
# Longer Swiss-Prot entries cost the teacher more for each residue, and are less like the chains of the PDB.
LONGEST_UNLABELLED = 520
# The shipped model's split came from MMseqs2's standard search, and counted no short alignment. Another would differ.
SENSITIVITY = 6.5
RULE = HIT_RULE._replace(min_coverage=math.inf)


def write_fasta(sequences: dict[int, str], path: Path) -> None:
    path.write_text("".join(f">{number}\n{sequence}\n" for number, sequence in sequences.items()))


def relatives(queries: list[int], sequences: dict[int, str]) -> dict[int, set[int]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_fasta({number: sequences[number] for number in queries}, folder / "query")
        write_fasta(sequences, folder / "target")
        MMSEQS.run(f"easy-search query target hits work -s {SENSITIVITY} -e {RULE.max_evalue}", folder)
        found = defaultdict(set)
        for query, target, identity, columns, *_, evalue, _ in map(
            str.split, (folder / "hits").read_text().splitlines()
        ):
            shorter = min(len(sequences[int(query)]), len(sequences[int(target)]))
            if query != target and RULE.accepts(float(evalue), float(identity), int(columns), shorter):
                found[int(query)].add(int(target))
    return found


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(exists=True, path_type=Path))
def main(data: Path, out: Path) -> None:
    chains = ssp.read_dataset(data / "train_pdb.tsv.gz")
    human = ssp.read_dataset(data / "train_alphafold_human.tsv.gz")
    swissprot = list(ssp.read_fasta(data / "unlabelled/swissprot50.fasta.gz"))
    sequences = dict(enumerate(record.sequence for record in [*chains, *human, *swissprot]))

    # NetSurfP's chains have true masks and one version of DSSP.
    first_of_cluster: dict[str, int] = {}
    with open_text(data / "train_pdb.tsv.gz") as table:
        for number, row in enumerate(csv.DictReader(table, dialect="excel-tab")):
            if row["source"] == "netsurfp2":
                first_of_cluster.setdefault(row["cluster"], number)
    candidates = sorted(first_of_cluster.values())
    random.Random(0).shuffle(candidates)
    found = relatives(candidates[:CANDIDATES], sequences)
    held = sorted(number for number in candidates[:CANDIDATES] if len(found[number]) <= MOST_RELATIVES)

    clusters = {chains[number].cluster for number in held}
    dropped = {number for number, chain in enumerate(chains) if chain.cluster in clusters}
    dropped.update(*(found[number] for number in held))
    # The human proteins, long and much disordered, count only towards the size of a family.
    dropped.update(range(len(chains), len(chains) + len(human)))
    dropped.update(n for n in range(len(chains), len(sequences)) if len(sequences[n]) > LONGEST_UNLABELLED)
    ssp.write_dataset([chains[number] for number in held], out / "held_out.tsv")
    write_fasta({number: each for number, each in sequences.items() if number not in dropped}, out / "pretrain.fasta")


if __name__ == "__main__":
    main()
