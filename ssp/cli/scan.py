"""``ssp scan``."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import ssp
from ssp.cli import jobs, options
from ssp.compute.progress import progress

if TYPE_CHECKING:
    from ssp.core.substitutions import Substitution


@click.command()
@options.inputs
@click.option(
    "-o",
    "--output",
    "paths",
    metavar="OUT",
    type=options.PATH,
    multiple=True,
    help="A table (.tsv, .csv) or a heat map (.svg, .png, .pdf). May be repeated.  [default: standard output]",
)
@click.option("--positions", metavar="7,23-34", help="Numbers and ranges, with both ends included.  [default: all]")
@click.option("--start", type=int, default=1, metavar="N", help="The number of the first residue.  [default: 1]")
@options.model
@options.skip_invalid
@options.runtime
@options.scheduler
@options.quiet
@jobs.resumable
def scan(
    inputs: tuple[str, ...],
    paths: tuple[str, ...],
    positions: str | None,
    start: int,
    model_name: str | None,
    skip_invalid: bool,
    **runtime: Any,
) -> None:
    """Predict every substitution at chosen positions.

    Each row gives the change in the probability of helix, strand and coil at the mutated position. That is the
    model's opinion of a sequence: it does not measure stability, folding or function. Of the models, esm2-650m is
    the most likely to answer for the protein's family, and to overlook a mutation.

    The inputs are those of `ssp predict`. Each position costs 19 predictions.
    """
    from ssp.core.substitutions import parse_positions
    from ssp.write.scans import heat_maps

    try:
        chosen = None if positions is None else parse_positions(positions)
    except ssp.InputError as error:
        raise click.BadParameter(str(error), param_hint="--positions") from error
    model, count = ssp.load(model_name, **runtime), 0

    def proteins() -> Iterator[ssp.Protein]:
        nonlocal count
        for protein in ssp.read_proteins(*inputs, skip_invalid=skip_invalid):
            count += 1
            yield protein

    # A generator, so that none of this runs before the outputs have proved writable.
    def rows() -> Generator[Substitution]:
        total = _count_mutants(inputs, skip_invalid, chosen, start, drawn=bool(heat_maps(paths)))
        with progress("Scanning", total, "mutants") as advance:
            for row in ssp.scan(model, proteins(), chosen, start):
                yield row
                advance(1)

    with closing(rows()) as stream:
        ssp.write_scan(stream, *paths, inputs=[*inputs, model_name])
    jobs.report(count, model.name, paths, "scan")


def _count_mutants(
    inputs: tuple[str, ...], skip_invalid: bool, positions: set[int] | None, start: int, drawn: bool
) -> int | None:
    """Raises now what the scan would raise later. A pipe cannot be read twice, and gives None."""
    from ssp.model.scanning import mutants, sites
    from ssp.read.sequences.files import checked_proteins
    from ssp.write.heat_map import check_size

    proteins, residues = checked_proteins(inputs, skip_invalid=skip_invalid)
    if residues is None:
        return None
    columns = total = 0
    with warnings.catch_warnings(action="ignore", category=ssp.InputWarning):  # the scan itself will give them
        for protein in proteins:
            for site in sites(protein, positions, start):
                columns += 1
                total += len(mutants(protein.sequence[site.offset]))
    if drawn:
        check_size(columns)
    return total
