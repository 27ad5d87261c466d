"""Searching with MMseqs2, under the one rule that says what a hit is."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ssp.compute.cores import usable_cores
from ssp.compute.programs import MMSEQS

# Costs are in pairs of residues aligned. The k-mer prefilter, which takes most of a gigabyte, has one to set up and
# one for each residue of a query. Starting an alignment costs as much as if both sequences were this much longer.
_PREFILTER_SETUP = 10**10
_PREFILTER_QUERY = 500_000
_ALIGNMENT_START = 40
_PREFILTER_DATABASE_TYPE = 7
_CANDIDATES = 4000


class HitRule(NamedTuple):
    """An alignment needs ``min_columns``, or else to span ``min_coverage`` of the shorter sequence."""

    max_evalue: float = 1e-3
    min_identity: float = 0.25
    min_columns: int = 40
    min_coverage: float = 0.5

    def accepts(self, evalue: float, identity: float, columns: int, shorter: int) -> bool:
        long_enough = columns >= min(self.min_columns, self.min_coverage * shorter)
        return evalue <= self.max_evalue and identity >= self.min_identity and long_enough


HIT_RULE = HitRule()


class Hit(NamedTuple):
    """``query`` and ``target`` are indices. ``coverage`` is the aligned fraction of the longer sequence."""

    query: int
    target: int
    evalue: float
    coverage: float


def search(
    queries: Sequence[str], targets: Sequence[str], *, threads: int | None = None, candidates: int = _CANDIDATES
) -> Iterator[Hit]:
    """The hits of each query. In a large search, only its ``candidates`` likeliest targets are aligned."""
    return (hit for hit, accepted in _align(queries, targets, threads, candidates) if accepted)


def with_hit(queries: Sequence[str], targets: Sequence[str], *, threads: int | None = None) -> set[str]:
    """The queries that have a hit. Each stops at its first, so that a large family does not cost its square."""
    first = {queries[hit.query]: accepted for hit, accepted in _align(queries, targets, threads, _CANDIDATES, 1)}
    too_short = [query for query, accepted in first.items() if not accepted]
    later = {too_short[hit.query] for hit in search(too_short, targets, threads=threads)}
    return {query for query, accepted in first.items() if accepted} | later


def _align(
    queries: Sequence[str], targets: Sequence[str], threads: int | None, candidates: int, most: int | None = None
) -> Iterator[tuple[Hit, bool]]:
    """Up to ``most`` significant alignments of each query, and whether each is long enough to be a hit."""
    if not (queries and targets):
        return
    longest = max(65_535, *map(len, queries), *map(len, targets))
    options = f"--threads {threads or usable_cores()} -v 1"
    with tempfile.TemporaryDirectory(prefix="ssp-") as name:
        folder = Path(name)
        _create_database(folder, "queries", queries)
        _create_database(folder, "targets", targets)
        if _all_pairs_are_cheaper(queries, targets):
            _pair_all(folder, len(queries), len(targets))
        else:
            # Masking would hide repetitive proteins from a large search, and not from a small one.
            MMSEQS.run(
                f"prefilter queries targets pairs -s 7.5 --mask 0 --max-seqs {candidates} --max-seq-len {longest} "
                + options,
                folder,
            )
        MMSEQS.run(
            f"align queries targets pairs aligned --alignment-mode 3 -e {HIT_RULE.max_evalue} --min-seq-id "
            f"{HIT_RULE.min_identity} --max-accept {most or len(targets)} --max-seq-len {longest} {options}",
            folder,
        )
        MMSEQS.run(
            f"convertalis queries targets aligned hits --format-output query,target,evalue,fident,alnlen {options}",
            folder,
        )
        with (folder / "hits").open() as lines:
            for query, target, evalue, identity, columns in map(str.split, lines):
                shorter, longer = sorted((len(queries[int(query)]), len(targets[int(target)])))
                hit = Hit(int(query), int(target), float(evalue), int(columns) / longer)
                yield hit, HIT_RULE.accepts(hit.evalue, float(identity), int(columns), shorter)


def _all_pairs_are_cheaper(queries: Sequence[str], targets: Sequence[str]) -> bool:
    rows, columns = (sum(map(len, side)) + _ALIGNMENT_START * len(side) for side in (queries, targets))
    return rows * columns <= _PREFILTER_SETUP + _PREFILTER_QUERY * sum(map(len, queries))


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
