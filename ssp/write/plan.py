"""Which formats go to which paths, and whether they can."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ssp.core.errors import InputError
from ssp.core.targets import Target
from ssp.storage.devices import is_stream
from ssp.storage.files import PathLike, compression_of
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


def plan_outputs(paths: Sequence[PathLike], format_names: Sequence[str]) -> list[Output]:
    """Pair formats with paths in order. Without formats, suffixes choose; several may share one folder."""
    names = [os.fspath(path) for path in paths] or ["-"]
    formats = [format_named(name) for name in format_names] or [format_of(name) for name in names]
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
    return outputs


def check_targets(outputs: Iterable[Output], targets: Sequence[Target]) -> None:
    """Refuse formats that cannot hold what a model predicts."""
    layout = Layout(targets)
    if unfit := [format for output in outputs for format in output.formats if not layout.offers(format.needs)]:
        needed = "labels that are letters" if unfit[0].needs == "letters" else "secondary structure"
        predicted = ", ".join(target.name for target in targets)
        fit = ", ".join(name for name, format in FORMATS.items() if layout.offers(format.needs))
        raise InputError(f"{unfit[0].name} holds only {needed}, and this model predicts {predicted}; choose from {fit}")
