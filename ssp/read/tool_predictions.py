"""Reading other tools' predictions: a table, a PSIPRED ``.ss2`` file, or a folder of ``.ss2`` files."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ssp.core.errors import InputError
from ssp.core.targets import SS3, SS8, States, reduce_to_ss3
from ssp.read.dataset import read_labels, read_sequence
from ssp.read.residues import only_letters
from ssp.read.table import MAX_LINE_CHARACTERS, Row, column_name, read_table
from ssp.storage.files import PathLike, bounded_lines, display_name, open_text

_SS2_SUFFIXES = (".ss2", ".ss2.gz")
_SS2_HEADER = "# PSIPRED VFORMAT"
# A score printed as 0.000 can be this large; taken as 0, one miss would make KL infinite.
_SS2_RESOLUTION = 0.0005
_LARGEST_SS2_SCORE = 100


@dataclass(frozen=True, eq=False)
class ForeignPrediction:
    """As much of a :class:`ssp.Prediction` as a file holds. ``sequence`` may be empty."""

    id: str
    sequence: str
    alphabet: States
    states: str
    ss3: str
    model: str
    probabilities: NDArray[np.float32] | None = None
    state_probabilities: None = None
    ambiguity: None = None


def read_foreign(path: PathLike, *, own_labels: States | None = None) -> list[ForeignPrediction]:
    """Predictions that share one alphabet. ``own_labels`` names a table's column of the user's own labels."""
    if Path(path).is_dir():
        files = sorted(file for file in Path(path).rglob("[!.]*") if file.name.lower().endswith(_SS2_SUFFIXES))
        predictions = [prediction for file in files for prediction in read_ss2(file)]
    elif _is_ss2(path):
        predictions = list(read_ss2(path))
    else:
        predictions = _read_prediction_table(path, own_labels)
    if not predictions:
        raise InputError(f"{display_name(path)}: holds no predictions, in a table or in .ss2 format")
    return predictions


def read_ss2(path: PathLike) -> Iterator[ForeignPrediction]:
    """Proteins are named after the file. A new one begins at each position 1, as in S4PRED's output."""
    name = display_name(path)
    rows: list[tuple[str, str, float, float, float]] = []
    with open_text(path) as stream:
        for number, line in enumerate(bounded_lines(stream, name, MAX_LINE_CHARACTERS), start=1):
            fields = line.lstrip("\ufeff").split()
            if not fields or fields[0].startswith("#"):
                continue
            try:
                position, row = _parse_ss2_fields(fields)
            except ValueError:
                raise InputError(
                    f"{name}, line {number}: a .ss2 line is a position, a residue, one of C, H and E, "
                    "and the scores of coil, helix and strand"
                ) from None
            if position == 1 and rows:
                yield _ss2_prediction(rows, name)
                rows = []
            if position != len(rows) + 1:
                raise InputError(f"{name}, line {number}: position {position} should be {len(rows) + 1}")
            rows.append(row)
    if rows:
        yield _ss2_prediction(rows, name)


def _is_ss2(path: PathLike) -> bool:
    if str(path).lower().endswith(_SS2_SUFFIXES):
        return True
    if not Path(path).is_file():
        return False  # a pipe can be read only once
    with open_text(path) as stream:
        return stream.read(len(_SS2_HEADER)) == _SS2_HEADER


def _parse_ss2_fields(fields: list[str]) -> tuple[int, tuple[str, str, float, float, float]]:
    position, residue, state, *scores = fields
    coil, helix, strand = map(float, scores)
    if len(residue) > 1 or not only_letters(residue) or state.upper() not in ("C", "H", "E"):
        raise ValueError
    if not all(0 <= score <= _LARGEST_SS2_SCORE for score in (coil, helix, strand)):
        raise ValueError
    return int(position), (residue.upper(), state.upper(), helix, strand, coil)


def _ss2_prediction(rows: list[tuple[str, str, float, float, float]], name: str) -> ForeignPrediction:
    """PSIPRED's scores need not sum to 1, and its letter need not be the best score."""
    residues, letters, *columns = zip(*rows, strict=True)
    scores = np.maximum(np.column_stack(columns), _SS2_RESOLUTION)
    probabilities = (scores / scores.sum(axis=1, keepdims=True)).astype(np.float32)
    states = "".join(letters)
    identifier = Path(name.removesuffix(".gz")).stem
    return ForeignPrediction(identifier, "".join(residues), SS3, states, states, name, probabilities)


def _read_prediction_table(path: PathLike, own_labels: States | None) -> list[ForeignPrediction]:
    predictions = [_read_row(row, own_labels) for row in read_table(path)]
    if own_labels:
        letters = set(own_labels.letters).union(*(prediction.states for prediction in predictions))
        alphabet = States(own_labels.name, "".join(sorted(letters)))
        return [replace(prediction, alphabet=alphabet) for prediction in predictions]
    if all(prediction.alphabet == SS8 for prediction in predictions):
        return predictions
    return [replace(prediction, alphabet=SS3, states=prediction.ss3) for prediction in predictions]


def _read_row(row: Row, own_labels: States | None) -> ForeignPrediction:
    columns = [column_name(own_labels.name)] if own_labels else [SS8.name, SS3.name]
    if not (filled := [column for column in columns if row.cells.get(column, "").strip()]):
        raise row.error(f"it has no prediction in a column named {' or '.join(columns)}")
    sequence = read_sequence(row) if "sequence" in row.cells else ""
    all_scored = "1" * len(sequence or row.cells[filled[0]].strip())
    labels = {column: read_labels(row, column, all_scored) for column in filled}
    states = labels[filled[0]]
    if own_labels:
        return ForeignPrediction(row.id, sequence, own_labels, states, "", row.file)
    # A tool's three states need not be the reduction of its eight.
    ss3 = labels.get(SS3.name) or reduce_to_ss3(states)
    return ForeignPrediction(row.id, sequence, SS8 if SS8.name in labels else SS3, states, ss3, row.file)
