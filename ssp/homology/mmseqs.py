"""Searching with MMseqs2, under the one rule that says what a hit is."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ssp.compute.cores import usable_cores
from ssp.compute.programs import MMSEQS

MAX_EVALUE = 1e-3
MIN_IDENTITY = 0.25
# An alignment has to have this many columns, or to span this much of the shorter sequence.
MIN_COLUMNS = 40
MIN_COVERAGE = 0.5

# The k-mer prefilter takes most of a gigabyte. Setting it up costs about as much as aligning the first
# number of residue pairs, and a query as much as aligning it to the second number of residues.
_PREFILTER_SETUP = 10**10
_PREFILTER_QUERY = 500_000
_PREFILTER_DATABASE_TYPE = 7


class Hit(NamedTuple):
    """``query`` and ``target`` are indices. ``coverage`` is the aligned fraction of the longer sequence."""

    query: int
    target: int
    evalue: float
    coverage: float


def search(
    queries: Sequence[str], targets: Sequence[str], *, threads: int | None = None, candidates: int = 4000
) -> Iterator[Hit]:
    """The hits of each query. In a large search, only its ``candidates`` likeliest targets are aligned."""
    if not (queries and targets):
        return
    query_residues, target_residues = sum(map(len, queries)), sum(map(len, targets))
    longest = max(65_535, *map(len, queries), *map(len, targets))
    options = f"--threads {threads or usable_cores()} -v 1"
    with tempfile.TemporaryDirectory(prefix="ssp-") as name:
        folder = Path(name)
        _create_database(folder, "queries", queries)
        _create_database(folder, "targets", targets)
        if query_residues * (target_residues - _PREFILTER_QUERY) <= _PREFILTER_SETUP:
            _pair_all(folder, len(queries), len(targets))
        else:
            MMSEQS.run(
                f"prefilter queries targets pairs -s 7.5 --max-seqs {candidates} --max-seq-len {longest} {options}",
                folder,
            )
        MMSEQS.run(
            f"align queries targets pairs aligned --alignment-mode 3 -e {MAX_EVALUE} "
            f"--min-seq-id {MIN_IDENTITY} --max-seq-len {longest} {options}",
            folder,
        )
        MMSEQS.run(
            f"convertalis queries targets aligned hits --format-output query,target,evalue,alnlen {options}",
            folder,
        )
        with (folder / "hits").open() as lines:
            for query, target, evalue, columns in map(str.split, lines):
                shorter, longer = sorted((len(queries[int(query)]), len(targets[int(target)])))
                if int(columns) >= min(MIN_COLUMNS, MIN_COVERAGE * shorter):
                    yield Hit(int(query), int(target), float(evalue), int(columns) / longer)


def _create_database(folder: Path, name: str, sequences: Sequence[str]) -> None:
    """Unshuffled, so that a sequence's key in the database is its index."""
    with (folder / f"{name}.fasta").open("w") as fasta:
        fasta.writelines(f">{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
    MMSEQS.run(f"createdb {name}.fasta {name} --dbtype 1 --shuffle 0 -v 1", folder)


def _pair_all(folder: Path, queries: int, targets: int) -> None:
    """A prefilter result in which every query points to one list of all targets."""
    entry = "".join(f"{target}\n" for target in range(targets)) + "\0"
    (folder / "pairs").write_text(entry)
    (folder / "pairs.index").write_text("".join(f"{query}\t0\t{len(entry)}\n" for query in range(queries)))
    (folder / "pairs.dbtype").write_bytes(_PREFILTER_DATABASE_TYPE.to_bytes(4, "little"))
