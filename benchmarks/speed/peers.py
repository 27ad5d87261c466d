"""ssp beside other programs, in one run."""

import re
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, harmonic_mean

import ssp
from benchmarks.speed.inputs import SAMPLE, Inputs
from benchmarks.speed.ladder import S4PRED, draw_ladder
from benchmarks.speed.measure import command, measure, take_turns
from benchmarks.tables import Record
from ssp.compute.devices import is_fast_in_bfloat16
from ssp.core.targets import SS3
from ssp.encoders.esm_weights import CHECKPOINTS

_METAPREDICT = "metapredict"
_PDB_CHAIN = 245  # residues, on average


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
    """Residues per CPU-second on one thread. The two programs are timed and scored on an eighth of CB513."""
    chains = ssp.read_dataset(inputs.data / "test/cb513.tsv.gz")[::8]
    q3 = {}

    def rate_of(name: str) -> float:
        if name == S4PRED:
            batch = inputs.write("batch", [(each * 4)[:80] for each in inputs.pdb_chains(32)])
            return batch.residues / _torch_peer(batch.path, 1, "s4pred")[1]
        if name == _METAPREDICT:
            sample = inputs.proteome(SAMPLE["compact"])
            return sample.residues / _torch_peer(sample.path, 1, name)[1]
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

    names = [*_PROGRAMS, _METAPREDICT, S4PRED, *models]
    measured = take_turns([partial(rate_of, name) for name in names], rounds=2)
    rates = dict(zip(names, map(harmonic_mean, measured), strict=True))
    table = Record("peers", "program", "residues per CPU-second", f"× {S4PRED}", "Q3 on an eighth of CB513")
    for name, rate in rates.items():
        table.add(name, f"{rate:.0f}", f"{rate / rates[S4PRED]:.1f}", f"{q3[name]:.1f}" if name in q3 else "")
    draw_ladder()


def transformers(inputs: Inputs, models: list[str]) -> None:
    """The whole command against the bare encoder's forward passes in their fastest precision, on two threads."""
    fastest = "bfloat16" if is_fast_in_bfloat16("cpu") else "float32"

    def seconds(model: str, fasta: Path, precision: str | None) -> float:
        return _torch_peer(fasta, 2, model, precision)[0] if precision else measure(*command(model, fasta, 2)).wall

    table = Record("transformers", "model", "residues", "ssp, s", "transformers, s", "ratio")
    for model in filter(CHECKPOINTS.__contains__, models):
        chains = inputs.write("chains", inputs.pdb_chains(SAMPLE[model] // _PDB_CHAIN))
        jobs = [partial(seconds, model, chains.path, precision) for precision in (None, fastest)]
        ours, theirs = map(fmean, take_turns(jobs, rounds=2))
        table.add(model, chains.residues, *(f"{value:.1f}" for value in (ours, theirs, theirs / ours)))
