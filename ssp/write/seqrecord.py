"""A prediction as a Biopython record."""

from collections.abc import Iterator

from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from ssp.core.prediction import Prediction
from ssp.write.styles import Layout, Style


def to_seqrecord(prediction: Prediction) -> SeqRecord:
    """A Biopython record, with each track as a letter annotation and its segments as features.

    Features have UniProt's keys. Like UniProt, they leave coil unmarked.

    Examples
    --------
    >>> record = ssp.to_seqrecord(ssp.load("classic").predict("MKTAYIAKQRQISFVK"))
    >>> list(record.letter_annotations)
    ['secondary_structure', 'confidence', 'ambiguity']
    """
    record = SeqRecord(
        Seq(prediction.sequence),
        id=prediction.id,
        name=prediction.id,
        description=prediction.description,
        annotations={"molecule_type": "protein", "comment": f"Predicted by {prediction.origin}"},
    )
    layout = Layout.of(prediction)
    for style in layout.styles:
        if style.is_numeric:
            for name, values, _ in style.series(prediction, "seqrecord"):
                record.letter_annotations[name] = values.tolist()
        else:
            record.letter_annotations[style.name_in("seqrecord")] = style.text(prediction)
        if any(state.feature for state in style.states.values()):
            record.features += _features(prediction, style, style is layout.principal)
    if layout.principal:
        record.letter_annotations["confidence"] = prediction.tracks[layout.principal.name].confidence.tolist()
    record.letter_annotations["ambiguity"] = layout.ambiguity(prediction).tolist()
    return record


def _features(prediction: Prediction, style: Style, is_principal: bool) -> Iterator[SeqFeature]:
    for state, start, end, confidence in prediction.tracks[style.name].segments:
        if key := style.states[state].feature:
            qualifiers = {"state": [state], "confidence": [f"{confidence:.2f}"]}
            if not is_principal:
                qualifiers["track"] = [style.name]
            yield SeqFeature(SimpleLocation(start, end), key, qualifiers=qualifiers)
