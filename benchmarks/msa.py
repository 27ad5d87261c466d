"""What pooling over alignments gains.

python -m benchmarks.msa DATA swissprot.fasta [--model NAME]...

The alignments are built once, with MMseqs2, and kept in the cache.
"""

import sys
import tempfile
from pathlib import Path

import click

import ssp
from benchmarks.tables import print_header, print_row
from ssp.compute.cores import usable_cores
from ssp.compute.programs import MMSEQS
from ssp.core.alignment import Alignment
from ssp.evaluation import compare, score_predictions
from ssp.storage.locations import cache_folder

DEPTHS = {"1 to 9": range(1, 10), "10 or more": range(10, sys.maxsize)}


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
    for name, depths in DEPTHS.items():
        numbers = [n for n, alignment in enumerate(alignments) if len(alignment.rows) - 1 in depths]
        some = [chains[n] for n in numbers]
        alone = score_predictions(model.predict_many(some), some)
        pooled = score_predictions(ssp.predict_alignments(model, (alignments[n] for n in numbers)), some)
        gain, (low, high), _ = compare(pooled, alone)["q3"]
        q3 = f"{alone.q3:.1f}", f"{pooled.q3:.1f}", f"{gain:+.2f} ({low:.1f} to {high:.1f})"
        print_row(f"`{model.name}`", name, len(some), *q3, f"{alone.ece:.3f}", f"{pooled.ece:.3f}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("swissprot", type=click.Path(path_type=Path))
@click.option("--model", "models", multiple=True, default=("compact", "classic"))
@click.option("--cache", type=click.Path(path_type=Path), default=cache_folder() / "valid_pdb_alignments")
def main(data: Path, swissprot: Path, models: tuple[str, ...], cache: Path) -> None:
    chains = ssp.read_dataset(data / "valid_pdb.tsv.gz")
    if not cache.exists():
        build_alignments(chains, swissprot, cache)
    alignments = [ssp.read_alignment(cache / f"{n}.a3m") for n in range(len(chains))]
    columns = ("Q3 alone", "Q3 pooled", "gain (95% CI)", "ECE alone", "ECE pooled")
    print_header("Pooling over alignments", "model", "homologues", "chains", *columns)
    for name in models:
        report_accuracy(ssp.load(name), chains, alignments)


if __name__ == "__main__":
    main()
