"""How each target is shown. All that is particular to a named target is in one table here, and no writer asks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import cycle
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssp.core.known_targets import column_heading
from ssp.core.prediction import Prediction
from ssp.core.targets import SS3, SS8, States, Target

PROBABILITY_PLACES = 4

type Shape = Literal["helix", "arrow", "line", "box"]


class StateStyle(NamedTuple):
    """How one letter is shown.

    ``term`` types its segments in the Sequence Ontology, and ``feature`` by UniProt's keys. Without, they are unmarked.
    ``region`` is its colour as a stretch of the chain, such as a disordered linker.
    """

    name: str
    colour: str = ""
    tint: str = ""
    shape: Shape = "box"
    term: str = ""
    feature: str = ""
    region: str = ""

    @property
    def has_band(self) -> bool:
        """Whether its regions stand out from the rest of the chain."""
        return bool(self.region) and self.shape != "line"


class Series(NamedTuple):
    """A number for each residue, and how many decimals it deserves."""

    name: str
    values: NDArray[np.float32]
    places: int


@dataclass(frozen=True)
class Style:
    """How one track is shown.

    Attributes
    ----------
    letters, states
        The letter of each class, and how each is shown. A track of numbers has neither.
    probability_of
        The letter whose probability stands for the track, wherever numbers can be written.
    span, places
        The range of its numbers in a chart, and their decimals in text.
    derived
        Attributes of a prediction that follow from it, with their decimals.
    caption, meaning, colour
        Its name in the drawing, its explanation in the legend, and the colour of its chart.
    aliases
        Its name by format, where that is not ``name``.
    netsurfp, netsurfp_letters
        Whether NetSurfP has it, and its order of the letters.
    group
        Tracks whose places are always filled beside it, with empty text if the model lacks them.
    """

    name: str
    letters: str = ""
    states: Mapping[str, StateStyle] = field(default_factory=dict)
    probability_of: str = ""
    span: tuple[float, float] = (0, 1)
    places: int = PROBABILITY_PLACES
    derived: Mapping[str, int] = field(default_factory=dict)
    caption: str = ""
    meaning: str = ""
    colour: str = "#a9b8c9"
    aliases: Mapping[str, str] = field(default_factory=dict)
    netsurfp: bool = False
    netsurfp_letters: str = ""
    group: tuple[str, ...] = ()

    def name_in(self, format: str) -> str:
        return self.aliases.get(format, self.name)

    @property
    def is_numeric(self) -> bool:
        return not self.letters or bool(self.probability_of)

    @property
    def has_regions(self) -> bool:
        return any(state.region for state in self.states.values())

    def text(self, prediction: Prediction) -> str:
        """The letters of a track that has them."""
        return str(prediction.tracks[self.name].values)

    def numbers(self, prediction: Prediction) -> NDArray[np.float32]:
        """The numbers of a track that ``is_numeric``."""
        track = prediction.tracks[self.name]
        if self.probability_of:
            return track.probabilities[:, self.letters.index(self.probability_of)]
        return np.asarray(track.values)

    def series(self, prediction: Prediction, format: str) -> Iterator[Series]:
        """Its numbers, and then those that follow from them, unless the model predicts these itself."""
        yield Series(self.name_in(format), self.numbers(prediction), self.places)
        for name, places in self.derived.items():
            if name not in prediction.tracks:
                yield Series(name, getattr(prediction, name), places)


# Okabe and Ito's hues, which stay apart under every common colour blindness, each with a tint.
_BLUE, _ORANGE, _GREEN, _PURPLE, _SKY, _RED, _YELLOW, _BLACK = _HUES = (
    ("#0072b2", "#8cc0dc"),
    ("#e69f00", "#f4d48c"),
    ("#009e73", "#8cd3c0"),
    ("#cc79a7", "#e8c3d7"),
    ("#56b4e9", "#b3ddf5"),
    ("#d55e00", "#eeb78c"),
    ("#d6c81e", "#f3eda0"),
    ("#3a3f47", "#a6a9ac"),
)
_GREY = ("#8a929e", "#d0d4da")
_DSSP_NAMES = ("α-helix", "3₁₀ helix", "π-helix", "strand", "bridge", "turn", "bend", "loop")
_DSSP_HUES = (_RED, _ORANGE, _PURPLE, _BLUE, _SKY, _GREEN, _YELLOW, _GREY)

# In the order of NetSurfP's columns.
_NAMED = (
    Style(
        "rsa",
        derived={"asa": 2},
        caption="exposure",
        meaning="The share of the residue's surface that water can reach (rsa), from 0, buried, to 1.",
        colour="#b2d6dc",
        netsurfp=True,
    ),
    Style(
        SS3.name,
        SS3.letters,
        {
            "H": StateStyle("helix", *_RED, "helix", "peptide_helix", "HELIX"),
            "E": StateStyle("strand", *_BLUE, "arrow", "beta_strand", "STRAND"),
            "C": StateStyle("coil", *_GREY, "line", "peptide_coil"),
        },
        caption="structure",
        # Biopython writes this key of a SeqRecord as the SS line of a Stockholm file.
        aliases={"csv": "q3", "stockholm": "SS", "seqrecord": "secondary_structure"},
        netsurfp=True,
        group=(SS3.name, SS8.name),
    ),
    Style(
        SS8.name,
        SS8.letters,
        {
            letter: StateStyle(name, *hue)
            for letter, name, hue in zip(SS8.letters, _DSSP_NAMES, _DSSP_HUES, strict=True)
        },
        caption="8 states",
        meaning="The predicted structure in more detail:",
        aliases={"csv": "q8"},
        netsurfp=True,
        netsurfp_letters="GHIBESTC",
    ),
    *(
        Style(name, span=(-180, 180), places=2, caption=name, meaning=meaning, colour="#d0d4da", netsurfp=True)
        for name, meaning in {
            "phi": "The backbone's angle φ, from −180° to 180°. It is negative, except in some turns and at glycine.",
            "psi": "The backbone's angle ψ, from −180° to 180°. It is near −45° in a helix, and 135° in a strand.",
        }.items()
    ),
    Style(
        "disorder",
        "01",
        {
            "0": StateStyle("ordered", *_GREY, "line", region="#8b97aa"),
            "1": StateStyle(
                "disordered", *_ORANGE, "box", "intrinsically_unstructured_polypeptide_region", "REGION", "#d5c6ee"
            ),
        },
        probability_of="1",
        caption="disorder",
        meaning="The probability, from 0 to 1, that the residue has no fixed place. Ordered regions are folded "
        "domains. A helix or a strand in a disordered region may form only on binding, if at all.",
        colour="#cdbdea",
        netsurfp=True,
    ),
    Style(
        "membrane",
        "HBSio",
        {
            "H": StateStyle("TM helix", *_RED, "helix", "transmembrane_helix", "TRANSMEM", "#f5cf47"),
            "B": StateStyle("TM strand", *_BLUE, "arrow", "transmembrane_polypeptide_region", "TRANSMEM", "#c5d65a"),
            "S": StateStyle("signal", *_GREEN, "box", "signal_peptide", "SIGNAL", "#7fd1b4"),
            "i": StateStyle("inside", *_GREY, "line"),
            "o": StateStyle("outside", *_SKY, "line"),
        },
        caption="membrane",
        meaning="TM: transmembrane. A signal peptide sends the protein for export. "
        "Inside is the cytoplasm's side of the membrane.",
    ),
)
NETSURFP_ORDER = [style.name for style in _NAMED if style.netsurfp]
_BY_NAME_AND_LETTERS = {(style.name, style.letters): style for style in _NAMED}

UNSPECIFIC_TERM = "polypeptide_region"
# What the formats call their other columns and keys. A user's target of such a name must not take their place.
_OF_THE_PROTEIN = {"id", "description", "observed", "author_number", "agreement", "start", "chain"}
_RESERVED = {
    "csv": _OF_THE_PROTEIN | {"seq", "n", "q3", "q8", "confidence", "ambiguity"},
    "jsonl": _OF_THE_PROTEIN
    | {"sequence", "model", "version", "weights", "precision", "alphabet", "labels", "letters"}
    | {"probabilities", "confidence", "ambiguity", "state", "state_letters", "state_probabilities"},
    "seqrecord": {"secondary_structure", "confidence", "ambiguity"},
    "stockholm": {"SS", "confidence"},
    "tsv": _OF_THE_PROTEIN | {"sequence", "confidence"},
}


class Layout:
    """The styles of a model's tracks.

    Attributes
    ----------
    styles
        All, with the principal one first.
    principal
        The track that the cartoon and the confidence speak of: ``ss3``, or else the first of letters, if any.
    states
        The principal one's.
    leading, further
        The principal one with its group, and the rest.

    Examples
    --------
    >>> layout = Layout([ssp.Angles("phi"), SS8])
    >>> layout.principal.name, [style.name for style in layout.further]
    ('ss3', ['phi'])
    """

    def __init__(self, targets: Iterable[Target]) -> None:
        shown = {each.name: each for target in targets for each in _with_coarser(target)}
        styles = [_style(target, alone=len(shown) == 1) for target in shown.values()]
        lettered = [style for style in styles if style.letters]
        self.principal = max(lettered, key=lambda style: len(style.group), default=None)
        self.group = (self.principal.group or (self.principal.name,)) if self.principal else ()
        self.further = [style for style in styles if style.name not in self.group]
        self.leading = [style for name in self.group for style in styles if style.name == name]
        self.styles = self.leading + self.further
        self.states = self.principal.states if self.principal else {}

    @property
    def brief(self) -> list[Style]:
        """Of ``further``, all but NetSurfP's numbers, which would make a table of structure several times as long."""
        return [style for style in self.further if style.letters or not (style.netsurfp and self.offers(SS3.name))]

    @classmethod
    def of(cls, prediction: Prediction) -> Layout:
        return cls(track.target for track in prediction.predicted)

    def offers(self, need: str) -> bool:
        """Whether it has what a format needs: a track by name, any ``letters``, or nothing."""
        return not need or need in self.group or (need == "letters" and self.principal is not None)

    def ambiguity(self, prediction: Prediction) -> NDArray[np.float32]:
        """Formats with one place for it give that of the first track shown."""
        return prediction.tracks[self.styles[0].name].ambiguity


def _with_coarser(target: Target) -> list[Target]:
    return [target.coarser.target, target] if target.coarser else [target]


def _style(target: Target, alone: bool) -> Style:
    """A model of nothing but the user's letters shows them as they are, even if they are called ``disorder``."""
    name = target.name
    classes = target.letters if isinstance(target, States) else target.values(np.eye(len(target), dtype=np.float32))
    letters = classes if isinstance(classes, str) else ""
    named = _BY_NAME_AND_LETTERS.get((name, letters))
    if named and (named.group or not (alone and letters)):
        return named
    aliases = {"tsv": column_heading(target)}
    aliases |= {format: f"{name}_track" for format, names in _RESERVED.items() if name in names}
    if isinstance(classes, str):
        states = {
            letter: StateStyle(letter, *hue, "box", UNSPECIFIC_TERM, "REGION")
            for letter, hue in zip(letters, cycle(_HUES), strict=False)
        }
        return Style(name, letters, states, caption="label" if alone else name, aliases=aliases)
    steps = np.unique(classes).astype(np.float64)
    # Enough decimals for a thousandth of the narrowest bin, whatever the unit.
    places = max(1, 3 - round(np.log10(np.diff(steps).min(initial=1000))))
    return Style(name, span=(float(steps[0]), float(steps[-1])), places=places, caption=name, aliases=aliases)
