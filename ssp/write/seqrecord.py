"""A prediction as a Biopython record."""

from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from ssp.core.prediction import Prediction

# UniProt's feature keys. Like UniProt, we leave coil unmarked.
_FEATURE_TYPES = {"H": "HELIX", "E": "STRAND"}


def to_seqrecord(prediction: Prediction) -> SeqRecord:
    alphabet = prediction.alphabet
    record = SeqRecord(
        Seq(prediction.sequence),
        id=prediction.id,
        name=prediction.id,
        description="",
        annotations={"molecule_type": "protein", "comment": f"Predicted by {prediction.origin}"},
    )
    # Biopython writes this key as the SS line of a Stockholm file.
    record.letter_annotations["secondary_structure" if alphabet.is_structure else alphabet.name] = prediction.labels
    if prediction.ss8:
        record.letter_annotations["ss8"] = prediction.ss8
    record.letter_annotations["confidence"] = prediction.confidence.tolist()
    record.letter_annotations["ambiguity"] = prediction.ambiguity.tolist()
    for state, start, end, confidence in prediction.segments:
        if feature_type := _FEATURE_TYPES.get(state) if alphabet.is_structure else "REGION":
            qualifiers = {"state": [state], "confidence": [f"{confidence:.2f}"]}
            record.features.append(SeqFeature(SimpleLocation(start, end), feature_type, qualifiers=qualifiers))
    return record
