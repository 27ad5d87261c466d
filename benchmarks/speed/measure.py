"""Times whole commands, each in a process of its own."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean
from typing import NamedTuple

Command = Sequence[object]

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


def measure(*command: object, check: bool = True) -> Cost:
    done = subprocess.run([sys.executable, "-Sc", _TIMER, *map(str, command)], capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def mean(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(fmean, zip(*costs, strict=True)))


def take_turns[Result](jobs: Sequence[Callable[[], Result]], rounds: int) -> list[list[Result]]:
    """Each job's results. A shared machine's speed drifts, so the jobs run forwards and then backwards."""
    results: list[list[Result]] = [[] for _ in jobs]
    turns = list(zip(jobs, results, strict=True))
    for _ in range(rounds):
        for job, own in turns:
            own.append(job())
        turns.reverse()
    return results


def in_turn(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """Each command's mean cost."""
    return list(map(mean, take_turns([partial(measure, *each) for each in commands], rounds)))


def sharing_a_core(commands: Sequence[Command]) -> list[float]:
    """Each command's CPU seconds when all run at once on one core, so that drift hides no small difference."""
    core = min(os.sched_getaffinity(0))
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda each: measure("taskset", "-c", core, *each).cpu, commands))


def command(model: str, fasta: object, threads: int) -> Command:
    return *SSP, "predict", fasta, "-m", model, "--threads", threads, "--device", "cpu"


def library(model: str, fasta: object, threads: int) -> Command:
    """A program that reads from each prediction what the command prints."""
    program = """import ssp, sys
model = ssp.load(sys.argv[1], threads=int(sys.argv[3]), device="cpu")
for p in model.predict_many(ssp.read_fasta(sys.argv[2])):
    p.ss3, p.ss8, p.confidence_digits"""
    return sys.executable, "-c", program, model, fasta, threads
