"""The figure of one protein, as an SVG, PNG or PDF file."""

import io
import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TextIO

from ssp.core.errors import InputError, import_extra
from ssp.core.prediction import Prediction
from ssp.write.drawing.figure import figure
from ssp.write.drawing.style import MONO, SANS, WIDTH
from ssp.write.drawing.typeset import Block, image
from ssp.write.formats.writer import Writer
from ssp.write.printable import printable

# Titin has 34,350.
MAX_LENGTH = 40_000
PNG_ZOOM = 2.5  # over 300 dots per inch across a printed page
MAX_PIXELS = 50_000_000

_FONTS = {(SANS, "normal"): "DejaVuSans", (SANS, "bold"): "DejaVuSans-Bold", (MONO, "normal"): "DejaVuSansMono"}
# In points: a journal's two columns, 180 mm, and a height that fits both A4 and Letter.
_PAGE_WIDTH, _PAGE_HEIGHT = 510, 740


class SvgWriter(Writer[TextIO]):
    def write(self, prediction: Prediction) -> None:
        self.out.write(image(figure(prediction), prediction.id))


class PngWriter(Writer[Path]):
    def write(self, prediction: Prediction) -> None:
        _check_length(prediction, "png")
        resvg = import_extra("resvg_py", "plot")
        blocks = figure(prediction)
        png = resvg.svg_to_bytes(
            image(blocks, prediction.id),
            zoom=min(PNG_ZOOM, math.sqrt(MAX_PIXELS / (WIDTH * sum(block.height for block in blocks)))),
            skip_system_fonts=True,
            font_files=[_font_file(name) for name in _FONTS.values()],
        )
        self.out.write_bytes(png)


class PdfWriter(Writer[Path]):
    """Shapes and text stay what they are. Each page is as tall as the rows on it, to be placed in a manuscript."""

    def write(self, prediction: Prediction) -> None:
        _check_length(prediction, "pdf")
        svglib = import_extra("svglib.svglib", "plot")
        fonts = _pdf_fonts()
        font = _FONTS[SANS, "normal"]  # in place of Helvetica, which would not be embedded
        canvas = import_extra("reportlab.pdfgen.canvas", "plot").Canvas(
            str(self.out), invariant=True, initialFontName=font
        )
        canvas.setTitle(printable(prediction.id))
        for page in _pages(figure(prediction)):
            drawing = svglib.svg2rlg(io.BytesIO(image(page, prediction.id).encode()), font_map=fonts)
            drawing.initialFontName = font
            scale = _PAGE_WIDTH / drawing.width
            canvas.setPageSize((_PAGE_WIDTH, drawing.height * scale))
            canvas.scale(scale, scale)
            drawing.drawOn(canvas, 0, 0)
            canvas.showPage()
        canvas.save()


def _check_length(prediction: Prediction, format: str) -> None:
    if len(prediction) > MAX_LENGTH:
        raise InputError(f"{prediction.id}: {format} takes up to {MAX_LENGTH:,} residues; use svg or html")


def _font_file(name: str) -> str:
    """Matplotlib's own fonts give the same picture everywhere, even on a server that has none."""
    return str(Path(import_extra("matplotlib", "plot").get_data_path(), "fonts", "ttf", f"{name}.ttf"))


@cache
def _pdf_fonts() -> object:
    """Each stands in for the first name of its family, which svglib would otherwise look for on the machine."""
    fonts = import_extra("svglib.fonts", "plot").FontMap()
    for (families, weight), name in _FONTS.items():
        fonts.register_font(families.split(",")[0], _font_file(name), weight, rlgFontName=name)
    return fonts


def _pages(blocks: list[Block]) -> Iterator[list[Block]]:
    page: list[Block] = []
    for block in blocks:
        if page and sum(each.height for each in (*page, block)) > _PAGE_HEIGHT * WIDTH / _PAGE_WIDTH:
            yield page
            page = []
        page.append(block)
    yield page
