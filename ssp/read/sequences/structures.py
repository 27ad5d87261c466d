"""The chains of a PDB or mmCIF file, each with its whole sequence, resolved or not."""

from collections.abc import Iterator
from pathlib import Path

from ssp.core.places import UNOBSERVED, StructureChain
from ssp.core.records import Protein
from ssp.read.preview import Previewed
from ssp.read.sequences.checker import Checker
from ssp.read.structures.detection import MAX_FILE_CHARACTERS
from ssp.read.structures.ids import entry_names
from ssp.read.structures.placement import PlacedChain
from ssp.read.structures.proteins import read_structure


def read(stream: Previewed, checker: Checker) -> Iterator[Protein]:
    chains = read_structure(stream.read(MAX_FILE_CHARACTERS + 1), checker.name)
    if checker.observe:
        checker.observe(list(chains.values()), checker.name)
    (entry,) = entry_names([Path(checker.name)])
    for chain_id, chain in chains.items():
        if protein := checker.accept(0, chain_id, "", chain.sequence, 0):
            protein.chain = _described(entry, chain)
            yield protein


def _described(entry: str, chain: PlacedChain) -> StructureChain:
    numbers = tuple(f"{each.number}{each.insertion_code.strip()}" if each else "" for each in chain.residues)
    states = "".join((each and each.state) or UNOBSERVED for each in chain.residues)
    return StructureChain(entry, chain.name, numbers, states if states.strip(UNOBSERVED) else "")
