import io
from itertools import groupby

import numpy as np
import pytest
from Bio import AlignIO
from hypothesis import given

from ssp.core.targets import SS3, SS8
from tests.made_up import OWN_LABELS, made_up, prediction_of, predictions, with_states
from tests.write.made_up_tracks import EVERYTHING, spelled, with_tracks


def test_confidence_digits_are_psipreds_margin_capped_at_nine():
    probabilities = np.float32([[0.72, 0.03, 0.25], [0.47, 0.05, 0.48], [0, 0, 1]])
    prediction = prediction_of("p", "MKE", SS3, probabilities, np.zeros(3, np.float32), "toy")
    assert (prediction.ss3, prediction.confidence_digits) == ("HCC", "409")


def test_three_states_are_sums_and_may_disagree_with_the_best_of_eight():
    probabilities = np.float32([[0.3, 0, 0, 0.1, 0, 0.2, 0.2, 0.2]])
    prediction = prediction_of("p", "M", SS8, probabilities, np.zeros(1, np.float32), "toy")
    assert (prediction.ss8, prediction.ss3) == ("H", "C")
    assert prediction.probabilities[0] == pytest.approx([0.3, 0.1, 0.6])


@given(predictions((SS3, SS8, OWN_LABELS)))
def test_segments_are_the_runs_of_the_labels(prediction):
    runs = [(state, len(list(run))) for state, run in groupby(prediction.main.values)]
    assert [(state, end - start) for state, start, end, _ in prediction.segments] == runs
    for state, start, end, confidence in prediction.segments:
        assert set(prediction.main.values[start:end]) == {state}
        assert confidence == pytest.approx(prediction.confidence[start:end].mean(), abs=1e-5)


def test_a_seqrecord_has_features_and_slices_with_its_annotations():
    record = with_states("CHHHHHHHCCEEEECC").to_seqrecord()
    assert [(feature.type, str(feature.extract(record.seq))) for feature in record.features] == [
        ("HELIX", "KELAEKL"),
        ("STRAND", "TVRI"),
    ]
    assert record[9:12].letter_annotations["secondary_structure"] == "CEE"
    assert record[9:12].letter_annotations["confidence"] == pytest.approx([0.7] * 3)


def test_biopython_writes_the_seqrecord():
    prediction = made_up(alphabet=SS8)
    record = prediction.to_seqrecord()
    (row,) = AlignIO.read(io.StringIO(record.format("stockholm")), "stockholm")
    assert row.letter_annotations["secondary_structure"] == prediction.ss3
    assert "HELIX" in record.format("genbank")


def test_own_labels_are_not_called_structure():
    prediction = made_up(alphabet=OWN_LABELS)
    record = prediction.to_seqrecord()
    assert (prediction.ss3, prediction.ss8) == ("", "")
    assert record.letter_annotations["topology"] == prediction.states
    assert {feature.type for feature in record.features} == {"REGION"}


def test_a_seqrecord_has_uniprots_features_for_disorder_and_membranes():
    ss8, *_, disorder, membrane = EVERYTHING
    record = spelled({ss8: "CCCCCC", disorder: "000011", membrane: "SoHHii"}).to_seqrecord()
    assert [(each.type, list(each.location), each.qualifiers["track"]) for each in record.features] == [
        ("REGION", [4, 5], ["disorder"]),
        ("SIGNAL", [0], ["membrane"]),
        ("TRANSMEM", [2, 3], ["membrane"]),
    ]


def test_a_seqrecord_has_the_area_and_names_the_weights():
    prediction = with_tracks(EVERYTHING)
    record = prediction.to_seqrecord()
    assert record.letter_annotations["asa"] == prediction.asa.tolist()
    assert "weights 0123456789ab, int8" in record.annotations["comment"]
