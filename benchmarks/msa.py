"""What pooling over alignments gains, and how long a deep alignment takes.

    python -m benchmarks.msa DATA_FOLDER swissprot.fasta [--model NAME]

DATA_FOLDER holds valid_pdb.tsv.gz. The alignments are built once, with MMseqs2, and kept in the cache.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import ssp
from ssp.alphabet import AMINO_ACIDS
from ssp.datasets.programs import MMSEQS
from ssp.evaluation import compare, score_predictions
from ssp.msa.alignment import Alignment
from ssp.resources import cache_folder, usable_cores

DEPTHS = {"1 to 9": range(1, 10), "10 or more": range(10, sys.maxsize)}
DEEP_ROWS = 50_000


def build_alignments(chains: list[ssp.Chain], database: Path, folder: Path) -> None:
    """Writes 0.a3m, 1.a3m and so on, in the order of ``chains``."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    threads = f"--threads {usable_cores()}"
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        scratch = Path(name)
        (scratch / "queries.fasta").write_text("".join(f">{c.id}\n{c.sequence}\n" for c in chains))
        (scratch / "targets.fasta").symlink_to(database.resolve())
        (scratch / "a3m").mkdir()
        for arguments in [
            "createdb queries.fasta queries --shuffle 0",
            "createdb targets.fasta targets",
            f"search queries targets hits tmp -s 7.5 -e 1e-3 --max-seqs 1000 -a {threads}",
            f"result2msa queries targets hits alignments --msa-format-mode 5 {threads}",
            f"unpackdb alignments a3m --unpack-name-mode 0 --unpack-suffix .a3m {threads}",
        ]:
            MMSEQS.run(arguments, scratch)
        (scratch / "a3m").rename(folder)


def report_accuracy(model: ssp.Model, chains: list[ssp.Chain], alignments: list[Alignment]) -> None:
    print("| Model | Homologues | Chains | Q3 alone | Q3 pooled | Gain (95% CI) | ECE alone | ECE pooled |")
    print("| --- " * 8 + "|")
    for name, depths in DEPTHS.items():
        numbers = [n for n, alignment in enumerate(alignments) if len(alignment.rows) - 1 in depths]
        some = [chains[n] for n in numbers]
        alone = score_predictions(model.predict_many(some), some)
        pooled = score_predictions((ssp.predict_alignment(model, alignments[n]) for n in numbers), some)
        gain, (low, high), _ = compare(pooled, alone)["q3"]
        print(
            f"| `{model.name}` | {name} | {len(some)} | {alone.q3:.1f} | {pooled.q3:.1f} "
            f"| {gain:+.1f} ({low:.1f} to {high:.1f}) | {alone.ece:.3f} | {pooled.ece:.3f} |"
        )


def time_deep_alignment(model_name: str, alignments: list[Alignment]) -> None:
    """The whole command, on a real alignment filled out with mutated copies of its rows."""
    real = max((each.columns() for each in alignments if len(each.query.sequence) >= 300), key=len)
    rng = np.random.default_rng(0)
    rows = real[np.arange(DEEP_ROWS) % len(real)]
    mutated = (rng.random(rows.shape) < 0.1) & (rows != ord("-"))
    mutated[: len(real)] = False
    rows[mutated] = rng.choice(np.frombuffer(AMINO_ACIDS.encode(), np.uint8), mutated.sum())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "deep.a3m")
        path.write_bytes(b"".join(b">%d\n%s\n" % (n, row.tobytes()) for n, row in enumerate(rows)))
        command = ["predict", "--msa", path, "--model", model_name, "-o", Path(folder, "out.a3m")]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "ssp", *command], check=True)
        print(f"\n{DEEP_ROWS:,} sequences of {rows.shape[1]} columns: {time.perf_counter() - start:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("swissprot", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path, default=cache_folder() / "valid_pdb_alignments")
    parser.add_argument("--only", choices=["accuracy", "time"])
    arguments = parser.parse_args()
    chains = ssp.read_dataset(arguments.data / "valid_pdb.tsv.gz")
    if not arguments.cache.exists():
        build_alignments(chains, arguments.swissprot, arguments.cache)
    alignments = [ssp.read_alignment(arguments.cache / f"{n}.a3m") for n in range(len(chains))]
    model = ssp.load(arguments.model)
    if arguments.only != "time":
        report_accuracy(model, chains, alignments)
    if arguments.only != "accuracy":
        time_deep_alignment(arguments.model or model.name, alignments)


if __name__ == "__main__":
    main()
