"""``ssp predict``."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import ssp
from ssp.cli import jobs, options
from ssp.cli.advice import suggest_larger_model
from ssp.compute.progress import progress
from ssp.write.formats.registry import FORMATS

if TYPE_CHECKING:
    from ssp.core.alignment import Alignment

_LETTERS = """\b
What the letters and numbers mean:
  ss3         H helix, E strand, C coil
  ss8         H α-helix, G 3₁₀ helix, I π-helix, E strand, B bridge,
              T turn, S bend, C loop
  confidence  of ss3, from 0 (a toss-up) to 9 (sure)
  rsa         from 0 (buried) to 1 (exposed)
  phi, psi    the backbone's angles, in degrees
  disorder    the probability of no fixed structure; as a letter, 1 or 0
  membrane    H helix and B strand in the membrane, S signal peptide,
              i inside, o outside
"""


@click.command(epilog=_LETTERS)
@options.inputs
@click.option(
    "-o",
    "--output",
    "paths",
    type=options.PATH,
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
    help=f"One of {', '.join(FORMATS)}. May be repeated, with an -o for each or one folder.  "
    "[default: view on a terminal, else tsv]",
)
@options.model
@click.option("--start", type=int, default=1, metavar="N", help="The number of the first residue.  [default: 1]")
@click.option(
    "--target", metavar="STATES", help="Score each protein against these states, as in CHHHH..EEEC; . is any."
)
@click.option(
    "--colour-by", "--color-by", metavar="TRACK", default="", help="For pymol and chimerax scripts.  [default: ss3]"
)
@options.skip_invalid
@click.option(
    "--msa",
    is_flag=True,
    help="Inputs hold alignments: predict the first sequence of each, helped by the others.",
)
@click.option("--all-rows", is_flag=True, help="With --msa: predict every row by itself, and keep the columns.")
@options.runtime
@options.scheduler
@options.quiet
@jobs.resumable
def predict(
    inputs: tuple[str, ...],
    paths: tuple[str, ...],
    formats: tuple[str, ...],
    model_name: str | None,
    start: int,
    target: str | None,
    colour_by: str,
    skip_invalid: bool,
    msa: bool,
    all_rows: bool,
    **runtime: Any,
) -> None:
    """Predict the secondary structure of proteins, and what else the model knows.

    An input is FASTA, GenPept, UniProt, EMBL or PIR records, a table with a column of sequences, or a PDB or
    mmCIF structure. It may be compressed, and - is standard input.
    """
    from ssp.core.prediction import main_target
    from ssp.core.wanted import wanted_states
    from ssp.write.plan import check_targets, plan_outputs, targets_written

    if all_rows and not msa:
        raise click.UsageError("--all-rows is for alignments, so it needs --msa")
    try:
        outputs = plan_outputs(paths, formats, colour_by)
    except ssp.InputError as error:
        raise click.UsageError(str(error)) from error
    model = ssp.load(model_name, **runtime)
    check_targets(outputs, model.targets)
    model = model.only(*targets_written(outputs, model.targets))
    wanted = "" if target is None else wanted_states(target, main_target(model.targets))
    count = residues = 0

    # A generator, so that none of this runs before the outputs have proved writable.
    def predictions() -> Generator[ssp.Prediction]:
        nonlocal count, residues
        if msa:
            source = _from_alignments(model, inputs, skip_invalid, all_rows)
        else:
            source = _from_proteins(model, inputs, skip_invalid, len(wanted))
        with closing(source):
            for prediction in source:
                count, residues = count + 1, residues + len(prediction.sequence)
                numbered = prediction if start == 1 else prediction.numbered_from(start)
                yield numbered.against(wanted) if wanted else numbered

    with closing(predictions()) as stream:
        ssp.write_predictions(stream, *paths, format=formats, inputs=[*inputs, model_name or ""], colour_by=colour_by)
    jobs.report(count, model.name, paths)
    if model_name is None:
        suggest_larger_model(residues)


def _from_proteins(
    model: ssp.Model, inputs: tuple[str, ...], skip_invalid: bool, length: int
) -> Generator[ssp.Prediction]:
    from ssp.read.sequences.files import checked_proteins
    from ssp.structures.observed import observe

    proteins, residues = checked_proteins(inputs, skip_invalid=skip_invalid, length=length, observe=observe)
    with progress("Predicting", residues, "residues") as advance:
        for prediction in model.predict_many(proteins):
            yield prediction
            advance(len(prediction.sequence))


def _from_alignments(
    model: ssp.Model, inputs: tuple[str, ...], skip_invalid: bool, all_rows: bool
) -> Generator[ssp.Prediction]:
    from ssp.model.family import rows_of_each
    from ssp.read.alignment import check_alignments, read_alignments

    check_alignments(inputs[1:], skip_invalid=skip_invalid)  # the first is read at once anyway
    with progress("Predicting", len(inputs), "files") as advance:

        def alignments() -> Iterator[Alignment]:
            for path in inputs:
                yield from read_alignments(path, skip_invalid=skip_invalid, all_columns=all_rows)
                advance(1)

        yield from (rows_of_each if all_rows else ssp.predict_alignments)(model, alignments())
