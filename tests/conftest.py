import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import settings

import ssp
from ssp.core.alphabet import AMINO_ACIDS
from ssp.core.targets import SS8
from ssp.encoders.esm_weights import CHECKPOINTS, downloaded_weights, find_weights
from ssp.storage.locations import bundled
from tests.made_up import chain_of

IN_CI = bool(os.environ.get("CI"))

# Test processes run side by side, and torch's spinning threads would slow each other a hundredfold.
os.environ.update(OMP_NUM_THREADS="1", OMP_WAIT_POLICY="PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI everything is installed, so a skip would hide a broken download or a missing program."""
    report = yield
    if IN_CI and report.skipped and not (item.get_closest_marker("gpu") or item.get_closest_marker("hardware")):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def needs_weights():
    """Skips a test whose ESM-2 weights cannot be had. Only CI downloads the 3 GB of the larger ones."""

    def check(name):
        if name not in CHECKPOINTS:
            return
        if not (IN_CI or name == "esm2-8m" or downloaded_weights(CHECKPOINTS[name])):
            pytest.skip(f"{name} is not downloaded")
        try:
            find_weights(CHECKPOINTS[name], None)
        except ssp.SetupError as error:
            pytest.skip(str(error))

    return check


@pytest.fixture(scope="session")
def proteins():
    """Real sequences."""
    return [protein.sequence for protein in ssp.read_fasta(bundled("data/unlabelled.fasta.gz"))]


@pytest.fixture(scope="session")
def rule_chains():
    """Made-up chains whose label follows from the next residue, so that any working trainer learns it."""
    rng = np.random.default_rng(0)
    label_of = dict(zip(AMINO_ACIDS, SS8.letters * 3, strict=False))
    chains = []
    for index in range(42):
        sequence = "".join(rng.choice(list(AMINO_ACIDS), rng.integers(40, 120)))
        labels = "".join(label_of[letter] for letter in sequence[1:]) + "C"
        chains.append(chain_of(f"chain{index}", sequence, labels, SS8, "1" * len(sequence)))
    return chains


@pytest.fixture(scope="session")
def esm_folder(needs_weights):
    """Holds the weights of esm2-8m."""
    needs_weights("esm2-8m")
    return find_weights(CHECKPOINTS["esm2-8m"], None).parent


@pytest.fixture(scope="session")
def ssp_command():
    """Runs the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "ssp", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)

    return run
