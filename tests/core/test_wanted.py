import pytest

import ssp
from ssp.core.known_targets import MEMBRANE, RSA
from ssp.core.targets import SS8
from tests.made_up import with_states
from tests.write.made_up_tracks import spelled, with_tracks


@pytest.mark.parametrize("wanted", ["CHH.EE", "LHG*BE", "chh xee\n", "-IH?EE"])
def test_agreement_leaves_out_free_positions_however_they_are_spelled(wanted):
    assert with_states("CHCHEE").against(wanted).agreement == pytest.approx(4 / 5)


def test_a_model_without_structure_is_scored_in_its_first_letters():
    assert spelled({RSA: [0, 0, 0], MEMBRANE: "iHo"}).against("i.i").agreement == 0.5
    with pytest.raises(ssp.InputError, match="this model predicts rsa"):
        spelled({RSA: [0]}).against("H")


def test_another_length_is_refused():
    with pytest.raises(ssp.InputError, match="'demo': it has 3 residues, but the target has 2 states"):
        with_states("HHH").against("HH")


def test_the_main_track_is_ss3_wherever_it_is():
    assert with_tracks([RSA, MEMBRANE, SS8]).main.target.name == "ss3"
