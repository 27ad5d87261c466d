"""One self-contained page. Proteins are stored in deflated batches, each unpacked only when one of them is shown."""

import base64
import zlib
from html import escape
from importlib.resources import files
from string import Template
from typing import TextIO

import numpy as np
import orjson
from numpy.typing import NDArray

from ssp.core.prediction import Prediction
from ssp.write.drawing import style
from ssp.write.drawing.columns import Columns
from ssp.write.drawing.figure import credit, figure, heading, shortened, summary
from ssp.write.drawing.legend import SWATCH_WIDTH, legend_block
from ssp.write.drawing.overview import overview
from ssp.write.drawing.sheet import Sheet, optional_lanes
from ssp.write.drawing.typeset import IMAGE, image
from ssp.write.formats.image import MAX_PIXELS, PNG_ZOOM
from ssp.write.formats.writer import Writer
from ssp.write.printable import printable
from ssp.write.styles import Layout

_SCRIPTS = ("store.js", "typeset.js", "rows.js", "residues.js", "export.js", "list.js", "page.js")
# Of the first protein, so many residues are drawn plainly too, for viewers that run no scripts.
_PLAIN_RESIDUES = 800
_BATCH_RESIDUES = 10_000


class HtmlWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self._layout = Layout.of(first)
        self._columns = Columns(self._layout)
        self._sheets: dict[frozenset[str], Sheet] = {}
        self._batch: list[Prediction] = []
        self._residues = 0
        self.out.write(
            Template(_asset("page.html")).substitute(
                id=escape(printable(first.id)),
                style=_asset("page.css"),
                plain=image(figure(first, _PLAIN_RESIDUES), first.id),
                plain_residues=_PLAIN_RESIDUES,
                credit=escape(credit(first)),
                settings=_json(self._settings()),
                script="\n".join(map(_asset, _SCRIPTS)),
            )
        )

    def write(self, prediction: Prediction) -> None:
        self._batch.append(prediction)
        self._residues += len(prediction)
        if self._residues >= _BATCH_RESIDUES:
            self._write_batch()

    def end(self) -> None:
        if self._batch:
            self._write_batch()
        # Only a whole file hides the warning, and it needs no script to do so.
        self.out.write('<style id="end">#incomplete { display: none; }</style>\n</body>\n</html>\n')

    def _settings(self) -> dict[str, object]:
        return {
            "geometry": {name.lower(): getattr(style, name) for name in ("LEFT", "CELL", "RIGHT", "BLOCK", "COLUMNS")},
            "png": {"zoom": PNG_ZOOM, "pixels": MAX_PIXELS},
            "frame": IMAGE,
            "swatchWidth": SWATCH_WIDTH,
            "composition": [s.tint if s.shape == "line" else s.colour for s in self._layout.states.values()],
            "letters": [{"caption": column.caption, "names": column.names} for column in self._columns.letters],
            "numbers": [
                {"caption": column.caption, "colour": column.colour, "places": column.places, "limits": column.limits}
                for column in self._columns.numbers
            ],
        }

    def _write_batch(self) -> None:
        """An index, which search reads, and then the rest."""
        details = [self._details(prediction) for prediction in self._batch]
        steps = [np.concatenate([column.steps(each) for each in self._batch]) for column in self._columns.numbers]
        index = _json([self._index_entry(prediction) for prediction in self._batch])
        packed = base64.b64encode(_deflated(orjson.dumps(details, default=tuple), steps)).decode()
        self.out.write(f'<script type="text/plain" class="batch">{index}\n{packed}\n</script>\n')
        self._batch, self._residues = [], 0

    def _index_entry(self, prediction: Prediction) -> list[object]:
        principal = self._layout.principal
        counts = [principal.text(prediction).count(letter) for letter in principal.states] if principal else []
        return [printable(prediction.id), printable(shortened(prediction.description)), len(prediction), counts]

    def _details(self, prediction: Prediction) -> dict[str, object]:
        lanes = optional_lanes(prediction, self._layout, self._columns)
        if lanes not in self._sheets:
            self._write_sheet(lanes, prediction)
        facts = summary(prediction, self._layout)
        return {
            "sheet": list(self._sheets).index(lanes),
            "summary": facts,
            "heading": heading(prediction, facts),
            "overview": overview(prediction, self._layout),
            "numbering": prediction.numbers if prediction.chain else prediction.start,
            "letters": [column.read(prediction) for column in self._columns.letters],
            "ribbons": [draw(prediction) for draw in self._sheets[lanes].ribbons],
        }

    def _write_sheet(self, lanes: frozenset[str], prediction: Prediction) -> None:
        sheet = self._sheets[lanes] = Sheet(self._layout, self._columns, lanes)
        stored = {
            "template": sheet.template,
            "height": sheet.height,
            "entries": sheet.legend,
            "legend": legend_block(sheet.legend, credit(prediction)),
        }
        self.out.write(f'<script type="text/plain" class="sheet">{_json(stored)}</script>\n')


def _asset(name: str) -> str:
    return files("ssp.write.drawing").joinpath("page", name).read_text(encoding="utf-8")


def _json(value: object) -> str:
    """With no "<", nothing in it can end the element that holds it."""
    return orjson.dumps(value, default=tuple).decode().replace("<", r"\u003c")


def _deflated(text: bytes, columns: list[NDArray[np.uint16]]) -> bytes:
    """The text, a zero, and then the low and the high bytes of each column. Each part gets a code of its own."""
    planes = [plane.astype(np.uint8).tobytes() for column in columns for plane in (column, column >> 8)]
    deflate = zlib.compressobj()
    return (
        b"".join(deflate.compress(part) + deflate.flush(zlib.Z_BLOCK) for part in [text + b"\0", *planes])
        + deflate.flush()
    )
