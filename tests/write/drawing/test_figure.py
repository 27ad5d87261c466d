import io
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from PIL import Image, ImageColor

import ssp
from ssp.core.targets import SS3, SS8
from ssp.write.drawing.rows import CELL, COLUMNS, LEFT, WIDTH
from ssp.write.formats.image import MAX_PNG_LENGTH
from tests.made_up import OWN_LABELS, made_up, predictions, with_states, written
from tests.write.made_up_tracks import spelled

SVG = "{http://www.w3.org/2000/svg}"


@given(predictions((SS3, SS8, OWN_LABELS)))
def test_svg_is_well_formed_and_holds_the_id_and_the_letters_as_text(prediction):
    root = ElementTree.fromstring(written(prediction, "svg"))
    assert {node.tag.removeprefix(SVG) for node in root.iter()} == {
        "svg",
        "title",
        "rect",
        "g",
        "text",
        "path",
    }
    assert root.findtext(f"{SVG}title") == prediction.id
    lines = [node.text for node in root.iter(f"{SVG}text") if "monospace" in node.get("font-family", "")]
    if prediction.alphabet == SS3:
        assert "".join(lines) == prediction.sequence
    else:
        assert ("".join(lines[::2]), "".join(lines[1::2])) == (prediction.sequence, prediction.states)


def test_control_characters_in_an_id_do_not_break_the_svg():
    assert ElementTree.fromstring(written(made_up("a\x01b"), "svg")).findtext(f"{SVG}title") == "a\ufffdb"


def test_png_paints_each_state_over_its_own_residues(tmp_path):
    states = ("CHHHHHHHHHHHHCCEEEEEECHCECCHHHCEE" * 3)[:COLUMNS]
    ssp.write_predictions(with_states(states), tmp_path / "p.png")
    pixels = np.asarray(Image.open(io.BytesIO((tmp_path / "p.png").read_bytes())).convert("RGB"))
    zoom = pixels.shape[1] / WIDTH
    cartoon = pixels[round(80 * zoom) : round(104 * zoom), round(LEFT * zoom) :]
    cells = np.split(cartoon[:, : round(COLUMNS * CELL * zoom)], COLUMNS, axis=1)
    colours = {"H": ["#d55e00", "#eeb78c"], "E": ["#0072b2"], "C": ["#8a929e"]}

    def painted(cell):
        present = set(map(tuple, cell.reshape(-1, 3).tolist()))
        return "".join(state for state, own in colours.items() if present & set(map(ImageColor.getrgb, own)))

    assert [painted(cell) for cell in cells] == list(states)
    letters = pixels[round(108 * zoom) : round(120 * zoom), round(LEFT * zoom) :]
    assert (letters < 80).all(axis=2).mean() > 0.05  # the fonts were found


def test_png_refuses_a_protein_past_its_limit(tmp_path):
    with pytest.raises(ssp.InputError, match="use svg or html"):
        ssp.write_predictions(made_up(length=MAX_PNG_LENGTH + 1), tmp_path / "p.png")


def test_a_notebook_shows_the_same_drawing():
    assert written(made_up(), "svg") in made_up()._repr_html_()


def test_a_chart_of_angles_rises_and_falls_from_zero():
    svg = written(spelled({ssp.Angles("phi"): np.float32([-178, 178, 92])}), "svg")
    assert '<path d="M0 -8V0h10V-16h10V-12h10V-8z"' in svg


def test_the_name_of_a_users_target_stays_text():
    svg = written(spelled({ssp.Angles("<a>&\x01"): np.float32([0, 90])}), "svg")
    assert "<a>&\ufffd" in [node.text for node in ElementTree.fromstring(svg).iter()]
