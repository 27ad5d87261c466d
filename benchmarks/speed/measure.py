"""Times whole commands, each in a process of its own."""

import subprocess
import sys
from statistics import median
from typing import NamedTuple

SSP = [sys.executable, "-m", "ssp"]

# A child's peak memory is never below its parent's, so the parent has to be a small process.
_TIMER = """import os, sys, time
start = time.perf_counter()
silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silent), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(*command: object, repeats: int = 1, check: bool = True) -> Cost:
    """Medians of the wall seconds, the CPU seconds and the peak memory."""
    costs = []
    for _ in range(repeats):
        done = subprocess.run([sys.executable, "-Sc", _TIMER, *map(str, command)], capture_output=True, text=True)
        if check and done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        costs.append(Cost(*map(float, done.stdout.split())))
    return Cost(*map(median, zip(*costs, strict=True)))


def command(model: str, fasta: object, threads: int, *more: object, repeats: int = 1) -> Cost:
    return measure(*SSP, "predict", fasta, "-m", model, "--threads", threads, *more, repeats=repeats)


def library(model: str, fasta: object, threads: int, repeats: int = 1) -> Cost:
    """A program that reads from each prediction what the command prints."""
    program = """import ssp, sys
model = ssp.load(sys.argv[1], threads=int(sys.argv[3]))
for p in model.predict_many(ssp.read_fasta(sys.argv[2])):
    p.ss3, p.ss8, p.confidence"""
    return measure(sys.executable, "-c", program, model, fasta, threads, repeats=repeats)
