import io
import re
from contextlib import redirect_stdout

import pytest
from hypothesis import example, given

import ssp
from tests.made_up import made_up, predictions, with_states, written


@given(predictions())
@example(made_up(length=10_001))
def test_ss2_lines_are_what_printf_gives(prediction):
    header, blank, *lines = written(prediction, "ss2").splitlines()
    assert header.split()[:4] == ["#", "PSIPRED", "VFORMAT", "(PSIPRED"]  # all that Rosetta checks
    assert f"ssp {ssp.__version__}, model toy" in header
    assert blank == ""
    rows = zip(prediction.sequence, prediction.ss3, prediction.probabilities.tolist(), strict=True)
    assert lines == [
        f"{position:4d} {residue} {state}  {coil:6.3f} {helix:6.3f} {strand:6.3f}"
        for position, (residue, state, (helix, strand, coil)) in enumerate(rows, start=1)
    ]


def test_horiz_layout():
    lines = written(with_states("CHHHHHHHCCEEEECC"), "horiz").split("\n")
    assert lines[0].startswith("# PSIPRED HFORMAT (PSIPRED ")
    assert lines[1:] == [
        "",
        "Conf: 7777777777777777",
        "Pred: CHHHHHHHCCEEEECC",
        "  AA: MKELAEKLGVTVRIDG",
        "              10",
        "",
        "",
    ]


@given(predictions())
def test_horiz_blocks_join_up_to_the_protein(prediction):
    text = written(prediction, "horiz")
    whole = {"Conf": prediction.confidence_digits, "Pred": prediction.ss3, "  AA": prediction.sequence}
    for label, expected in whole.items():
        assert "".join(re.findall(rf"^{label}: (\S{{1,60}})$", text, re.MULTILINE)) == expected
    for block, ruler in enumerate(re.findall(r"  AA: .*\n      (.*)", text)):
        assert all(int(mark[0]) == 60 * block + mark.end() for mark in re.finditer(r"\d+", ruler))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("no_color", ["", "1"])
def test_horiz_is_coloured_on_a_terminal_unless_asked_not_to(monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", no_color)
    with redirect_stdout(Terminal()) as out:
        ssp.write_predictions(made_up(), format="horiz")
    assert ("\x1b[" in out.getvalue()) == (not no_color)
    assert re.sub(r"\x1b\[[\d;]+m", "", out.getvalue()) == written(made_up(), "horiz")


def test_s4pred_has_three_lines_to_a_protein():
    assert written([with_states("CHH", "a"), with_states("E", "b")], "s4pred") == ">a\nMKE\nCHH\n>b\nM\nE\n"
