import re
from contextlib import redirect_stdout
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.core.known_targets import RSA
from ssp.core.places import StructureChain
from ssp.write.formats.ruler import ruler
from tests.made_up import OWN_LABELS, with_states, written
from tests.write.made_up_tracks import EVERYTHING, TINY, Parity, spelled, with_tracks
from tests.write.screen import Screen

COLOUR = re.compile(r"\x1b\[[0-9;]+m")


def shown(prediction, columns=80, **environment):
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(Screen()) as screen:
        for name, value in ({"COLUMNS": str(columns), "TERM": "xterm", "NO_COLOR": ""} | environment).items():
            patch.setenv(name, value)
        ssp.write_predictions(prediction)
    return screen.getvalue()


def row(text, name):
    """Its parts from every block. The legend follows the last empty line."""
    return "".join(re.findall(rf"(?m)^{name} +(.*)", text.rpartition("\n\n")[0]))


@given(st.integers(32, 200), st.integers(1, 250))
def test_every_track_is_whole_and_no_line_passes_the_window(columns, length):
    p = replace(with_tracks(EVERYTHING, length=length), description="a long name " * 30)
    text = COLOUR.sub("", shown(p, columns))
    assert max(map(len, text.splitlines())) <= columns
    expected = {"sequence": p.sequence, "ss3": p.ss3, "ss8": p.ss8, "confidence": p.confidence_digits}
    assert {name: row(text, name) for name in expected} == expected
    assert [len(row(text, name)) for name in p.tracks] == [length] * len(p.tracks)
    assert "H helix" in text.rpartition("\n\n")[2]


def test_colour_is_for_terminals_that_want_it_and_changes_no_text():
    p = with_tracks(EVERYTHING)
    assert COLOUR.search(shown(p))
    assert COLOUR.sub("", shown(p)) == shown(p, NO_COLOR="1") == shown(p, TERM="dumb") == written(p, "view")


def test_a_header_cannot_command_the_terminal():
    assert "\x1b" not in written(replace(with_states("HHC", "a\x1b[2J"), description="\x1b]0;x\a"), "view")


def test_higher_numbers_have_higher_bars():
    assert row(written(spelled({RSA: [0, 0.3, 0.55, 1]}), "view"), "rsa") == "▁▃▅█"


@pytest.mark.parametrize("target", [OWN_LABELS, TINY, Parity("parity")])
def test_a_model_without_structure_is_shown(target):
    assert len(row(written(with_tracks([target], length=70), "view"), target.name)) == 70


def test_observed_and_wanted_states_stand_under_the_predicted():
    p = replace(with_states("HHHC"), chain=StructureChain("x", "A", ("", "9", "10", "10A"), "-GET")).against("H..E")
    assert "50% as wanted, 67% as observed" in (text := written(p, "view"))
    assert "             10\nsequence    MKEL\nss3         HHHC\nwanted      H..E\nobserved    -HEC\n" in text


@given(st.integers(-200, 10**7), st.integers(1, 100))
def test_each_number_of_a_ruler_ends_at_its_residue(start, length):
    marks = list(re.finditer(r"\S+", ruler([str(number) for number in range(start, start + length)])))
    assert all(int(mark[0]) == start + mark.end() - 1 for mark in marks)
    assert len(marks) >= length // 10 - 1
