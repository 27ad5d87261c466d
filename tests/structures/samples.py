"""Real structures, edits of them, and bare mkdssp as the reference."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STRUCTURES = ROOT / "data" / "structures"
LABELLED = ROOT / "data" / "labelled.tsv"
HEADER = "HEADER    TEST\nCRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1\n"

needs_mkdssp = pytest.mark.skipif(not shutil.which("mkdssp"), reason="needs mkdssp")
needs_mmseqs = pytest.mark.skipif(not shutil.which("mmseqs"), reason="needs MMseqs2")


def sample(name):
    shipped = STRUCTURES / f"{name}.gz"
    return shipped if shipped.exists() else Path(__file__).parent / "data" / f"{name}.gz"


def text_of(name):
    return gzip.decompress(sample(name).read_bytes()).decode()


def atoms_of(name):
    """The ATOM records of the first model."""
    return [line for line in text_of(name).split("ENDMDL")[0].splitlines(True) if line.startswith("ATOM")]


def records(text, *kinds):
    return "".join(line for line in text.splitlines(True) if line.startswith(kinds))


# The lac repressor's headpiece, numbered 1 to 51, without its DNA.
LAC = [line for line in atoms_of("1LCD.pdb") if line[21] == "A"]
LAC_SEQUENCE = "MKPVTLYDVAEYAGVSYQTVSRVVNQASHVSAKTREKVEAAMAELNYIPNR"
LAC_SEQRES = records(text_of("1LCD.pdb"), "SEQRES")


def number_of(line):
    return int(line[22:26])


def put(line, start, field):
    return line[:start] + field + line[start + len(field) :]


def moved(line, distance):
    return put(line, 30, f"{float(line[30:38]) + distance:8.3f}")


def with_b_factors(lines, value):
    """``value`` is given each atom's line."""
    return [put(line, 60, f"{value(line):6.2f}") for line in lines]


def run_mkdssp(text, folder):
    path = folder / ("reference.cif" if text.startswith("data_") else "reference.pdb")
    path.write_text(text)
    command = ["mkdssp", "--output-format=dssp", path]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def mkdssp_states(text, folder):
    """The states of each chain's rows, joined."""
    states = {}
    for row in run_mkdssp(text, folder).split("  #  RESIDUE")[1].splitlines()[1:]:
        if row[13] != "!":
            states[row[11]] = states.get(row[11], "") + ("C" if row[16] in " P" else row[16])
    return states


def scored(text, mask):
    return "".join(letter for letter, flag in zip(text, mask, strict=True) if flag == "1")


def content(chain):
    return chain.sequence, chain.labels, chain.mask


def run_ssp(*arguments, **options):
    command = [sys.executable, "-m", "ssp", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)
