"""Prediction at every size, through the command and the library."""

import sys
import time
from dataclasses import replace

import ssp
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measure import command, library, measure
from benchmarks.speed.peers import SAMPLE
from benchmarks.tables import print_header, print_row
from ssp.formats.registry import FORMATS


def startup(inputs: Inputs, models: list[str]) -> None:
    torch = measure(sys.executable, "-c", "import torch", repeats=9).wall
    print_header("One protein", "", "command, s", "library, s", "share of importing torch")
    print_row("`import torch`", f"{torch:.2f}", "", "")
    for model in models:
        repeats = 1 if model.startswith("esm") else 9
        walls = [run(model, inputs.one_protein().path, 2, repeats=repeats).wall for run in (command, library)]
        print_row(model, *(f"{wall:.2f}" for wall in walls), f"{walls[0] / torch:.2f}")


def sizes(inputs: Inputs, models: list[str]) -> None:
    """On two threads. The ESM-2 models share one code path, so only the smallest also runs through the library."""
    print_header("Sizes", "model", "input", "residues", "command, residues/s", "library, residues/s", "peak MB")
    for model in models:
        peptides = min(100_000, SAMPLE[model] // 30) if model.startswith("esm") else 100_000
        runs = (command, library) if model in ("classic", "compact", "esm2-8m") else (command,)
        cases = {
            "proteome": inputs.proteome(SAMPLE[model]),
            "peptides": inputs.peptides(peptides),
            "titin": inputs.titin(),
        }
        for name, (path, residues) in cases.items():
            costs = [run(model, path, 2) for run in runs]
            rates = [f"{residues / cost.wall:,.0f}" for cost in costs]
            print_row(model, name, f"{residues:,}", *[*rates, ""][:2], f"{costs[0].megabytes:,.0f}")


def scaling(inputs: Inputs, models: list[str]) -> None:
    print_header("Scaling of compact", "through", "residues", "threads", "s", "peak MB")
    small, large = inputs.proteome(1_000_000), inputs.proteome(10_000_000)
    for run, (path, residues), threads in [
        (command, small, 1),
        (command, small, 2),
        (command, large, 2),
        (library, small, 2),
        (library, large, 2),
    ]:
        cost = run("compact", path, threads)
        print_row(run.__name__, f"{residues:,}", threads, f"{cost.wall:.1f}", f"{cost.megabytes:.0f}")


def formats(inputs: Inputs, models: list[str]) -> None:
    """What writing adds to compact's time, on a tenth of the proteome and two threads."""
    model = ssp.load("compact", threads=2)
    proteins = ssp.read_fasta(inputs.proteome(1_000_000).path)
    start = time.perf_counter()
    predictions = list(model.predict_many(proteins))
    predicting = time.perf_counter() - start
    print_header("Formats", "format", "proteins", "s", "added to the prediction")
    for name in FORMATS:
        # Copies, so that no format finds the strings already made; and a drawing is for a few proteins.
        fresh = [replace(each) for each in predictions[: 10 if name in ("svg", "png") else None]]
        start = time.perf_counter()
        ssp.write_predictions(fresh, inputs.scratch / f"as-{name}", format=name)
        writing = time.perf_counter() - start
        print_row(
            name,
            len(fresh),
            f"{writing:.2f}",
            f"{writing / predicting:.1%}" if len(fresh) == len(predictions) else "",
        )
