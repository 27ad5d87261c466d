"""A scan as a picture: positions across, mutants down, and a panel each for helix and strand."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ssp.core.errors import InputError, import_extra
from ssp.core.substitutions import Substitution
from ssp.storage.files import atomic_path, compression_of, plain_suffix

SUFFIXES = (".svg", ".png", ".pdf")
MAX_POSITIONS = 2000

# Like residues together, with the two that break helices last.
_MUTANTS = "AVILMFYWCSTNQHKRDEGP"
_STATES = ("helix", "strand")
_COLUMNS = 80
_CELL_INCHES = 0.14
# Around each panel, in cells: left, right, above and below.
_LEFT, _RIGHT, _ABOVE, _BELOW = 5, 2, 2, 5
_KEY_WIDTH, _KEY_HEIGHT = 26, 8
# So that changes which mean nothing stay pale.
_LEAST_SCALE = 0.2
# The same scan gives the same bytes.
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


class _Column(NamedTuple):
    """One position's rows, by mutant."""

    first: Substitution
    rows: dict[str, Substitution]


def check_path(path: str) -> None:
    """Raise now, and not after a long scan, if it could not be drawn."""
    if compression_of(path):
        raise InputError(f"cannot write {path}: a heat map is not compressed")
    import_extra("matplotlib", "plot")


def check_size(positions: int) -> None:
    if positions > MAX_POSITIONS:
        raise InputError(f"a heat map takes up to {MAX_POSITIONS:,} positions; choose fewer, or write only the table")


def draw(rows: Sequence[Substitution], paths: Sequence[str]) -> None:
    from matplotlib import rc_context

    with rc_context({"font.size": 7, "svg.hashsalt": "ssp", "text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # an id in a script that the font lacks
        figure = _figure(rows)
        for path in paths:
            suffix = plain_suffix(path)
            with atomic_path(path) as scratch:
                figure.savefig(scratch, format=suffix[1:], dpi=150, metadata=_NO_DATE.get(suffix))


def _figure(rows: Sequence[Substitution]) -> Any:
    from matplotlib.figure import Figure

    columns = _columns(rows)
    panels = [
        (columns[start : start + _COLUMNS], state) for start in range(0, len(columns), _COLUMNS) for state in _STATES
    ]
    step = _ABOVE + len(_MUTANTS) + _BELOW
    size = np.array([_LEFT + max(len(panels[0][0]), _KEY_WIDTH) + _RIGHT, len(panels) * step + _KEY_HEIGHT])
    figure = Figure(figsize=(size[0] * _CELL_INCHES, size[1] * _CELL_INCHES))

    def axes_at(top: int, width: int, height: int) -> Any:
        box = np.array([(_LEFT, size[1] - top - height), (width, height)]) / size
        return figure.add_axes(tuple(box.ravel().tolist()))

    scale = max(_LEAST_SCALE, *(abs(getattr(row, state)) for row in rows for state in _STATES))
    for number, (shown, state) in enumerate(panels):
        axes = axes_at(_KEY_HEIGHT + number * step + _ABOVE, len(shown), len(_MUTANTS))
        image = _draw_panel(axes, shown, state, scale)
    key = figure.colorbar(image, axes_at(2, _KEY_WIDTH, 1), orientation="horizontal")
    key.set_label("Change in probability at the mutated position (• wild type)")
    return figure


def _columns(rows: Sequence[Substitution]) -> list[_Column]:
    columns: list[_Column] = []
    for row in rows:
        if not columns or columns[-1].first[:3] != row[:3] or row.mutant in columns[-1].rows:
            columns.append(_Column(row, {}))
        columns[-1].rows[row.mutant] = row
    return columns


def _draw_panel(axes: Any, columns: list[_Column], state: str, scale: float) -> Any:
    changes = [[getattr(column.rows.get(mutant), state, 0.0) for column in columns] for mutant in _MUTANTS]
    image = axes.imshow(changes, cmap="RdBu", vmin=-scale, vmax=scale, interpolation="none", aspect="auto")
    firsts = [column.first for column in columns]
    wild = [(x, _MUTANTS.index(row.wild_type)) for x, row in enumerate(firsts) if row.wild_type in _MUTANTS]
    axes.plot(*zip(*wild, strict=True), ".", color="black", markersize=3)
    axes.set_xticks(range(len(firsts)), [f"{row.wild_type}{row.position}" for row in firsts], rotation=90)
    axes.set_yticks(range(len(_MUTANTS)), _MUTANTS)
    axes.tick_params(length=0)
    axes.set_ylabel(f"Change in {state}, by mutant", size=8)
    starts = [x for x, row in enumerate(firsts) if x == 0 or row.id != firsts[x - 1].id]
    for start, end in zip(starts, [*starts[1:], max(len(firsts), _KEY_WIDTH)], strict=True):
        axes.axvline(start - 0.5, color="black", linewidth=0.8)
        axes.text(start - 0.4, -1, _shortened(firsts[start].id, int(1.5 * (end - start))), weight="bold")
    return image


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
