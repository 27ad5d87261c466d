"""A random sample of train_pdb's chains that have true masks, one from each cluster.

python scripts/sample_chains.py DATA COUNT > sample.tsv
"""

import random
import sys
from pathlib import Path

import click

from ssp.storage.files import open_text

MASKED_SOURCES = ("netsurfp2", "lift", "mmtf")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("count", type=int)
def main(data: Path, count: int) -> None:
    with open_text(data / "train_pdb.tsv.gz") as table:
        header, *lines = table
    by_cluster: dict[str, str] = {}
    for line in lines:
        row = dict(zip(header.split(), line.rstrip().split("\t"), strict=True))
        if row["source"] in MASKED_SOURCES:
            by_cluster.setdefault(row["cluster"], line)
    sample = list(by_cluster.values())
    random.Random(0).shuffle(sample)
    sys.stdout.writelines([header, *sample[:count]])


if __name__ == "__main__":
    main()
