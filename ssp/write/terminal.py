"""Colour and width on a terminal."""

import os
import shutil
from collections.abc import Mapping
from functools import cache
from itertools import groupby
from typing import TextIO

from ssp.write.strips import rgb

BOLD, FAINT = "1", "2"

_WIDTH_OF_FILES = 80
# What each of xterm's six steps of red, green or blue stands for. Not every terminal has more colours.
_CUBE = (0, 95, 135, 175, 215, 255)
_GREY_SPREAD = 32


class Terminal:
    """A stream that is no terminal gets no colour, and 80 columns."""

    def __init__(self, stream: TextIO) -> None:
        self.width = shutil.get_terminal_size().columns if stream.isatty() else _WIDTH_OF_FILES
        self._coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def styled(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._coloured and code and text.strip() else text

    def painted(self, text: str, codes: Mapping[str, str]) -> str:
        """Each character with its own code, or else faint."""
        if not self._coloured:
            return text
        runs = groupby(text, lambda character: codes.get(character, FAINT))
        return "".join(self.styled("".join(run), code) for code, run in runs)


@cache
def code_of(colour: str) -> str:
    """The nearest to ``#rrggbb``. Greys are the text's own colour made faint, which shows on any background."""
    channels = rgb(colour)
    if max(channels) - min(channels) < _GREY_SPREAD:
        return FAINT
    red, green, blue = (min(range(6), key=lambda step: abs(_CUBE[step] - value)) for value in channels)
    return f"38;5;{16 + 36 * red + 6 * green + blue}"
