"""The figure of a prediction: a heading, the overview, the rows and the legend."""

import textwrap

from ssp.core.prediction import Prediction
from ssp.write.drawing.columns import Columns
from ssp.write.drawing.legend import legend_block
from ssp.write.drawing.overview import overview
from ssp.write.drawing.sheet import Sheet, optional_lanes
from ssp.write.drawing.style import CELL, COLUMNS, INK, LEFT, text
from ssp.write.drawing.typeset import Block, Typesetter, stretched
from ssp.write.printable import printable
from ssp.write.styles import Layout

_LONGEST_DESCRIPTION = 400


def figure(prediction: Prediction, residues: int | None = None) -> list[Block]:
    """The rows are of all residues, or of so many from the start."""
    layout = Layout.of(prediction)
    columns = Columns(layout)
    sheet = Sheet(layout, columns, optional_lanes(prediction, layout, columns))
    typesetter = Typesetter(
        prediction.numbers,
        [column.read(prediction) for column in columns.letters],
        [column.steps(prediction).tolist() for column in columns.numbers],
        [draw(prediction) for draw in sheet.ribbons],
    )
    length = min(len(prediction), residues or len(prediction))
    rows = [typesetter.row(sheet.template, start, min(start + COLUMNS, length)) for start in range(0, length, COLUMNS)]
    return [
        heading(prediction, summary(prediction, layout)),
        stretched(overview(prediction, layout), COLUMNS * CELL),
        *(Block(row, sheet.height) for row in rows),
        legend_block(sheet.legend, credit(prediction)),
    ]


def credit(prediction: Prediction) -> str:
    return f"Predicted by {printable(str(prediction.origin))}."


def heading(prediction: Prediction, facts: str) -> Block:
    parts, y = [], 10
    for words, size, line_length, attributes in [
        (prediction.id, 17, 58, f' font-weight="bold" fill="{INK}"'),
        (shortened(prediction.description), 13, 100, f' fill="{INK}"'),
        (facts, 11, 130, ""),
    ]:
        for line in [words] if 0 < len(words) <= line_length else textwrap.wrap(words, line_length):
            y += size + 6
            parts.append(text(line, LEFT, y, f'font-size="{size}"{attributes}'))
    return Block("".join(parts), y + 14)


def shortened(description: str) -> str:
    """A header that joins those of identical sequences can run to many thousands of characters."""
    return description if len(description) <= _LONGEST_DESCRIPTION else description[:_LONGEST_DESCRIPTION] + "…"


def summary(prediction: Prediction, layout: Layout) -> str:
    facts = [f"{len(prediction):,} residue{'s' * (len(prediction) != 1)}"]
    for style in layout.styles:
        track = prediction.tracks[style.name]
        for letter, state in style.states.items():
            if state.has_band and not style.is_numeric:
                count = sum(segment.state == letter for segment in track.segments)
                facts += [f"{count} × {state.name}" if count > 1 else state.name] * bool(count)
            elif state.has_band or state.shape in ("helix", "arrow"):
                facts.append(f"{style.text(prediction).count(letter) / len(prediction):.0%} {state.name}")
    if layout.principal:
        facts.append(f"mean confidence {prediction.tracks[layout.principal.name].confidence.mean():.2f}")
    if prediction.wanted:
        facts.append(f"{prediction.agreement:.0%} as wanted")
    if prediction.alignment:
        facts.append(f"alignment of {len(prediction.alignment.rows):,}")
    return " · ".join(facts)
