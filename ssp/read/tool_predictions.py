"""Reading the predictions that any tool has saved, in a file or a folder. The format follows from the content."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ssp.core.cell_text import UNKNOWN
from ssp.core.errors import InputError
from ssp.core.known_targets import known_target
from ssp.core.prediction import Prediction
from ssp.core.targets import SS3, SS8, States, Structure, Target
from ssp.read import tool_columns, tool_strings
from ssp.read.table import column_name, table_lines
from ssp.read.tool_records import UNNAMED, Record, StatedPrediction, StatedTrack, is_numbers
from ssp.storage.files import PathLike, display_name, plain_suffix

_LINES_TO_TELL = 50
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


class _Format(NamedTuple):
    """``mark`` is found in the first lines of a file, which also pass ``check``."""

    mark: str | re.Pattern[str]
    read: Callable[[Iterable[str], str], Iterator[Record]]
    check: Callable[[list[str]], bool] = bool


# Those that hold more come first: a folder is read in the first format that it has.
_FORMATS = (
    _Format(r"(?m)^# PSIPRED VFORMAT|" + tool_columns.PORTER_HEADER.pattern, tool_columns.read_vertical),
    _Format(tool_columns.CSV_HEADER, tool_columns.read_residue_csv),
    _Format(r'\A\s*\{.*"sequence"', tool_strings.read_jsonl),
    _Format(r"\A\s*# STOCKHOLM", tool_strings.read_stockholm),
    _Format(r"(?m)^# PSIPRED HFORMAT|^Conf:.*\nPred:", tool_strings.read_horiz),
    _Format(r"(?m)^>ss_(pred|conf|dssp)", tool_strings.read_a3m),
    _Format(r"\A\s*>", tool_strings.read_three_lines, tool_strings.has_residue_lines),
    _Format(r"(?m)^JALVIEW_ANNOTATION", tool_strings.read_jalview),
    _Format(r"\A\s*##gff-version", tool_strings.read_gff3),
    # PSIPRED's first pass, and any ss2 that has lost its header.
    _Format(r"\A\s*1 +[A-Za-z] +[CHEche] +[0-9.]+ ", tool_columns.read_vertical),
    # Our own table. Any other in a folder could be the labels themselves.
    _Format(r"\Aid\tsequence\t.*\bconfidence\b", tool_strings.read_rows),
    _Format(r"\A\s*>", tool_strings.read_state_fasta),
)


class PredictionFile:
    """The predictions in a file, or in and below a folder. A pipe is read only once."""

    def __init__(self, path: PathLike) -> None:
        self.name = display_name(path)
        files = _files_of(Path(path)) if path != "-" and Path(path).is_dir() else [path]
        self._records: list[Record] = []
        self._stored: list[Prediction] = []
        for file in files:
            if _is_hdf5(file):
                from ssp.read.predictions import read_predictions

                self._stored += read_predictions(file)
            else:
                self._records += _read_records(file)
        if not self._records and not self._stored:
            raise InputError(f"{self.name}: holds no predictions in a format that ssp reads")
        self._records = _merged(self._records)

    def targets(self) -> list[Target]:
        """Those that it names, and that can be told by their names."""
        names = dict.fromkeys(name for record in self._records for name in record.cells)
        named = [SS8 if name == UNNAMED else known_target(name) for name in names]
        stored = [track.target for prediction in self._stored for track in prediction.predicted]
        return [target for target in dict.fromkeys(named + stored) if target is not None]

    def predictions(self, targets: Sequence[Target]) -> list[StatedPrediction]:
        """With a track for each of these targets that the file has. Strings without a name are of the first."""
        wanted = {column_name(target.name): target for target in targets}
        if wanted.keys() & {SS3.name, SS8.name}:
            wanted = {SS3.name: SS3, SS8.name: SS8} | wanted
        if UNNAMED in (self._records[0].cells if self._records else ()):
            first = next(iter(wanted.values()))
            strings = (str(record.cells[UNNAMED]) for record in self._records)
            wanted = {UNNAMED: wanted[tool_strings.structure_name(strings)] if first == SS3 else first}
        wanted = {name: self._with_its_letters(name, target) for name, target in wanted.items()}
        return [record.read(wanted) for record in self._records] + list(map(_stated, self._stored))

    def _with_its_letters(self, name: str, target: Target) -> Target:
        """A tool may predict one of the user's own letters that no chain has."""
        if not isinstance(target, States) or isinstance(target, Structure) or target == known_target(target.name):
            return target
        letters = set(target.letters)
        for record in self._records:
            cell = record.cells.get(name, "")
            if not (isinstance(cell, str) and "," in cell and is_numbers(cell, len(record.sequence))):
                letters.update(item for item in cell if len(item) == 1 and "!" <= item <= "~" and item != UNKNOWN)
            letters.update(record.scores.get(name, ()))
        return target if len(letters) == len(target) else States(target.name, "".join(sorted(letters)))


def _stated(prediction: Prediction) -> StatedPrediction:
    tracks = {
        name: StatedTrack(track.target, track.values, "1" * len(track), track.probabilities, track.ambiguity)
        for name, track in prediction.tracks.items()
    }
    return StatedPrediction(prediction.id, prediction.sequence, tracks, prediction.origin)


def _is_hdf5(path: PathLike) -> bool:
    if path == "-" or not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(_HDF5_SIGNATURE)) == _HDF5_SIGNATURE


def _format_of(top: list[str], path: PathLike) -> _Format | None:
    text = "".join(top)
    known = (each for each in _FORMATS if re.search(each.mark, text) and each.check(top))
    return _FORMATS[0] if plain_suffix(path) == ".ss2" else next(known, None)


def _read_records(path: PathLike) -> list[Record]:
    with table_lines(path) as raw:
        lines = (line.lstrip("\ufeff") for line in raw)  # as in files that were joined with cat
        top = list(islice(lines, _LINES_TO_TELL))
        read = found.read if (found := _format_of(top, path)) else tool_strings.read_rows
        return list(read(chain(top, lines), display_name(path)))


def _files_of(folder: Path) -> list[Path]:
    """Those of the best format. Tools write a protein in several, and leave inputs and logs beside them."""
    by_rank: dict[float, list[Path]] = {}
    for file in sorted(folder.rglob("[!.]*")):
        if file.is_file() and (rank := _rank(file)) is not None:
            by_rank.setdefault(rank, []).append(file)
    return by_rank[min(by_rank)] if by_rank else []


def _rank(file: Path) -> float | None:
    try:
        if _is_hdf5(file):
            from ssp.storage.container import container_kind

            return 0.5 if container_kind(file) == "predictions" else None
        with table_lines(file) as lines:
            format = _format_of(list(islice(lines, _LINES_TO_TELL)), file)
    except InputError:  # a picture, say; if it was a chain's only prediction, that is reported
        return None
    return _FORMATS.index(format) if format else None


def _merged(records: list[Record]) -> list[Record]:
    """Porter writes a protein's three states and its eight to two files."""
    merged: dict[tuple[str, str] | int, Record] = {}
    for number, record in enumerate(records):
        key = (record.id, record.sequence) if record.sequence else number
        if (other := merged.get(key)) and not other.cells.keys() & record.cells.keys():
            record = record._replace(cells={**other.cells, **record.cells}, scores={**other.scores, **record.scores})
        merged[key] = record
    return list(merged.values())
