"""Everything but plain prediction."""

import subprocess
import sys

import ssp
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measure import SSP, in_turn, measure
from benchmarks.tables import Record


def training(inputs: Inputs, models: list[str]) -> None:
    table = Record("training", "data", "encoder", "s", "peak MB", "Q3 on valid_pdb", "ssp evaluate, s")
    valid, model = inputs.data / "valid_pdb.tsv.gz", inputs.scratch / "trained.h5"
    for title, encoder, size in [
        ("50 chains", "compact", {"chains": 50}),
        ("500 chains", "compact", {"chains": 500}),
        ("97,000 residues", "sparse", {"residues": 97_000}),
    ]:
        data = inputs.training_set(**size)
        cost = measure(*SSP, "train", data, "-o", model, "--encoder", encoder)
        q3 = ssp.evaluate(ssp.load(model), ssp.read_dataset(valid)).q3
        scoring = measure(*SSP, "evaluate", valid, "-m", model)
        table.add(title, encoder, f"{cost.wall:.0f}", f"{cost.megabytes:,.0f}", f"{q3:.1f}", f"{scoring.wall:.1f}")


def msa(inputs: Inputs, models: list[str]) -> None:
    program = """import ssp, sys
ssp.write_predictions(ssp.predict_alignment(ssp.load(), ssp.read_alignment(sys.argv[1])), format="a3m")"""
    table = Record("msa", "sequences of 300 columns", "command, s", "library, s")
    for rows in (100, 5000, 50_000):
        path = inputs.alignment(rows)
        runs = [(*SSP, "predict", "--msa", path, "-f", "a3m"), (sys.executable, "-c", program, path)]
        table.add(f"{rows:,}", *(f"{cost.wall:.2f}" for cost in in_turn(runs, rounds=2)))


def dataset(inputs: Inputs, models: list[str]) -> None:
    _run("Structures", "benchmarks.dataset", inputs.data / "structures")


def meta(inputs: Inputs, models: list[str]) -> None:
    _run("ssp.meta", "benchmarks.meta.speed")


def _run(title: str, module: str, *arguments: object) -> None:
    print(f"\n## {title}\n", flush=True)
    subprocess.run([sys.executable, "-m", module, *map(str, arguments)], check=True)
