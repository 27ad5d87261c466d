"""``ssp dataset``: from structures to a labelled table."""

import logging
import warnings
from typing import TYPE_CHECKING

import click

from ssp.cli import options
from ssp.core.errors import SetupError
from ssp.read.structures.ids import has_structure_suffix
from ssp.storage.files import same_file, write_text

if TYPE_CHECKING:
    from ssp.homology.entries import Entry
    from ssp.structures.labelling import AssignedChain

logger = logging.getLogger(__name__)


@click.command()
@click.argument("structures", metavar="STRUCTURE|FOLDER...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DATA.tsv", default="-", help="[default: standard output]")
@click.option(
    "--min-plddt",
    type=click.FloatRange(0, 100),
    help="Mask residues of predicted structures below this confidence; 70 is usual.",
)
@click.option("--min-length", type=click.IntRange(min=1), default=1, help="Leave out shorter chains.")
@click.option("--unique", is_flag=True, help="Keep only the best-resolved chain of each sequence.")
@click.option(
    "--cluster/--no-cluster",
    default=None,
    help="Group the chains into families.  [default: if mmseqs is on the PATH]",
)
@options.threads
def dataset(
    structures: tuple[str, ...],
    output: str,
    min_plddt: float | None,
    min_length: int,
    unique: bool,
    cluster: bool | None,
    threads: int | None,
) -> None:
    """Label the chains of PDB, mmCIF and DSSP files, for training and evaluation.

    Files may be gzipped, and folders are searched at any depth. A file that cannot be used is listed, and
    the rest go on. PDB and mmCIF files need mkdssp.
    """
    from ssp.compute.programs import MMSEQS
    from ssp.homology.entries import write_entries
    from ssp.homology.relatives import cluster_chains
    from ssp.structures.build import build_dataset

    if has_structure_suffix(output) or any(same_file(output, path) for path in structures):
        raise click.UsageError(f"-o names a structure, {output}; the output is a table, such as DATA.tsv")
    if cluster:
        MMSEQS.locate()
    with write_text(output) as stream:
        chains = build_dataset(structures, min_plddt=min_plddt, min_length=min_length, unique=unique, threads=threads)
        if cluster is not False:
            try:
                chains = cluster_chains(chains, threads=threads)
            except SetupError as error:
                if cluster:
                    raise
                message = f"not clustered, so relatives may fall in different folds: {error}"
                warnings.warn(f"{message}; then run `ssp homology cluster`", stacklevel=1)
        write_entries([_as_entry(chain) for chain in chains], stream)
    clusters = f" in {len({chain.cluster for chain in chains}):,} clusters" if chains[0].cluster else ""
    residues = sum(chain.mask.count("1") for chain in chains)
    logger.info(f"Wrote {len(chains):,} chains{clusters}, with {residues:,} labelled residues.")


def _as_entry(chain: "AssignedChain") -> "Entry":
    from ssp.homology.entries import Entry

    columns = ("id", "sequence", "ss8", "ss3", "mask", "assigned_by")
    return Entry(chain.sequence, chain.cluster, {column: getattr(chain, column) for column in columns})
