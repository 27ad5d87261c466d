"""The lanes of a row, from top to bottom, and what the legend says of each."""

from collections.abc import Callable
from functools import partial

from ssp.core.prediction import Prediction
from ssp.core.targets import SS3
from ssp.write.drawing import ribbons
from ssp.write.drawing.columns import AMBIGUITY_TOP, Columns, Letters, Numbers
from ssp.write.drawing.legend import Entry, cartoon_keys, region_keys
from ssp.write.drawing.overview import REGIONS
from ssp.write.drawing.style import CELL, INK, LEFT, MONO, MUTED, RULE, SURE, caption
from ssp.write.styles import Layout, Style

_CHART_HEIGHT, _CHART_GAP, _ROW_GAP = 12, 4, 14
_COMPARISONS = {
    "observed": "The states in the structure that the sequence was read from. A gap is unresolved.",
    "wanted": "The states that were asked for. A gap is free.",
}


def optional_lanes(prediction: Prediction, layout: Layout, columns: Columns) -> frozenset[str]:
    """The captions of the lanes that not every protein has, and this one does."""
    regions = [
        style.caption
        for style in layout.further
        for letter, state in style.states.items()
        if state.has_band and not style.is_numeric and letter in style.text(prediction)
    ]
    return frozenset(regions + [column.caption for column in columns.comparisons if column.read(prediction)])


class Sheet:
    """All that is the same for proteins with the same lanes.

    Attributes
    ----------
    template, height
        A row, with slots. Those of ``letters``, ``steps`` and ``runs`` name a column or a ribbon by its index.
    ribbons
        The functions that draw a protein's ribbons.
    """

    def __init__(self, layout: Layout, columns: Columns, optional: frozenset[str]) -> None:
        self.columns = columns
        self.ribbons: list[Callable[[Prediction], ribbons.Ribbon]] = []
        self.legend: list[Entry] = []
        self._margin = self._cells = ""
        self.height = 15
        self._ribbon(ribbons.ruler, 9)
        regional = [style for style in layout.further if style.has_regions]
        for style in regional:
            self._ribbon(partial(ribbons.bands, style), self.height + ribbons.BAND_HEIGHT // 2)
        self._cartoon_and_sequence(layout.principal)
        if regional:
            self.legend.append(Entry(REGIONS, "The strip at the top shows the whole chain, in the colours below."))
        if layout.principal:
            self._comparisons(layout.principal, optional)
        for style in regional:
            if style.caption in optional:
                self._ribbon(partial(ribbons.named_regions, style), self._lane(style.caption, 16))
                self.legend.append(Entry(style.caption, style.meaning, region_keys(style)))
        for style in layout.styles:
            column = columns.of_track[style.name]
            if isinstance(column, Letters) and style not in regional and style.name != SS3.name:
                self._letters_of(style, column)
        self._certainty()
        for style in sorted(layout.styles, key=lambda style: style not in regional):
            if isinstance(column := columns.of_track[style.name], Numbers):
                low, high = style.span
                meaning = style.meaning or f"The model's prediction of {style.name}, from {low:.3g} to {high:.3g}."
                self._chart(column, Entry(style.caption, meaning, region_keys(style)))
        self.height += _ROW_GAP
        window = f'x="{LEFT}" width="<:width>" height="{self.height}" viewBox="0 0 <:width> {self.height}"'
        self.template = f"{self._margin}<svg {window}>{self._cells}</svg>"

    def _lane(self, name: str, height: int) -> int:
        """Make room for a lane, and give the y of its middle."""
        middle = self.height + height // 2
        self._margin += caption(name, middle + 3)
        self.height += height
        return middle

    def _ribbon(self, draw: Callable[[Prediction], ribbons.Ribbon], y: int) -> None:
        self._cells += f'<g transform="translate(0 {y})"><:runs {len(self.ribbons)}></g>'
        self.ribbons.append(draw)

    def _letters(self, column: Letters, y: int, attributes: str) -> None:
        """Placing each letter keeps it under its shape, whichever font the viewer has."""
        slot = f"<:letters {self.columns.letters.index(column)}>"
        self._cells += (
            f'<text x="<:centres>" y="{y}" text-anchor="middle" font-family="{MONO}" {attributes}>{slot}</text>'
        )

    def _cartoon_and_sequence(self, principal: Style | None) -> None:
        if principal:
            self._ribbon(partial(ribbons.predicted, principal), self.height + 14)
            meaning = f"Pale is unsure: the segment's mean confidence is under {SURE}."
            self.legend.append(Entry(principal.caption, meaning, cartoon_keys(principal)))
        y = self.height + (40 if principal else 14)
        self._margin += f'<text x="{LEFT - 8}" y="{y - 1}" text-anchor="end"><:first></text>'
        self._letters(self.columns.sequence, y, f'font-size="13" fill="{INK}" style="user-select:text"')
        self.height = y + 6

    def _comparisons(self, principal: Style, optional: frozenset[str]) -> None:
        for column in self.columns.comparisons:
            if column.caption in optional:
                self._ribbon(partial(ribbons.given, principal, column), self._lane(column.caption, 26))
                self.legend.append(Entry(column.caption, _COMPARISONS[column.caption]))

    def _letters_of(self, style: Style, column: Letters) -> None:
        self._letters(column, self._lane(style.caption, 13) + 3, f'font-size="9" fill="{MUTED}"')
        meaning = style.meaning or f"The model's prediction of {style.name}:"
        names = ", ".join(letter if name == letter else f"{letter} {name}" for letter, name in column.names.items())
        self.legend.append(Entry(style.caption, f"{meaning} {names}."))

    def _certainty(self) -> None:
        if confidence := self.columns.confidence:
            meaning = "How far the likeliest state's probability leads the next, from 0, a toss-up, to 1."
            self._chart(confidence, Entry(confidence.caption, meaning))
        meaning = f"How much the model's networks disagree, from 0 to {AMBIGUITY_TOP} nats or more."
        self._chart(self.columns.ambiguity, Entry(self.columns.ambiguity.caption, meaning))

    def _chart(self, column: Numbers, entry: Entry) -> None:
        """Bars that rise or fall from zero. The outline is in residues and steps, and is scaled to the lane."""
        low, high = column.limits
        top, zero = high - low or 1, min(max(-low, 0), high - low)
        self.height += _CHART_GAP
        self._lane(column.caption, _CHART_HEIGHT)
        self._cells += (
            f'<g transform="translate(0 {self.height})">'
            f'<path d="M0 0h<:width>v{-_CHART_HEIGHT}H0z" fill="#f7f8fa"/>'
            f'<path transform="scale({CELL} {-_CHART_HEIGHT / top:.4g})" fill="{column.colour}" '
            f'd="M0 {zero}<:steps {self.columns.numbers.index(column)} {top}>V{zero}z"/>'
            f'<path d="M0 {-_CHART_HEIGHT * zero / top:.3g}h<:width>v.5H0z" fill="{RULE}"/></g>'
        )
        self.legend.append(entry)
