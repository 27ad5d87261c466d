"""``ssp embed``."""

from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import ssp
from ssp.cli import jobs, options
from ssp.compute.progress import progress

if TYPE_CHECKING:
    from ssp.core.embedded import Embedded


def _one_file(context: click.Context, parameter: click.Parameter, paths: tuple[str, ...]) -> tuple[str, ...]:
    if len(paths) > 1 or "-" in paths:
        raise click.BadParameter("name one file, such as features.h5")
    return paths


@click.command()
@options.inputs
@click.option(
    "-o",
    "--output",
    "paths",
    metavar="OUT.h5",
    type=options.PATH,
    multiple=True,
    required=True,
    callback=_one_file,
    help="The HDF5 file to write.",
)
@options.model
@options.skip_invalid
@options.runtime
@options.scheduler
@options.quiet
@jobs.resumable
def embed(
    inputs: tuple[str, ...], paths: tuple[str, ...], model_name: str | None, skip_invalid: bool, **runtime: Any
) -> None:
    """Write the features that a model's encoder gives each residue.

    The inputs are those of `ssp predict`. In h5py, protein i is file["id"].asstr()[i], and its features are
    file["features"][file["start"][i] : file["end"][i]].
    """
    from ssp.read.sequences.files import checked_proteins

    model, count = ssp.load(model_name, **runtime), 0

    # A generator, so that none of this runs before the output has proved writable.
    def embeddings() -> Generator[Embedded]:
        nonlocal count
        proteins, residues = checked_proteins(inputs, skip_invalid=skip_invalid)
        with progress("Embedding", residues, "residues") as advance:
            for embedded in model.embed_many(proteins):
                yield embedded
                count += 1
                advance(len(embedded.sequence))

    with closing(embeddings()) as stream:
        ssp.write_embeddings(stream, paths[0], inputs=[*inputs, model_name])
    jobs.report(count, model.name, paths, "features")
