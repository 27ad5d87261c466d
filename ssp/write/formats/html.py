"""One self-contained page. Each protein is stored deflated, and unpacked only when it is shown."""

import base64
import json
import zlib
from html import escape
from importlib.resources import files
from string import Template
from typing import TextIO

import numpy as np

from ssp.core.prediction import Prediction
from ssp.write.drawing.figure import legend, overview, separate_rows, summary
from ssp.write.drawing.rows import CELL, COLUMNS, LEFT, WIDTH
from ssp.write.formats.writer import Writer, printable
from ssp.write.styles import Layout, Style


class HtmlWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        self._layout = layout = Layout.of(first)
        settings = {
            "states": [{"letter": letter, **style._asdict()} for letter, style in layout.states.items()],
            "others": [_settings(style) for style in _others(layout)],
            "geometry": {"columns": COLUMNS, "cell": CELL, "left": LEFT, "width": WIDTH},
        }
        # The first protein is written out plainly too, for viewers that run no scripts.
        self.out.write(
            Template(_asset("page.html")).substitute(
                style=_asset("page.css"),
                settings=escape(json.dumps(settings)),
                producer=escape(printable(str(first.origin))),
                legend=legend(layout).svg,
                id=escape(printable(first.id)),
                summary=escape(summary(first, layout)),
                drawing=separate_rows(first, layout),
            )
        )

    def write(self, prediction: Prediction) -> None:
        layout = self._layout
        labels = layout.principal.text(prediction) if layout.principal else ""
        details = json.dumps({"labels": labels, **_details(prediction, layout)}, separators=(",", ":"))
        packed = base64.b64encode(zlib.compress(details.encode())).decode()
        counts = ",".join(str(labels.count(state)) for state in layout.states)
        self.out.write(
            f'<script type="text/plain" data-id="{escape(printable(prediction.id))}" data-length="{len(prediction)}" '
            f'data-counts="{counts}">{packed}</script>\n'
        )

    def end(self) -> None:
        self.out.write(f"<script>\n{_asset('page.js')}</script>\n</body>\n</html>\n")


def _asset(name: str) -> str:
    return files("ssp.write.drawing").joinpath(name).read_text(encoding="utf-8")


def _others(layout: Layout) -> list[Style]:
    """The tracks that get one line of the tooltip. The principal one has a line for each letter."""
    return [style for style in layout.styles if style is not layout.principal]


def _settings(style: Style) -> dict[str, object]:
    names = {letter: state.name for letter, state in style.states.items()}
    return {"caption": style.caption, **({"places": style.places} if style.is_numeric else {"names": names})}


def _details(prediction: Prediction, layout: Layout) -> dict[str, object]:
    track = prediction.tracks[layout.styles[0].name]
    shares = np.vstack([track.probabilities.T, track.confidence]) if layout.principal else np.empty(0)
    return {
        "drawing": separate_rows(prediction, layout),
        "overview": overview(prediction, layout),
        "summary": summary(prediction, layout),
        "sequence": prediction.sequence,
        "others": [
            _rounded(style.numbers(prediction), 10.0**style.places) if style.is_numeric else style.text(prediction)
            for style in _others(layout)
        ],
        "hundredths": _rounded(shares, 100),
        "ambiguityThousandths": _rounded(track.ambiguity, 1000),
    }


def _rounded(values: np.ndarray, scale: float) -> list:
    return np.rint(values * scale).astype(int).tolist()
