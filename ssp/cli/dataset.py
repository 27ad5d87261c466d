"""``ssp dataset``: from structures to a labelled table."""

import logging
import warnings

import click

from ssp.cli import jobs, options
from ssp.core.errors import SetupError
from ssp.read.structures.ids import has_structure_suffix
from ssp.storage.publish import publishing

logger = logging.getLogger(__name__)


@click.command()
@click.argument("structures", metavar="STRUCTURE|FOLDER...", type=options.PATH, nargs=-1, required=True)
@click.option("-o", "--output", metavar="DATA.tsv", type=options.PATH, default="-", help="[default: standard output]")
@click.option(
    "--min-plddt",
    type=click.FloatRange(0, 100),
    default=70,
    show_default=True,
    help="Mask residues of predicted structures below this confidence; 0 masks none.",
)
@click.option("--min-length", type=click.IntRange(min=1), default=1, help="Leave out shorter chains.")
@click.option("--unique", is_flag=True, help="Keep only the best-resolved chain of each sequence.")
@click.option(
    "--cluster/--no-cluster",
    default=None,
    help="Group the chains into families.  [default: if mmseqs is on the PATH]",
)
@options.threads
@options.quiet
def dataset(
    structures: tuple[str, ...],
    output: str,
    min_plddt: float,
    min_length: int,
    unique: bool,
    cluster: bool | None,
    threads: int | None,
) -> None:
    """Label the chains of PDB, mmCIF and DSSP files, for training and evaluation.

    Each residue gets DSSP's state, its relative accessibility (rsa) and its angles (phi, psi).

    Files may be compressed, and folders are searched at any depth. A file that cannot be used is listed, and
    the rest go on. PDB and mmCIF files need mkdssp.
    """
    from ssp.compute.programs import MMSEQS
    from ssp.structures.build import build_dataset
    from ssp.structures.sources import find_structures
    from ssp.write.dataset import write_dataset

    if has_structure_suffix(output):
        raise click.UsageError(f"-o names a structure, {output}; the output is a table, such as DATA.tsv")
    if cluster:
        MMSEQS.locate()
    files = find_structures(structures)
    with publishing({output: "table"}, inputs=files):
        chains = build_dataset(files, min_plddt=min_plddt, min_length=min_length, unique=unique, threads=threads)
        if cluster is not False:
            from ssp.homology.relatives import cluster_chains

            try:
                chains = cluster_chains(chains, threads=threads)
            except SetupError as error:
                if cluster:
                    raise
                message = f"not clustered, so relatives may fall in different folds: {error}"
                warnings.warn(f"{message}; then run `ssp homology cluster`", stacklevel=1)
        write_dataset(chains, output)
    clusters = f" in {len({chain.cluster for chain in chains}):,} clusters" if chains[0].cluster else ""
    residues = sum(chain.mask.count("1") for chain in chains)
    logger.info(
        f"Wrote {len(chains):,} chains{clusters}, with {residues:,} labelled residues, to {jobs.place(output)}."
    )
