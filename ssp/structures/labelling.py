"""From one structure or DSSP file to its labelled chains."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ssp.core.areas import MAX_AREA
from ssp.core.errors import InputError
from ssp.core.known_targets import PHI, PSI, RSA
from ssp.core.records import Chain, Labels
from ssp.core.targets import SS8, Target
from ssp.read.structures.coordinates import plain_text, read_coordinates
from ssp.read.structures.detection import MAX_FILE_CHARACTERS
from ssp.read.structures.placement import PlacedChain, place_chains
from ssp.read.structures.residues import Residue, ResolvedChain
from ssp.storage.files import open_text
from ssp.structures.accessibility import assign_areas
from ssp.structures.confidence import CannotTell, assign_plddt
from ssp.structures.dssp_format import dssp_version, is_dssp, read_dssp
from ssp.structures.mkdssp import assign_states
from ssp.write.printable import printable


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


def label_file(path: Path, min_plddt: float) -> LabelledFile:
    """Bad input becomes a problem in the result, and is never raised."""
    try:
        with open_text(path) as stream:
            text = stream.read(MAX_FILE_CHARACTERS + 1)
    except InputError as error:
        return LabelledFile(problems=[f"skipped {error}"])
    try:
        result = _label_text(plain_text(text), min_plddt)
    except InputError as error:
        return LabelledFile(problems=[printable(f"skipped {path}: {error}")])
    result.problems = [printable(f"{path}: {problem}") for problem in result.problems]
    return result


def observed_labels(chain: PlacedChain, min_plddt: float = 0) -> tuple[Labels, ...]:
    """States, accessibility, phi and psi, as far as they have been assigned to the chain's residues."""
    residues = [residue if residue and _counts(residue, min_plddt) else None for residue in chain.residues]
    states = "".join((residue and residue.state) or "C" for residue in chain.residues)
    return (
        Labels(SS8, states, _mask(residues)),
        _numbers(RSA, list(map(_relative_area, residues, chain.sequence, strict=True))),
        _numbers(PHI, [residue.phi if residue else None for residue in residues]),
        _numbers(PSI, [residue.psi if residue else None for residue in residues]),
    )


def _label_text(text: str, min_plddt: float) -> LabelledFile:
    result = LabelledFile()
    if is_dssp(text):
        resolved, assigned_by = _isolated_dssp_chains(text), dssp_version(text)
    else:
        coordinates = read_coordinates(text)
        resolved, assigned_by = coordinates.chains, assign_states(coordinates.chains)
        for each in resolved:
            assign_areas(each.residues)
        try:
            result.has_plddt = bool(min_plddt) and assign_plddt(coordinates, text)
        except CannotTell:
            result.problems.append("cannot tell whether it holds B-factors or pLDDT, so no residue was masked for that")
    placed, problems = place_chains(resolved)
    result.problems += problems
    for chain in placed:
        labelled = AssignedChain(chain.name, chain.sequence, observed_labels(chain, min_plddt), assigned_by=assigned_by)
        if "1" in labelled.mask:
            result.chains.append(labelled)
        elif any(residue and residue.state for residue in chain.residues):
            result.problems.append(f"chain {chain.name!r}: every residue is below pLDDT {min_plddt:g}; skipped")
        else:
            result.problems.append(f"chain {chain.name!r}: no residue has all of the backbone N, CA, C and O; skipped")
    return result


def _isolated_dssp_chains(text: str) -> list[ResolvedChain]:
    """DSSP measures areas with all of a file's chains in place, so only those of a lone chain are kept."""
    chains = read_dssp(text)
    if not chains:
        raise InputError("it has no protein chain")
    if len(chains) > 1:
        for residue in (residue for chain in chains for residue in chain.residues):
            residue.area = None
    return chains


def _counts(residue: Residue, min_plddt: float) -> bool:
    return residue.state is not None and (residue.plddt is None or residue.plddt >= min_plddt)


def _relative_area(residue: Residue | None, letter: str) -> float | None:
    if residue is None or residue.area is None or letter not in MAX_AREA:
        return None
    return round(min(residue.area / MAX_AREA[letter], 1), 3)


def _numbers(target: Target, values: list[float | None]) -> Labels:
    return Labels(target, np.array([value or 0 for value in values], np.float32), _mask(values))


def _mask(known: list) -> str:
    return "".join("0" if each is None else "1" for each in known)
