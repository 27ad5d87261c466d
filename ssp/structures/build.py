"""A labelled dataset from many structures."""

import logging
import os
import warnings
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from ssp.compute.cores import usable_cores
from ssp.compute.programs import program_threads
from ssp.compute.progress import progress
from ssp.core.errors import InputError, InputWarning
from ssp.read.structures.ids import ChainIds, entry_names
from ssp.storage.files import PathLike
from ssp.structures.confidence import CONFIDENT
from ssp.structures.labelling import AssignedChain, LabelledFile, label_file
from ssp.structures.sources import find_structures

logger = logging.getLogger(__name__)


def build_dataset(
    paths: PathLike | Iterable[PathLike],
    *,
    min_plddt: float | None = CONFIDENT,
    min_length: int = 1,
    unique: bool = False,
    threads: int | None = None,
) -> list[AssignedChain]:
    """Every protein chain of the files, with its whole sequence, DSSP's states, accessibility and angles.

    A file or chain that cannot be used is an ``InputWarning``; it is an ``InputError`` if none can.

    Parameters
    ----------
    paths
        PDB, mmCIF and DSSP files, compressed or not, and folders of them.
    min_plddt
        Mask the residues of predicted structures below this confidence, from 0 to 100. With 0 or None, mask none.
    min_length
        Leave out chains with fewer residues.
    unique
        Of chains with one sequence, keep the one with the most labelled residues.
    threads
        How many files to work on at once; by default, one for each core.

    Returns
    -------
    list of Chain
        Each has labels for ``ss8``, ``rsa``, ``phi`` and ``psi``, and names its DSSP in ``assigned_by``.

    Examples
    --------
    >>> (chain,) = ssp.build_dataset("data/structures/1A8O.pdb.gz")
    >>> chain.id, chain.ss3[:20]
    ('1A8O_A', 'CCCCCCCCCCHHHHHHHHHH')
    >>> [labels.target.name for labels in chain.observed]
    ['ss8', 'rsa', 'phi', 'psi']
    """
    min_plddt = min_plddt or 0
    if not (min_plddt == 0 or 1 < min_plddt <= 100):
        raise InputError(f"pLDDT runs from 0 to 100 here, and a usual threshold is 70; got {min_plddt:g}")
    files = find_structures([paths] if isinstance(paths, str | os.PathLike) else paths)
    chains, ids = [], ChainIds()
    used = predicted = 0
    with closing(_label_files(files, min_plddt, threads)) as results:
        for entry, result in zip(entry_names(files), results, strict=True):
            for problem in result.problems:
                warnings.warn(problem, InputWarning, stacklevel=2)
            chains += [replace(chain, id=ids.next(entry, chain.id)) for chain in result.chains]
            used += bool(result.chains)
            predicted += result.has_plddt
    if not chains:
        raise InputError("no file gave a labelled chain")
    logger.info(f"Labelled {len(chains):,} chains from {used:,} of {len(files):,} files.")
    if predicted:
        logger.info(f"Masked residues below pLDDT {min_plddt:g} in the {predicted:,} files of predicted structures.")
    chains = [chain for chain in chains if len(chain.sequence) >= min_length]
    if not chains:
        raise InputError(f"no chain has {min_length:,} residues or more")
    return _best_of_each_sequence(chains) if unique else chains


def _label_files(files: list[Path], min_plddt: float, threads: int | None) -> Generator[LabelledFile]:
    # Threads are enough, because most of the time passes in mkdssp.
    with (
        program_threads(threads or usable_cores()) as pool,
        progress("Labelling", len(files), "files") as advance,
    ):
        for result in pool.map(partial(label_file, min_plddt=min_plddt), files):
            advance(1)
            yield result


def _best_of_each_sequence(chains: list[AssignedChain]) -> list[AssignedChain]:
    best: dict[str, AssignedChain] = {}
    for chain in chains:
        rival = best.get(chain.sequence, chain)
        best[chain.sequence] = max(rival, chain, key=lambda candidate: candidate.mask.count("1"))
    return list(best.values())
