"""Which ensembles a run trains, and what becomes of those of the model that it starts from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ssp.core.errors import InputError
from ssp.core.records import Chain
from ssp.core.targets import States, Structure, Target
from ssp.model.ensemble import Ensemble


class Plan(NamedTuple):
    """An ensemble to train: its targets, and the ensemble that it continues, if any."""

    targets: tuple[Target, ...]
    start: Ensemble | None = None


def names_of(targets: Iterable[Target]) -> str:
    return "+".join(target.name for target in targets)


def targets_of(chains: Iterable[Chain]) -> list[Target]:
    """The targets that have a scored residue, on whose classes the chains must agree."""
    first_with: dict[str, tuple[Target, str]] = {}
    for chain in chains:
        for labels in chain.observed:
            if "1" in labels.mask:
                target, other = first_with.setdefault(subject_of(labels.target), (labels.target, chain.id))
                if labels.target != target:
                    raise InputError(f"chain {chain.id}: its {labels.target.name} has other classes than in {other}")
    if not first_with:
        raise InputError("the training data has no scored residue")
    return [target for target, _ in first_with.values()]


def plan_ensembles(
    targets: Sequence[Target], shared: Iterable[Sequence[str]], start: Sequence[Ensemble]
) -> list[Plan | Ensemble]:
    """The model's ensembles in order: a plan for each one to train, and those of ``start`` that stay as they are.

    Training moves an ensemble's shared layers, which would spoil any of its targets that the data lacks. So such an
    ensemble is split in two, and only one part is trained.
    """
    given = {subject_of(target): target for target in targets}
    known = {subject_of(target): index for index, ensemble in enumerate(start) for target in ensemble.targets}
    planned: list[Plan | Ensemble] = []
    for ensemble in start:
        if learned := [target for target in ensemble.targets if subject_of(target) in given]:
            continued = tuple(_continued(target, given[subject_of(target)]) for target in learned)
            planned.append(Plan(continued, _restricted(ensemble, learned)))
        if others := [target for target in ensemble.targets if target not in learned]:
            planned.append(_restricted(ensemble, others))
    for group in _groups(targets, shared):
        homes = {known.get(subject_of(target)) for target in group}
        if len(homes) > 1:
            raise InputError(f"{names_of(group)} cannot share an ensemble: in the model to start from, they do not")
        if homes == {None}:
            if single := [target for target in group if len(target) < 2]:
                raise InputError(f"every residue has the same {single[0].name} label; training needs at least two")
            planned.append(Plan(tuple(sorted(group, key=_after_structure))))
    return sorted(planned, key=lambda each: _after_structure(each.targets[0]))


def _groups(targets: Sequence[Target], shared: Iterable[Sequence[str]]) -> list[list[Target]]:
    """The stated groups, and one for each other target."""
    left = {target.name: target for target in targets}
    groups = []
    for names in shared:
        if isinstance(names, str):
            raise TypeError('ensembles takes lists of names, such as [["ss8"], ["phi", "psi"]]')
        groups.append([_take(left, name, targets) for name in names])
    return [*filter(None, groups), *([target] for target in left.values())]


def _take(left: dict[str, Target], name: str, targets: Sequence[Target]) -> Target:
    if name in left:
        return left.pop(name)
    if name in (names := [target.name for target in targets]):
        raise InputError(f"{name} is named twice; a target has one ensemble")
    raise InputError(f"no residue has a label for {name!r}; there are labels for {', '.join(names)}")


def subject_of(target: Target) -> str:
    """Eight states and three describe the same thing, and a model has only one of them."""
    return target.coarser.target.name if target.coarser else target.name


def _after_structure(target: Target) -> bool:
    return not isinstance(target, Structure)


def _continued(old: Target, given: Target) -> Target:
    """What an output that learned ``old`` becomes. Letters keep their meaning; bins move to the data's scale."""
    if given.coarser and given.coarser.target == old:
        return old
    if isinstance(old, States) and isinstance(given, States):
        if old.name == given.name and set(given.letters) <= set(old.letters):
            return old
    elif (old.kind, len(old)) == (given.kind, len(given)):
        return given
    raise InputError(f"the model to start from predicts {_classes(old)}, but the data has {_classes(given)}")


def _classes(target: Target) -> str:
    classes = target.letters if isinstance(target, States) else f"{len(target)} bins of {target.kind}"
    return f"{classes} ({target.name})"


def _restricted(ensemble: Ensemble, targets: Sequence[Target]) -> Ensemble:
    """The same members, with only these targets' outputs."""
    rows = np.repeat([target in targets for target in ensemble.targets], list(map(len, ensemble.targets)))
    outputs = {name: np.compress(rows, ensemble.weights[name], axis=1) for name in ("output", "output_bias")}
    return replace(ensemble, weights=ensemble.weights | outputs, targets=tuple(targets))
