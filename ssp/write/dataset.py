"""Labelled chains as a table that :func:`ssp.read_dataset` reads back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields

from ssp.core.cell_text import own_mask
from ssp.core.errors import InputError
from ssp.core.known_targets import column_heading
from ssp.core.records import Chain
from ssp.core.targets import SS3, SS8
from ssp.storage.files import PathLike
from ssp.write.cells import as_text
from ssp.write.table import write_table

# A heading and its cells, which are made only as they are written.
type Column = tuple[str, Iterable[str]]


def write_dataset(chains: Iterable[Chain], path: PathLike) -> None:
    """Write chains with all their labels. The file appears whole or not at all.

    Parameters
    ----------
    chains
        Where one lacks a target that others have, its cell is empty. The further fields of a subclass of
        :class:`Chain` become columns too.
    path
        Commas part the cells if the name ends in ``.csv``, and otherwise tabs. ``.gz`` compresses the file, and
        ``-`` is standard output.

    Examples
    --------
    >>> chain = ssp.Chain("demo", "MKE", (ssp.Labels(ssp.Angles("phi"), np.float32([0, -60, -65.5]), "011"),))
    >>> ssp.write_dataset([chain], "angles.tsv")
    >>> ssp.read_dataset("angles.tsv", labels="phi") == [chain]
    True
    """
    chains = list(chains)
    first, *others = _label_columns(chains)
    columns: list[Column] = [
        ("id", (as_text(chain.id) for chain in chains)),
        ("sequence", (chain.sequence for chain in chains)),
        *first,
        *_text_columns(chains),
        *(column for group in others for column in group),
    ]
    headings = [as_text(heading) for heading, _ in columns]
    if len(set(map(str.lower, headings))) < len(headings):
        raise InputError(f"two columns would have the same name, among {', '.join(headings)}")
    write_table(path, headings, zip(*(cells for _, cells in columns), strict=True))


def _label_columns(chains: Sequence[Chain]) -> list[list[Column]]:
    """For each target, its labels, and its mask unless the ``mask`` column serves. That is structure's, if any."""
    targets = {labels.target.name: labels.target for chain in chains for labels in chain.observed}
    targets = {SS3.name if target == SS8 else name: target for name, target in targets.items()} or {SS3.name: SS3}
    masks = {name: _masks(chains, name) for name, target in targets.items() if target.uses_mask}
    shared = SS3.name if SS3.name in masks else next(iter(masks), "")
    groups = []
    for name, target in targets.items():
        shown = (SS8, SS3) if target in (SS8, SS3) else (target,)
        group: list[Column] = [(column_heading(each), _cells(chains, each.name)) for each in shown]
        if name == shared:
            group.append(("mask", masks[name]))
        elif name in masks and masks[name] != masks[shared]:
            group.append((own_mask(name), masks[name]))
        groups.append(group)
    return groups


def _cells(chains: Sequence[Chain], name: str) -> Iterator[str]:
    for chain in chains:
        labels = chain.labels_of(name)
        cell = labels.target.write_cell(labels.values, labels.mask) if labels else ""
        # Letters can spell a formula. Numbers cannot, and stay as other programs can read them.
        yield as_text(cell) if labels and isinstance(labels.values, str) else cell


def _masks(chains: Sequence[Chain], name: str) -> list[str]:
    return [labels.mask if (labels := chain.labels_of(name)) else "0" * len(chain.sequence) for chain in chains]


def _text_columns(chains: Sequence[Chain]) -> list[Column]:
    ours = {field.name for field in fields(Chain)}
    names = [
        field.name for kind in dict.fromkeys(map(type, chains)) for field in fields(kind) if field.name not in ours
    ]
    if any(chain.cluster is not None for chain in chains):
        names.append("cluster")
    return [(name, [_text(getattr(chain, name, None)) for chain in chains]) for name in dict.fromkeys(names)]


def _text(value: object) -> str:
    return "" if value is None else as_text(str(value))
