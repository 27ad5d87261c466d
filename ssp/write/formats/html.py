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
from ssp.write.drawing.style import state_styles
from ssp.write.drawing.tracks import CELL, COLUMNS, LEFT, WIDTH
from ssp.write.formats.writer import Writer, printable


class HtmlWriter(Writer[TextIO]):
    def begin(self, first: Prediction) -> None:
        styles = state_styles(first.alphabet)
        settings = {
            "states": [{"letter": letter, **style._asdict()} for letter, style in styles.items()],
            "geometry": {"columns": COLUMNS, "cell": CELL, "left": LEFT, "width": WIDTH},
        }
        # The first protein is written out plainly too, for viewers that run no scripts.
        self.out.write(
            Template(_asset("page.html")).substitute(
                style=_asset("page.css"),
                settings=escape(json.dumps(settings)),
                producer=escape(printable(str(first.origin))),
                legend=legend(first.alphabet).svg,
                id=escape(printable(first.id)),
                summary=escape(summary(first)),
                drawing=separate_rows(first),
            )
        )

    def write(self, prediction: Prediction) -> None:
        details = json.dumps(_details(prediction), separators=(",", ":"))
        packed = base64.b64encode(zlib.compress(details.encode())).decode()
        counts = ",".join(str(prediction.labels.count(state)) for state in prediction.alphabet.reported.letters)
        self.out.write(
            f'<script type="text/plain" data-id="{escape(printable(prediction.id))}" data-counts="{counts}">'
            f"{packed}</script>\n"
        )

    def end(self) -> None:
        self.out.write(f"<script>\n{_asset('page.js')}</script>\n</body>\n</html>\n")


def _asset(name: str) -> str:
    return files("ssp.write.drawing").joinpath(name).read_text(encoding="utf-8")


def _details(prediction: Prediction) -> dict[str, object]:
    return {
        "drawing": separate_rows(prediction),
        "overview": overview(prediction),
        "summary": summary(prediction),
        "sequence": prediction.sequence,
        "labels": prediction.labels,
        "ss8": prediction.ss8,
        "hundredths": _rounded(np.vstack([prediction.probabilities.T, prediction.confidence]), 100),
        "ambiguityThousandths": _rounded(prediction.ambiguity, 1000),
    }


def _rounded(values: np.ndarray, scale: int) -> list:
    return np.rint(values * scale).astype(int).tolist()
