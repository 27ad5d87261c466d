"""The notation of ``--labels``: ``ss8,rsa=rsa_assembly+phi+psi`` is two ensembles, and one column renamed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ssp.core.errors import InputError
from ssp.core.known_targets import known_target
from ssp.core.records import Chain, Labels
from ssp.core.targets import States, Target
from ssp.read.dataset import read_dataset
from ssp.read.table import column_name
from ssp.storage.files import PathLike


def read_labelled(path: PathLike, labels: str | None) -> tuple[list[Chain], list[list[str]]]:
    """The chains of a table, and the names of each ensemble's targets."""
    if labels is None:
        return read_dataset(path), []
    groups = [[term.split("=") for term in group.split("+")] for group in labels.split(",")]
    terms = [term for group in groups for term in group]
    if any(len(term) > 2 or not all(map(str.strip, term)) for term in terms):
        raise InputError(f"cannot read --labels {labels!r}; write it as in ss8,phi+psi or rsa=rsa_assembly")
    chains = read_dataset(path, labels=[term[-1] for term in terms])
    columns = zip(*(chain.observed for chain in chains), strict=True)
    targets = [
        _renamed(column, term[0]) if len(term) == 2 else column[0].target
        for term, column in zip(terms, columns, strict=True)
    ]
    names = (target.name for target in targets)
    return [_with_targets(chain, targets) for chain in chains], [[next(names) for _ in group] for group in groups]


def _with_targets(chain: Chain, targets: Sequence[Target]) -> Chain:
    pairs = zip(chain.observed, targets, strict=True)
    return replace(chain, observed=tuple(replace(labels, target=target) for labels, target in pairs))


def _renamed(column: Sequence[Labels], name: str) -> Target:
    """A known name brings its own classes, which must be able to hold the column's labels."""
    target, known = column[0].target, known_target(name)
    if known is None:
        return replace(target, name=column_name(name))
    if isinstance(known, States) and isinstance(target, States):
        if set(target.letters) <= set(known.letters):
            return known
    elif known.kind == target.kind:
        known.check_column(np.concatenate([np.asarray(labels.values)[labels.scored] for labels in column]))
        return known
    raise InputError(f"the column {target.name} does not hold the kind of labels that {known.name} has")
