"""Prediction at every size, through the command and the library."""

import sys
import time
from dataclasses import replace

import ssp
from benchmarks.speed.inputs import SAMPLE, Inputs
from benchmarks.speed.measure import command, in_turn, library, mean, measure, sharing_a_core
from benchmarks.tables import Record
from ssp.model.file import write_model
from ssp.write.formats.registry import FORMATS

_INTERFACES = (command, library)
_PEPTIDE = 16  # residues, on average


def startup(inputs: Inputs, models: list[str]) -> None:
    protein, bare_torch = inputs.one_protein().path, (sys.executable, "-c", "import torch")
    table = Record("startup", "model", "command, s", "library, s", "import torch, s")
    for model in models:
        costs = in_turn([*(run(model, protein, 2) for run in _INTERFACES), bare_torch], rounds=4)
        table.add(model, *(f"{cost.wall:.2f}" for cost in costs))


def sizes(inputs: Inputs, models: list[str]) -> None:
    """Residues per CPU-second of the command, on two threads."""
    table = Record("sizes", "model", "proteins", "peptides", "longest protein", "its residues", "peak MB")
    for model in models:
        cases = inputs.proteome(SAMPLE[model]), inputs.peptides(SAMPLE[model] // _PEPTIDE), inputs.titin(SAMPLE[model])
        costs = [measure(*command(model, case.path, 2)) for case in cases]
        rates = (f"{case.residues / cost.cpu:.0f}" for case, cost in zip(cases, costs, strict=True))
        table.add(model, *rates, cases[-1].residues, f"{max(cost.megabytes for cost in costs):.0f}")


def interfaces(inputs: Inputs, models: list[str]) -> None:
    """The library's CPU time over the command's."""
    table = Record("interfaces", "model", "one protein", "proteins", "peptides")
    for model in models:
        residues = SAMPLE[model] // 4
        cases = inputs.one_protein(), inputs.proteome(residues), inputs.peptides(residues // _PEPTIDE)
        seconds = [sharing_a_core([run(model, path, 1) for run in _INTERFACES]) for path, _ in cases]
        table.add(model, *(f"{of_library / of_command:.2f}" for of_command, of_library in seconds))


def tracks(inputs: Inputs, models: list[str]) -> None:
    """What the other tracks and decoding add to the library's CPU time for plain secondary structure."""
    table = Record("track-costs", "model", "added")
    for model in models:
        structure, *others = (contents := ssp.load(model).contents).ensembles
        if others:
            plain = inputs.scratch / "plain.h5"
            write_model(replace(contents, ensembles=(replace(structure, decoded=False),)), plain)
            measure(*library(str(plain), inputs.one_protein().path, 1))  # builds its graph
            sample = inputs.proteome(SAMPLE[model]).path
            without, whole = sharing_a_core([library(each, sample, 1) for each in (str(plain), model)])
            table.add(model, f"{whole / without - 1:.0%}")


def threads(inputs: Inputs, models: list[str]) -> None:
    table = Record("threads", "model", "residues", "one thread, s", "two threads, s", "ratio")
    for model in models:
        path, residues = inputs.proteome(3 * SAMPLE[model])
        one, two = in_turn([command(model, path, count) for count in (1, 2)], rounds=2)
        table.add(model, residues, f"{one.wall:.1f}", f"{two.wall:.1f}", f"{one.wall / two.wall:.2f}")


def scaling(inputs: Inputs, models: list[str]) -> None:
    """compact on two threads, from 300,000 residues to 3 million. The small input runs before and after the large."""
    table = Record("scaling", "through", "small, s", "large, s", "ratio", "small, peak MB", "large, peak MB")
    tenth, whole = inputs.proteome(300_000).path, inputs.proteome(3_000_000).path
    for run in _INTERFACES:
        costs = [measure(*run("compact", path, 2)) for path in (tenth, whole, tenth)]
        large, small = costs.pop(1), mean(costs)
        times = (f"{value:.1f}" for value in (small.wall, large.wall, large.wall / small.wall))
        table.add(run.__name__, *times, f"{small.megabytes:.0f}", f"{large.megabytes:.0f}")


def formats(inputs: Inputs, models: list[str]) -> None:
    """The CPU time that writing adds to compact's."""
    proteins = list(ssp.read_fasta(inputs.proteome(SAMPLE["compact"]).path))
    start = time.process_time()
    predictions = list(ssp.load("compact", threads=1).predict_many(proteins))
    per_residue = (time.process_time() - start) / sum(map(len, predictions))
    table = Record("formats", "format", "proteins", "added to the prediction")
    for name in FORMATS:
        # Copies, so that no format finds the strings already made; and a drawing is for a few proteins.
        chosen = predictions[: 10 if name in ("svg", "png", "pdf") else None]
        fresh = [replace(each, predicted=tuple(map(replace, each.predicted))) for each in chosen]
        start = time.process_time()
        ssp.write_predictions(fresh, inputs.scratch / f"as-{name}", format=name)
        table.add(name, len(fresh), f"{(time.process_time() - start) / sum(map(len, fresh)) / per_residue:.1%}")
