"""Times whole commands, each in a process of its own."""

import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

SSP = [sys.executable, "-m", "ssp"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(*command: object, repeats: int = 1, check: bool = True) -> Cost:
    """Medians of the wall seconds, the CPU seconds and the peak memory."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        if check and status:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{messages}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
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
