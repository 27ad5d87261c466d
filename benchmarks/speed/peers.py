"""ssp beside other programs, in one run."""

import re
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, harmonic_mean

import ssp
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.ladder import S4PRED, draw_ladder
from benchmarks.speed.measure import command, measure, take_turns
from benchmarks.tables import print_header, print_row
from ssp.core.targets import SS3

# Residues that keep each model busy for several seconds, so that start-up is a small part.
SAMPLE = {
    "classic": 10_500_000,
    "compact": 400_000,
    "esm2-8m": 100_000,
    "esm2-35m": 50_000,
    "esm2-150m": 20_000,
    "esm2-650m": 10_000,
}
_ESM_PROTEINS = {"esm2-8m": 992, "esm2-35m": 496, "esm2-150m": 124, "esm2-650m": 48}


def _torch_peer(*arguments: object) -> tuple[float, float]:
    program = [sys.executable, "-m", "benchmarks.speed.torch_peers", *map(str, arguments)]
    wall, cpu = subprocess.run(program, capture_output=True, check=True).stdout.split()
    return float(wall), float(cpu)


def _reprof(inputs: Inputs, chains: list[ssp.Chain]) -> tuple[list[str], float]:
    """It takes one protein a process."""
    states, seconds, result = [], 0.0, inputs.scratch / "reprof.txt"
    for chain in chains:
        seconds += measure("reprof", "-i", inputs.write("one", [chain.sequence]).path, "-o", result).cpu
        rows = [line.split() for line in result.read_text().splitlines() if line[:1].isdigit()]
        states.append("".join(row[2] for row in rows).replace("L", "C"))
    return states, seconds


def _garnier(inputs: Inputs, chains: list[ssp.Chain]) -> tuple[list[str], float]:
    """It knows only the 20 amino acids, and its turns count as coil."""
    fasta = inputs.write("all", [re.sub("[XBZJUO]", "A", chain.sequence) for chain in chains]).path
    result = inputs.scratch / "garnier.txt"
    seconds = measure("garnier", "-sequence", fasta, "-outfile", result, "-rformat", "excel", "-auto").cpu
    states = [["C"] * len(chain.sequence) for chain in chains]
    for name, start, end, *_, state in map(str.split, filter(None, result.read_text().splitlines())):
        if state in ("H", "E"):
            states[int(name[1:])][int(start) - 1 : int(end)] = state * (int(end) - int(start) + 1)
    return list(map("".join, states)), seconds


_PROGRAMS = {"garnier": _garnier, "reprof": _reprof}


def peers(inputs: Inputs, models: list[str]) -> None:
    """Residues per CPU-second on one thread. The two programs are timed and scored on a quarter of CB513."""
    chains = ssp.read_dataset(inputs.data / "test/cb513.tsv.gz")[::4]
    q3 = {}

    def rate_of(name: str) -> float:
        if name == S4PRED:
            batch = inputs.write("batch", [(each * 4)[:80] for each in inputs.pdb_chains(32)])
            return batch.residues / _torch_peer(batch.path, 1, "s4pred")[1]
        if name in models:
            sample = inputs.proteome(SAMPLE[name])
            return sample.residues / measure(*command(name, sample.path, 1)).cpu
        states, seconds = _PROGRAMS[name](inputs, chains)
        predicted = [
            replace(c, observed=(ssp.Labels(SS3, each, c.mask),)) for c, each in zip(chains, states, strict=True)
        ]
        ssp.write_dataset(predicted, table := inputs.scratch / f"{name}.tsv")
        q3[name] = ssp.evaluate_file(table, chains).q3
        return sum(map(len, states)) / seconds

    names = [*_PROGRAMS, S4PRED, *models]
    measured = take_turns([partial(rate_of, name) for name in names], rounds=2)
    rates = dict(zip(names, map(harmonic_mean, measured), strict=True))
    print_header("Against the peers", "", "residues per CPU-second", "× reprof", f"× {S4PRED}")
    for name, rate in rates.items():
        print_row(name, f"{rate:,.0f}", *(f"{rate / rates[peer]:,.1f}" for peer in ("reprof", S4PRED)))
    print("\nQ3 on a quarter of CB513:", ", ".join(f"{name} {value:.1f}" for name, value in q3.items()))
    draw_ladder(rates, q3)


def transformers(inputs: Inputs, models: list[str]) -> None:
    """The whole command against the bare encoder's forward passes, on two threads."""

    def seconds(model: str, fasta: Path, precision: str | None) -> float:
        return _torch_peer(fasta, 2, model, precision)[0] if precision else measure(*command(model, fasta, 2)).wall

    print_header("Against transformers", "model", "proteins", "ssp, s", "float32, s", "ratio", "bfloat16, s", "ratio")
    for model in filter(_ESM_PROTEINS.__contains__, models):
        fasta = inputs.write("chains", inputs.pdb_chains(_ESM_PROTEINS[model])).path
        jobs = [partial(seconds, model, fasta, precision) for precision in ("float32", None, "bfloat16")]
        exact, ours, fast = map(fmean, take_turns(jobs, rounds=2))
        cells = (f"{value:.1f}" for value in (ours, exact, exact / ours, fast, fast / ours))
        print_row(f"`{model}`", _ESM_PROTEINS[model], *cells)
