"""The whole protein at a glance: its structure, its regions and a scale, in any width."""

from collections import defaultdict

from ssp.core.prediction import Prediction
from ssp.write.drawing.style import LEFT, RULE, caption, faded, strength, text
from ssp.write.drawing.typeset import Block
from ssp.write.styles import Layout, Style

REGIONS = "regions"

_LANE_HEIGHT, _SCALE_HEIGHT = 18, 30
_MOST_TICKS = 8  # as many as a phone has room for


def overview(prediction: Prediction, layout: Layout) -> Block:
    """A template. Its lanes are drawn a unit to a residue, and stretched."""
    lanes = [(layout.principal.caption, _segments(prediction, layout.principal))] if layout.principal else []
    if regions := "".join(
        _segments(prediction, style, as_regions=True) for style in layout.further if style.has_regions
    ):
        lanes.append((REGIONS, regions))
    parts = []
    for number, (name, paths) in enumerate(lanes):
        y = number * _LANE_HEIGHT + _LANE_HEIGHT // 2
        stretch = f"translate({LEFT} {y}) scale(<:width> 1) scale({1 / len(prediction):.6g} 1)"
        parts.append(f'{caption(name, y + 3)}<g transform="{stretch}">{paths}</g>')
    y = len(lanes) * _LANE_HEIGHT + 1
    return Block(f'{"".join(parts)}<g transform="translate({LEFT} {y})">{_scale(prediction)}</g>', y + _SCALE_HEIGHT)


def _segments(prediction: Prediction, style: Style, as_regions: bool = False) -> str:
    outlines: defaultdict[str, list[str]] = defaultdict(list)
    for letter, start, end, confidence in prediction.tracks[style.name].segments:
        state = style.states[letter]
        if colour := state.region if as_regions else state.colour:
            half = 1 if state.shape == "line" and not as_regions else 6
            outlines[faded(colour, strength(confidence))].append(
                f"M{start} {-half}h{end - start}V{half}h{start - end}z"
            )
    return "".join(f'<path d="{"".join(outline)}" fill="{colour}"/>' for colour, outline in outlines.items())


def _scale(prediction: Prediction) -> str:
    """Round numbers, between the first residue's and the last's."""
    length, numbers = len(prediction), prediction.numbers
    step = next(n * 10**power for power in range(9) for n in (1, 2, 5) if n * 10**power * _MOST_TICKS >= length)
    parts = [f'<path d="M0 0h<:width>v1H0z" fill="{RULE}"/>', text(numbers[0], 0, 15)]
    parts.append(text(numbers[-1], "<:width>", 15, 'text-anchor="end"'))
    for index in range(round(0.09 * length), round(0.85 * length)):
        if numbers[index].lstrip("-").isdecimal() and int(numbers[index]) % step == 0:
            tick = '<path d="M-.5 0h1v4h-1z"/>' + text(numbers[index], 0, 15, 'text-anchor="middle"')
            parts.append(f'<g transform="translate(<:along {round(1000 * (index + 0.5) / length)}>)">{tick}</g>')
    return "".join(parts)
