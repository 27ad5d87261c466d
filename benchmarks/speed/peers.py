"""ssp beside other programs, in one run."""

import re
import subprocess
import sys
from dataclasses import replace

import ssp
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.ladder import S4PRED, draw_ladder
from benchmarks.speed.measure import command, measure
from benchmarks.tables import print_header, print_row
from ssp.alphabet import SS3

# Residues that keep each model busy for several seconds, so that start-up is a small part.
SAMPLE = {
    "classic": 10_500_000,
    "compact": 400_000,
    "esm2-8m": 100_000,
    "esm2-35m": 50_000,
    "esm2-150m": 20_000,
    "esm2-650m": 10_000,
}
_ESM_PROTEINS = {"esm2-8m": 300, "esm2-35m": 200, "esm2-150m": 80, "esm2-650m": 32}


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


def peers(inputs: Inputs, models: list[str]) -> None:
    """Residues per CPU-second on one thread. The two programs are timed and scored on a quarter of CB513."""
    chains = ssp.read_dataset(inputs.data / "test/cb513.tsv.gz")[::4]
    rates, q3 = {}, {}
    for name, run in {"garnier": _garnier, "reprof": _reprof}.items():
        states, seconds = run(inputs, chains)
        rates[name] = sum(map(len, states)) / seconds
        table = inputs.scratch / f"{name}.tsv"
        ssp.write_dataset(
            [replace(c, labels=each, alphabet=SS3) for c, each in zip(chains, states, strict=True)], table
        )
        q3[name] = ssp.evaluate_file(table, chains).q3
    batch = inputs.write("batch", [(each * 4)[:80] for each in inputs.pdb_chains(32)])
    rates[S4PRED] = batch.residues / _torch_peer(batch.path, 1, "s4pred")[1]
    for model in models:
        sample = inputs.proteome(SAMPLE[model])
        rates[model] = sample.residues / measure(*command(model, sample.path, 1)).cpu

    print_header("Against the peers", "", "residues per CPU-second", "× reprof", f"× {S4PRED}")
    for name, rate in rates.items():
        print_row(name, f"{rate:,.0f}", *(f"{rate / rates[peer]:,.1f}" for peer in ("reprof", S4PRED)))
    print("\nQ3 on a quarter of CB513:", ", ".join(f"{name} {value:.1f}" for name, value in q3.items()))
    draw_ladder(rates, q3)


def transformers(inputs: Inputs, models: list[str]) -> None:
    """The whole command against the bare encoder's forward passes, on two threads."""
    print_header("Against transformers", "model", "proteins", "ssp, s", "float32, s", "ratio", "bfloat16, s", "ratio")
    for model in filter(_ESM_PROTEINS.__contains__, models):
        fasta = inputs.write("chains", inputs.pdb_chains(_ESM_PROTEINS[model])).path
        ours = measure(*command(model, fasta, 2)).wall
        theirs = [_torch_peer(fasta, 2, model, precision)[0] for precision in ("float32", "bfloat16")]
        print_row(
            model,
            _ESM_PROTEINS[model],
            f"{ours:.1f}",
            *(f"{value:.1f}" for each in theirs for value in (each, each / ours)),
        )
