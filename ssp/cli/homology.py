"""``ssp homology``: cluster, split and filter a table with MMseqs2."""

import logging

import click

from ssp.cli import options
from ssp.core.errors import InputError
from ssp.storage.files import same_file, write_text

logger = logging.getLogger(__name__)

_output = click.option("-o", "--output", metavar="OUT.tsv", default="-", help="[default: standard output]")


@click.group()
def homology() -> None:
    """Keep related chains apart, with MMseqs2.

    DATA is a table with id and sequence columns. Its other columns are kept.
    """


@homology.command()
@click.argument("data")
@_output
@options.threads
def cluster(data: str, output: str, threads: int | None) -> None:
    """Fill the cluster column, so that folds never split a family."""
    from ssp.homology.entries import read_entries, write_entries
    from ssp.homology.relatives import cluster_chains

    with write_text(output) as stream:
        entries = cluster_chains(read_entries(data), threads=threads)
        write_entries(entries, stream)
    logger.info(f"Wrote {len(entries):,} chains in {len({entry.cluster for entry in entries}):,} clusters.")


@homology.command()
@click.argument("data")
@click.option("--train", "train_path", metavar="TRAIN.tsv", required=True, help="Where to write the training part.")
@click.option("--test", "test_path", metavar="TEST.tsv", required=True, help="Where to write the test part.")
@click.option(
    "--test-fraction",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.2,
    show_default=True,
    help="The share of the chains to aim for.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the test clusters.")
@options.threads
def split(data: str, train_path: str, test_path: str, test_fraction: float, seed: int, threads: int | None) -> None:
    """Split off a test set with no homologue in the training part."""
    from ssp.homology.entries import read_entries, write_entries
    from ssp.homology.relatives import split_chains

    _refuse_to_overwrite(train_path, data)
    _refuse_to_overwrite(test_path, data)
    if train_path == test_path or same_file(train_path, test_path):
        raise click.UsageError("--train and --test must be different files")
    with write_text(train_path) as train_stream, write_text(test_path) as test_stream:
        entries = read_entries(data)
        train, test = split_chains(entries, test_fraction=test_fraction, seed=seed, threads=threads)
        write_entries(train, train_stream)
        write_entries(test, test_stream)
    logger.info(f"Wrote {len(train):,} training chains and {len(test):,} test chains.")
    if dropped := len(entries) - len(train) - len(test):
        logger.info(f"Left out {dropped:,} chains of other clusters that are related to a test chain.")


@homology.command()
@click.argument("data")
@click.argument("references", metavar="REFERENCE...", nargs=-1, required=True)
@_output
@options.threads
def remove(data: str, references: tuple[str, ...], output: str, threads: int | None) -> None:
    """Remove the homologues of each REFERENCE, a FASTA file or a table."""
    from ssp.homology.entries import read_entries, read_sequences, write_entries
    from ssp.homology.relatives import remove_homologues

    _refuse_to_overwrite(output, data, *references)
    with write_text(output) as stream:
        entries = read_entries(data)
        reference = [record for path in references for record in read_sequences(path)]
        kept = remove_homologues(entries, reference, threads=threads)
        if not kept:
            raise InputError("every chain is related to the reference, so nothing is left to write")
        write_entries(kept, stream)
    logger.info(f"Removed {len(entries) - len(kept):,} of {len(entries):,} chains.")


def _refuse_to_overwrite(output: str, *inputs: str) -> None:
    if any(same_file(output, path) for path in inputs):
        raise click.UsageError(f"{output} is also an input, and would lose rows; write to another file")
