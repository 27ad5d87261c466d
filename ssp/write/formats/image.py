"""The figure of one protein, as an SVG or PNG file."""

import math
from pathlib import Path
from typing import TextIO

from ssp.core.errors import InputError, import_extra
from ssp.core.prediction import Prediction
from ssp.write.drawing.figure import figure
from ssp.write.drawing.rows import WIDTH
from ssp.write.formats.writer import Writer

# Titin has 34,350.
MAX_PNG_LENGTH = 40_000

_ZOOM = 2.5  # over 300 dots per inch across a printed page
_MAX_PIXELS = 50_000_000
_FONTS = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf")


class SvgWriter(Writer[TextIO]):
    def write(self, prediction: Prediction) -> None:
        self.out.write(figure(prediction).svg)


class PngWriter(Writer[Path]):
    def write(self, prediction: Prediction) -> None:
        if len(prediction) > MAX_PNG_LENGTH:
            raise InputError(f"{prediction.id}: png takes up to {MAX_PNG_LENGTH:,} residues; use svg or html")
        resvg = import_extra("resvg_py", "plot")
        # Matplotlib's own fonts give the same picture everywhere, even on a server that has none.
        fonts = Path(import_extra("matplotlib", "plot").get_data_path(), "fonts", "ttf")
        image = figure(prediction)
        png = resvg.svg_to_bytes(
            image.svg,
            zoom=min(_ZOOM, math.sqrt(_MAX_PIXELS / (WIDTH * image.height))),
            skip_system_fonts=True,
            font_files=[str(fonts / name) for name in _FONTS],
        )
        self.out.write_bytes(png)
