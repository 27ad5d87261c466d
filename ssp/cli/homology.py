"""``ssp homology``: cluster, split and filter a table with MMseqs2."""

import logging

import click

from ssp.cli import jobs, options
from ssp.core.errors import InputError
from ssp.storage.publish import publishing

logger = logging.getLogger(__name__)

_output = click.option(
    "-o", "--output", metavar="OUT.tsv", type=options.PATH, default="-", help="[default: standard output]"
)


@click.group()
def homology() -> None:
    """Keep related chains apart, with MMseqs2.

    DATA is a table with a sequence column. Its title and its other columns are kept. An output whose name
    ends in .csv gets commas, and any other tabs.
    """


@homology.command()
@options.data
@_output
@options.threads
@options.quiet
def cluster(data: str, output: str, threads: int | None) -> None:
    """Fill the cluster column, so that folds never split a family.

    Clusters that DATA has already are kept, in the column previous_cluster.
    """
    from ssp.homology.relatives import cluster_chains
    from ssp.homology.tables import read_chains, write_chains

    with publishing({output: "table"}, inputs=[data]):
        chains = cluster_chains(read_chains(data), threads=threads)
        write_chains(chains, output)
    clusters = len({chain.cluster for chain in chains})
    logger.info(f"Wrote {len(chains):,} chains in {clusters:,} clusters to {jobs.place(output)}.")


@homology.command()
@options.data
@click.option(
    "--train",
    "train_path",
    metavar="TRAIN.tsv",
    type=options.PATH,
    required=True,
    help="Where to write the training part.",
)
@click.option(
    "--test", "test_path", metavar="TEST.tsv", type=options.PATH, required=True, help="Where to write the test part."
)
@click.option(
    "--test-fraction",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.2,
    show_default=True,
    help="The share of the chains to aim for.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the test clusters.")
@options.threads
@options.quiet
def split(data: str, train_path: str, test_path: str, test_fraction: float, seed: int, threads: int | None) -> None:
    """Split off a test set with no homologue in the training part."""
    from ssp.homology.relatives import split_chains
    from ssp.homology.tables import read_chains, write_chains

    with publishing([(train_path, "table"), (test_path, "table")], inputs=[data]):
        chains = read_chains(data)
        train, test = split_chains(chains, test_fraction=test_fraction, seed=seed, threads=threads)
        write_chains(train, train_path)
        write_chains(test, test_path)
    if dropped := len(chains) - len(train) - len(test):
        logger.info(f"Left out {dropped:,} chains of other clusters that are related to a test chain.")
    logger.info(
        f"Wrote {len(train):,} training chains to {jobs.place(train_path)}, "
        f"and {len(test):,} test chains to {jobs.place(test_path)}."
    )


@homology.command()
@options.data
@click.argument("references", metavar="REFERENCE...", type=options.PATH, nargs=-1, required=True)
@_output
@options.threads
@options.quiet
def remove(data: str, references: tuple[str, ...], output: str, threads: int | None) -> None:
    """Remove the homologues of each REFERENCE: FASTA, a table, or any other input of `ssp predict`."""
    from ssp.homology.relatives import remove_homologues
    from ssp.homology.tables import read_chains, write_chains
    from ssp.read.sequences.files import read_proteins

    with publishing({output: "table"}, inputs=[data, *references]):
        chains = read_chains(data)
        reference = [protein for path in references for protein in read_proteins(path)]
        kept = remove_homologues(chains, reference, threads=threads)
        if not kept:
            raise InputError("every chain is related to the reference, so nothing is left to write")
        write_chains(kept, output)
    logger.info(
        f"Removed {len(chains) - len(kept):,} of {len(chains):,} chains. Wrote the rest to {jobs.place(output)}."
    )
