"""From one structure or DSSP file to its labelled chains."""

from dataclasses import dataclass, field
from pathlib import Path

from ssp.core.errors import InputError
from ssp.core.records import Chain, Labels
from ssp.core.targets import SS8
from ssp.read.residues import check_sequence
from ssp.read.structures.coordinates import read_chains
from ssp.read.structures.detection import MAX_FILE_CHARACTERS
from ssp.read.structures.placement import on_deposited_sequence, on_resolved_sequence
from ssp.read.structures.residues import Residue, ResolvedChain
from ssp.storage.files import open_text
from ssp.structures.dssp_format import dssp_version, is_dssp, read_dssp
from ssp.structures.mkdssp import assign_states, mkdssp_version
from ssp.write.formats.writer import printable


@dataclass(frozen=True)
class AssignedChain(Chain):
    """A chain that also says which DSSP labelled it."""

    assigned_by: str = ""


@dataclass
class LabelledFile:
    """``chains`` have the file's own chain names as ids. Each problem is a line that names the file."""

    chains: list[AssignedChain] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    has_plddt: bool = False


def label_file(path: Path, min_plddt: float | None) -> LabelledFile:
    """Bad input becomes a problem in the result, and is never raised."""
    try:
        with open_text(path) as stream:
            text = stream.read(MAX_FILE_CHARACTERS + 1)
    except InputError as error:
        return LabelledFile(problems=[f"skipped {error}"])
    try:
        resolved, assigned_by = _assigned_chains(text)
    except InputError as error:
        return LabelledFile(problems=[printable(f"skipped {path}: {error}")])
    result = LabelledFile(has_plddt=resolved[0].residues[0].plddt is not None)
    for chain in resolved:
        where = f"{path}, chain {chain.name!r}"
        deposited = on_deposited_sequence(chain)
        sequence, residues = deposited or on_resolved_sequence(chain)
        mask = "".join("1" if _counts(residue, min_plddt) else "0" for residue in residues)
        try:
            _check_usable(chain, sequence, mask)
        except InputError as error:
            result.problems.append(f"skipped {where}: {error}")
            continue
        if chain.deposited_sequence and not deposited:
            result.problems.append(f"{where}: its atoms do not fit its stated sequence, so that was ignored")
        labels = "".join((residue and residue.state) or "C" for residue in residues)
        result.chains.append(AssignedChain(chain.name, sequence, (Labels(SS8, labels, mask),), assigned_by=assigned_by))
    return result


def _assigned_chains(text: str) -> tuple[list[ResolvedChain], str]:
    if len(text) > MAX_FILE_CHARACTERS:
        raise InputError(f"larger than the limit of {MAX_FILE_CHARACTERS:,} characters")
    if not text.isascii():  # columns count bytes
        text = text.replace("\xa0", " ").encode("ascii", "replace").decode()
    already_assigned = is_dssp(text)
    chains = read_dssp(text) if already_assigned else read_chains(text)
    if not chains:
        raise InputError("it has no protein chain")
    if already_assigned:
        return chains, dssp_version(text)
    assign_states(chains)
    return chains, mkdssp_version()


def _counts(residue: Residue | None, min_plddt: float | None) -> bool:
    if residue is None or residue.state is None:
        return False
    # Coordinate files give two decimals, which are read in single precision.
    return min_plddt is None or residue.plddt is None or round(residue.plddt, 3) >= min_plddt


def _check_usable(chain: ResolvedChain, sequence: str, mask: str) -> None:
    if not any(residue.state for residue in chain.residues):
        raise InputError("no residue has all of the backbone atoms N, CA, C and O")
    if "1" not in mask:
        raise InputError("every residue is below the pLDDT threshold")
    if not sequence.strip("X"):
        raise InputError("its sequence is unknown")
    check_sequence(sequence)
