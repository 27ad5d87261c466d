"""This checkout beside an earlier one, in one run."""

import sys
from pathlib import Path

from benchmarks.speed.inputs import SAMPLE, Inputs
from benchmarks.speed.measure import Command, command, in_turn
from benchmarks.tables import Record


def _run_in(checkout: Path, ours: Command) -> Command:
    return "env", f"PYTHONPATH={checkout}", sys.executable, "-P", *ours[1:]


def against(checkout: Path, inputs: Inputs, models: list[str]) -> None:
    """Both run the earlier checkout's model files, so that they do the same work."""
    rates = ("earlier, residues per CPU-second", "now", "ratio")
    table = Record("baseline", "model", *rates, "one protein: earlier, s", "one protein: now, s", "share of the time")
    for model in models:
        file, sample = str(checkout / "models" / f"{model}.h5"), inputs.proteome(SAMPLE[model])
        one, many = command(file, inputs.one_protein().path, 2), command(file, sample.path, 1)
        in_turn([one], rounds=1)  # fills the cache
        earlier, now = (sample.residues / cost.cpu for cost in in_turn([_run_in(checkout, many), many], rounds=2))
        slow, quick = (cost.wall for cost in in_turn([_run_in(checkout, one), one], rounds=2))
        table.add(
            model, f"{earlier:.0f}", f"{now:.0f}", *(f"{x:.2f}" for x in (now / earlier, slow, quick, quick / slow))
        )
