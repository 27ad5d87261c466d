"""Which formats go to which paths, and whether they can."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.core.targets import Target
from ssp.storage.devices import is_stream
from ssp.storage.files import PathLike, compression_of, plain_suffix
from ssp.write.formats.registry import FORMATS, Format, format_named, format_of
from ssp.write.styles import Layout


class Output(NamedTuple):
    """A path and its formats. More than one makes the path a folder."""

    path: str
    formats: tuple[Format, ...]

    @property
    def is_folder(self) -> bool:
        named = self.path != "-" and (self.path.endswith(("/", os.sep)) or os.path.isdir(self.path))  # noqa: PTH112
        return len(self.formats) > 1 or (self.formats[0].one_protein and named)


def plan_outputs(paths: Sequence[PathLike], format_names: Sequence[str], colour_by: str = "") -> list[Output]:
    """Pair formats with paths in order. Without formats, suffixes choose; several may share one folder."""
    names = [os.fspath(path) for path in paths] or ["-"]
    formats = [format_named(name) for name in format_names] or [_default_format(name) for name in names]
    if colour_by and all(format.given(colour_by=colour_by) == format for format in formats):
        raise InputError("only the formats pymol and chimerax are coloured by a track")
    formats = [format.given(colour_by=colour_by) for format in formats]
    if len(names) == 1:
        outputs = [Output(names[0], tuple(dict.fromkeys(formats)))]
    elif len(names) == len(formats):
        outputs = [Output(name, (format,)) for name, format in zip(names, formats, strict=True)]
    else:
        raise InputError("give one output for each format, or one folder for them all")
    for path, (format, *others) in outputs:
        if others and is_stream(path):
            raise InputError("several formats cannot share standard output or a pipe; name a folder or a file for each")
        if format.binary and (path == "-" or compression_of(path)):
            raise InputError(f"{format.name} needs a file of its own, such as out{format.suffixes[0]}")
        if path.endswith(("/", os.sep)) and not (others or format.one_protein):
            raise InputError(f"{format.name} is one file, so name it: {path}predictions{format.suffixes[0]}")
    return list(map(_with_commas_in_csv, outputs))


def _default_format(path: str) -> Format:
    return FORMATS["view"] if path == "-" and sys.stdout.isatty() else format_of(path)


def _with_commas_in_csv(output: Output) -> Output:
    if output.is_folder or plain_suffix(output.path) != ".csv":
        return output
    return Output(output.path, (output.formats[0].given(delimiter=","),))


def check_targets(outputs: Iterable[Output], targets: Sequence[Target]) -> None:
    """Refuse formats that cannot hold what a model predicts."""
    layout = Layout(targets)
    formats = [format for output in outputs for format in output.formats]
    for format in formats:
        if track := dict(format.options).get("colour_by"):
            from ssp.write.strips import check_strip

            check_strip(track, layout)
    if unfit := [format for format in formats if not layout.offers(format.needs)]:
        needed = "labels that are letters" if unfit[0].needs == "letters" else "secondary structure"
        predicted = ", ".join(target.name for target in targets)
        fit = ", ".join(name for name, format in FORMATS.items() if layout.offers(format.needs))
        raise InputError(f"{unfit[0].name} holds only {needed}, and this model predicts {predicted}; choose from {fit}")


def targets_written(outputs: Iterable[Output], targets: Sequence[Target]) -> list[str]:
    """The names of the targets that some output holds. The others need not be predicted."""
    layout = Layout(targets)
    first = layout.leading or layout.styles[:1]
    held = {"all": layout.styles, "first": first, "brief": first + layout.brief}
    names = {style.name for output in outputs for format in output.formats for style in held[format.holds]}
    return [target.name for target in targets if target.name in names]
