"""Prediction at every size, through the command and the library."""

import sys
import time
from dataclasses import replace

import ssp
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measure import command, in_turn, library, mean, measure, sharing_a_core
from benchmarks.speed.peers import SAMPLE
from benchmarks.tables import print_header, print_row
from ssp.write.formats.registry import FORMATS

_INTERFACES = (command, library)
_PEPTIDE = 16  # residues, on average


def startup(inputs: Inputs, models: list[str]) -> None:
    protein, bare_torch = inputs.one_protein().path, (sys.executable, "-c", "import torch")
    print_header("One protein", "model", "command, s", "library, s", "`import torch`, s")
    for model in models:
        costs = in_turn([*(run(model, protein, 2) for run in _INTERFACES), bare_torch], rounds=6)
        print_row(f"`{model}`", *(f"{cost.wall:.2f}" for cost in costs))


def sizes(inputs: Inputs, models: list[str]) -> None:
    """On two threads."""
    print_header("Sizes", "model", "input", "residues", "command, residues/s", "library, residues/s", "peak MB")
    for model in models:
        cases = {
            "proteins": inputs.proteome(SAMPLE[model]),
            "peptides": inputs.peptides(SAMPLE[model] // _PEPTIDE if model.startswith("esm") else 100_000),
            "titin": inputs.titin(),
        }
        costs = iter(in_turn([run(model, path, 2) for path, _ in cases.values() for run in _INTERFACES], rounds=2))
        for name, (_, residues) in cases.items():
            both = next(costs), next(costs)
            rates = (f"{residues / cost.wall:,.0f}" for cost in both)
            print_row(f"`{model}`", name, f"{residues:,}", *rates, f"{max(cost.megabytes for cost in both):,.0f}")


def interfaces(inputs: Inputs, models: list[str]) -> None:
    print_header("The library's CPU time over the command's", "model", "one protein", "proteins", "peptides")
    for model in models:
        residues = SAMPLE[model] // 4
        cases = inputs.one_protein(), inputs.proteome(residues), inputs.peptides(residues // _PEPTIDE)
        seconds = [sharing_a_core([run(model, path, 1) for run in _INTERFACES]) for path, _ in cases]
        print_row(f"`{model}`", *(f"{of_library / of_command:.3f}" for of_command, of_library in seconds))


def threads(inputs: Inputs, models: list[str]) -> None:
    print_header("Threads", "model", "residues", "one thread, s", "two threads, s", "ratio")
    for model in models:
        path, residues = inputs.proteome(SAMPLE[model])
        one, two = in_turn([command(model, path, count) for count in (1, 2)], rounds=4)
        print_row(f"`{model}`", f"{residues:,}", f"{one.wall:.1f}", f"{two.wall:.1f}", f"{one.wall / two.wall:.2f}")


def scaling(inputs: Inputs, models: list[str]) -> None:
    """compact on two threads. The small input runs twice before the large one and twice after it."""
    print_header("Ten times the input", "through", "1M, s", "10M, s", "ratio", "1M, peak MB", "10M, peak MB")
    tenth, whole = inputs.proteome(1_000_000).path, inputs.proteome(10_000_000).path
    for run in _INTERFACES:
        costs = [measure(*run("compact", path, 2)) for path in (tenth, tenth, whole, tenth, tenth)]
        large, small = costs.pop(2), mean(costs)
        times = (f"{value:.1f}" for value in (small.wall, large.wall, large.wall / small.wall))
        print_row(f"The {run.__name__}", *times, f"{small.megabytes:.0f}", f"{large.megabytes:.0f}")


def formats(inputs: Inputs, models: list[str]) -> None:
    """What writing adds to compact's time, on the human proteome and two threads."""
    model = ssp.load("compact", threads=2)
    proteins = ssp.read_fasta(inputs.proteome().path)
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
