"""``ssp predict``."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import ssp
from ssp.cli import options
from ssp.compute.progress import progress
from ssp.write.formats.registry import FORMATS

if TYPE_CHECKING:
    from ssp.core.alignment import Alignment


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    "paths",
    metavar="OUT",
    multiple=True,
    help="A file, whose suffix picks the format, or a folder. May be repeated.  [default: standard output]",
)
@click.option(
    "-f",
    "--format",
    "formats",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    metavar="FORMAT",
    multiple=True,
    help=f"One of {', '.join(FORMATS)}. May be repeated, with an -o for each or one folder.  [default: tsv]",
)
@options.model
@click.option("--skip-invalid", is_flag=True, help="List bad records and go on without them.")
@click.option(
    "--msa",
    is_flag=True,
    help="Inputs hold alignments: predict the first sequence of each, helped by the others.",
)
@options.runtime
@click.option("--scheduler", metavar="ADDRESS", help="Spread the work over the Dask cluster at this address.")
def predict(
    inputs: tuple[str, ...],
    paths: tuple[str, ...],
    formats: tuple[str, ...],
    model_name: str | None,
    skip_invalid: bool,
    msa: bool,
    **runtime: Any,
) -> None:
    """Predict the secondary structure of proteins.

    An input is FASTA, GenPept, UniProt, EMBL or PIR records, a table with a column of sequences, or a PDB or
    mmCIF structure. It may be compressed, and - is standard input.
    """
    from ssp.read.sequences.files import checked_proteins
    from ssp.write.plan import check_targets, plan_outputs

    try:
        outputs = plan_outputs(paths, formats)
    except ssp.InputError as error:
        raise click.UsageError(str(error)) from error

    def load() -> "ssp.Model":
        model = ssp.load(model_name, **runtime)
        check_targets(outputs, model.targets)
        return model

    # Generators, so that none of this runs before the outputs have proved writable.
    def from_proteins() -> Generator[ssp.Prediction, None, None]:
        proteins, residues = checked_proteins(inputs, skip_invalid=skip_invalid)
        model = load()
        with progress("Predicting", residues, "residues") as advance:
            for prediction in model.predict_many(proteins):
                yield prediction
                advance(len(prediction))

    def from_alignments() -> Generator[ssp.Prediction, None, None]:
        from ssp.read.alignment import check_alignments, read_alignments

        model = load()
        check_alignments(inputs[1:], skip_invalid=skip_invalid)  # the first is read at once anyway
        with progress("Predicting", len(inputs), "files") as advance:

            def alignments() -> Iterator["Alignment"]:
                for path in inputs:
                    yield from read_alignments(path, skip_invalid=skip_invalid)
                    advance(1)

            yield from ssp.predict_alignments(model, alignments())

    with closing(from_alignments() if msa else from_proteins()) as stream:
        ssp.write_predictions(stream, *paths, format=formats, inputs=[*inputs, model_name or ""])
