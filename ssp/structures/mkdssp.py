"""Assigning states with mkdssp.

mkdssp never sees the user's file. Its releases differ in what they refuse, and in what they silently drop,
so it gets a minimal mmCIF file of the backbone. That holds all that DSSP's definition uses, has none of the
PDB format's size limits, and spares mkdssp the surface area of side chains.
"""

import re
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import ascii_uppercase

from ssp.compute.programs import MKDSSP, ProgramError
from ssp.core.errors import InputError, SetupError
from ssp.read.structures.placement import PlacedChain
from ssp.read.structures.residues import BACKBONE, Residue, ResolvedChain
from ssp.structures.dssp_format import read_dssp

# Classic output has five digits for its rows, which count the breaks as well.
MAX_RESIDUES = 90_000
# mkdssp can hang. Its time grows with the square of the residues, and this allows it ten times what it needs.
TIMEOUT_SECONDS = 120.0
_TIMEOUT_PER_PAIR = 1e-6
# Earlier releases take other options, and read another mmCIF.
_OLDEST_VERSION = 4

_SCHEME_ITEMS = (
    "asym_id entity_id seq_id mon_id ndb_seq_num pdb_seq_num auth_seq_num pdb_mon_id auth_mon_id "
    "pdb_strand_id pdb_ins_code hetero"
)
_ATOM_ITEMS = (
    "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_entity_id "
    "label_seq_id Cartn_x Cartn_y Cartn_z auth_seq_id auth_asym_id pdbx_PDB_model_num"
)


def mkdssp_version() -> str:
    """Such as ``mkdssp 4.2.2``. One that is too old, or does not start, is the machine's fault and no file's."""
    return _version_of(MKDSSP.locate())


@cache
def _version_of(path: Path) -> str:
    version = re.search(r"(\d+)(\.\d+)*", MKDSSP.run("--version", timeout=TIMEOUT_SECONDS))
    if version and int(version[1]) < _OLDEST_VERSION:
        raise SetupError(
            f"{path} is version {version[0]}; ssp needs mkdssp {_OLDEST_VERSION} or later: {MKDSSP.advice}"
        )
    return f"mkdssp {version[0]}" if version else "mkdssp"


def assign_states(chains: Iterable[ResolvedChain | PlacedChain]) -> str:
    """Set the state and angles of each residue that has a whole backbone, and return mkdssp's version.

    Chains go together, as sheets span them.
    """
    version = mkdssp_version()
    complete = [
        (chain_number, residue)
        for chain_number, chain in enumerate(chains)
        for residue in chain.residues
        if residue and residue.has_backbone
    ]
    if len(complete) > MAX_RESIDUES:
        raise InputError(f"it has {len(complete):,} residues; the limit is {MAX_RESIDUES:,}")
    if not complete:
        return version
    timeout = TIMEOUT_SECONDS + _TIMEOUT_PER_PAIR * len(complete) ** 2
    with tempfile.TemporaryDirectory(prefix="ssp-") as folder:
        Path(folder, "backbone.cif").write_text(_backbone_mmcif(complete), encoding="ascii")
        try:
            output = MKDSSP.run("--output-format=dssp backbone.cif", folder, timeout)
        except ProgramError as error:
            raise InputError(str(error)) from error
    for chain in read_dssp(output):
        for row in chain.residues:
            residue = complete[row.number - 1][1]
            residue.state, residue.phi, residue.psi = row.state, row.phi, row.psi
    return version


def _backbone_mmcif(residues: list[tuple[int, Residue]]) -> str:
    """Residues are numbered from 1 through all chains, so that the number alone leads back to each."""
    scheme: list[str] = []
    atoms: list[str] = []
    for number, (chain_number, residue) in enumerate(residues, 1):
        # Proline donates no hydrogen bond; DSSP treats all other types alike.
        name = "PRO" if residue.letters[0] == "P" else "GLY"
        # Classic output takes one-letter chains. It is enough that neighbours differ.
        chain = ascii_uppercase[chain_number % len(ascii_uppercase)]
        scheme.append(f"{chain} 1 {number} {name} {number} {number} {number} {name} {name} A . n\n")
        for atom in BACKBONE:
            x, y, z = residue.atoms[atom]
            atoms.append(
                f"ATOM {len(atoms) + 1} {atom[0]} {atom} . {name} {chain} 1 {number} "
                f"{x:.3f} {y:.3f} {z:.3f} {number} A 1\n"
            )
    return (
        "data_backbone\n"
        + _loop("pdbx_poly_seq_scheme", _SCHEME_ITEMS, scheme)
        + _loop("atom_site", _ATOM_ITEMS, atoms)
    )


def _loop(category: str, items: str, rows: list[str]) -> str:
    return "".join(["loop_\n", *(f"_{category}.{item}\n" for item in items.split()), *rows])
