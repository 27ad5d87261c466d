import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

import ssp
from ssp.core.known_targets import DISORDER, MEMBRANE
from ssp.core.places import StructureChain
from ssp.core.targets import SS3, SS8
from ssp.write.drawing.style import CELL, COLUMNS, LEFT, WIDTH
from ssp.write.formats.image import MAX_LENGTH
from tests.made_up import OWN_LABELS, made_up, needs, predictions, with_states, written
from tests.write.drawing.browsers import pdf_text
from tests.write.made_up_tracks import EVERYTHING, spelled, with_tracks

SVG = "{http://www.w3.org/2000/svg}"
COLOURS = {"H": ["#d55e00", "#eeb78c"], "E": ["#0072b2"], "C": ["#8a929e"]}
# Below the heading and an overview of one lane, the cartoon lies between these.
CARTOON = 130, 154


def parsed(prediction):
    return ElementTree.fromstring(written(prediction, "svg"))


def texts(prediction):
    return [node.text for node in parsed(prediction).iter(f"{SVG}text")]


def painted(path, top, bottom, colours):
    """The letters whose colours each cell of a strip holds."""
    pixels = np.asarray(Image.open(path).convert("RGB"))
    zoom = pixels.shape[1] / WIDTH
    strip = pixels[round(top * zoom) : round(bottom * zoom), round(LEFT * zoom) : round((LEFT + COLUMNS * CELL) * zoom)]
    cells = [set(map(tuple, cell[:, 3:-3].reshape(-1, 3).tolist())) for cell in np.split(strip, COLUMNS, axis=1)]
    wanted = {letter: set(map(ImageColor.getrgb, own)) for letter, own in colours.items()}
    return "".join("".join(letter for letter in wanted if cell & wanted[letter]) or "-" for cell in cells)


@given(predictions((SS3, SS8, OWN_LABELS)))
def test_svg_is_well_formed_and_holds_the_id_and_the_letters_as_text(prediction):
    root = parsed(replace(prediction, description=prediction.id + "<:width>"))
    assert {node.tag.removeprefix(SVG) for node in root.iter()} == {"svg", "title", "rect", "g", "text", "path"}
    assert root.findtext(f"{SVG}title") == prediction.id
    assert prediction.id + "<:width>" in root.itertext()
    lines = [node.text for node in root.iter(f"{SVG}text") if "monospace" in node.get("font-family", "")]
    if prediction.alphabet == SS3:
        assert "".join(lines) == prediction.sequence
    else:
        assert ("".join(lines[::2]), "".join(lines[1::2])) == (prediction.sequence, prediction.states)


def test_control_characters_do_not_break_the_svg():
    p = replace(spelled({ssp.Angles("<a>&\x01"): np.float32([0, 90])}), id="a\x01b", description="c\x02")
    assert {"a\ufffdb", "c\ufffd", "<a>&\ufffd"} <= set(texts(p))


@needs("pdftoppm")
def test_png_and_pdf_paint_each_state_over_its_own_residues(tmp_path):
    states = ("CHHHHHHHHHHHHCCEEEEEECHCECCHHHCEE" * 3)[:COLUMNS]
    ssp.write_predictions(with_states(states + "HHHH"), tmp_path / "p.png", tmp_path / "p.pdf")
    subprocess.run(["pdftoppm", "-scale-to-x", "2225", "-scale-to-y", "-1", "-singlefile", "p.pdf", "p"], cwd=tmp_path)
    for name in ("p.png", "p.ppm"):
        assert painted(tmp_path / name, *CARTOON, COLOURS) == states
        pixels = np.asarray(Image.open(tmp_path / name).convert("L"))
        assert (pixels[390:420, 190:] < 80).mean() > 0.05  # the fonts were found
        assert (pixels[CARTOON[0] * 5 // 2 : CARTOON[1] * 5 // 2, -30:] == 255).all()  # the row's end cuts the helix


def test_regions_and_observed_states_lie_on_their_own_residues(tmp_path):
    disorder, membrane = "1" * 13 + "0" * 67, "o" * 20 + "H" * 21 + "i" * 39
    ssp.write_predictions(spelled({SS3: "C" * 80, DISORDER: disorder, MEMBRANE: membrane}), tmp_path / "p.png")
    assert (
        painted(tmp_path / "p.png", 86, 94, {"D": ["#d5c6ee"], "M": ["#f5cf47"]})
        == "D" * 13 + "-" * 7 + "M" * 21 + "-" * 39
    )

    chain = StructureChain("1abc", "A", tuple(map(str, range(80))), "---" + "GGGHHHHEEEETS" + "C" * 64)
    ssp.write_predictions(replace(with_states("C" * 80), chain=chain), tmp_path / "p.png")
    assert painted(tmp_path / "p.png", 175, 199, COLOURS) == "---" + "H" * 7 + "E" * 4 + "C" * 66


def test_an_unsure_segment_is_paler_than_a_sure_one(tmp_path):
    p = with_states("E" * 10 + "C" * 10 + "E" * 10 + "C" * 10 + "E" * 10)
    p.probabilities[20:30], p.probabilities[40:] = [0.1, 0.65, 0.25], [0.25, 0.4, 0.35]
    ssp.write_predictions(p, tmp_path / "p.png")
    grey = Image.open(tmp_path / "p.png").convert("L")
    sure, fair, unsure = (grey.getpixel((2.5 * (LEFT + CELL * index), 1.25 * sum(CARTOON))) for index in (4, 24, 44))
    assert sure + 30 < fair < unsure - 30 < 200


def test_ambiguity_has_one_scale_whatever_the_peak():
    def bars(*ambiguity):
        p = with_states("CC")
        p.ambiguity[:] = ambiguity
        (chart,) = (node for node in parsed(p).iter() if node.get("fill") == "#d3a6c2")
        return [
            float(chart.get("transform").split()[1][:-1]) * int(step) for step in re.findall(r"V(\d+)h", chart.get("d"))
        ]

    assert (bars(0.025, 0.05), bars(0.025, 3)) == ([-3, -6], [-3, -12])


def test_a_chart_of_angles_rises_and_falls_from_zero():
    svg = written(spelled({ssp.Angles("phi"): np.float32([-178, 178, 92])}), "svg")
    assert 'd="M0 180V5h1V355h1V275h1V180z"' in svg


def test_the_legend_explains_every_lane_and_letter():
    p = with_tracks(EVERYTHING, length=80).against("H" * 80)
    words = [node.text for node in parsed(p).iter(f"{SVG}text") if node.get("text-anchor") == "end"]
    for lane in ["wanted", "membrane", "8 states", "confidence", "ambiguity", "disorder", "exposure", "phi", "psi"]:
        assert words.count(lane) == 2
    assert all(re.search(rf"[:,] {letter} \w", " ".join(texts(p))) for letter in SS8.letters)


def test_a_protein_with_no_membrane_segment_has_no_such_lane():
    assert "membrane" not in texts(spelled({SS3: "HHH", MEMBRANE: "iii"}))


@settings(max_examples=15)
@given(st.integers(-30, 9_990))
def test_the_ruler_has_every_round_number_on_its_own_residue(start):
    (row,) = parsed(made_up(length=80).numbered_from(start)).findall(f".//{SVG}svg")
    ticks = {int(tick[1].text): tick.get("transform") for tick in row[0]}
    assert ticks == {n: f"translate({(n - start) * CELL})" for n in range(start, start + 80) if n % 10 == 0}


@needs("pdftotext")
def test_a_pdf_has_pages_and_its_letters_are_text(tmp_path):
    p = replace(made_up("β-lactamase", 900, SS8), description="Class A")
    ssp.write_predictions(p, tmp_path / "p.pdf")
    text = pdf_text(tmp_path / "p.pdf").replace(" ", "")
    assert text.count("\f") == 2
    assert b"Helvetica" not in (tmp_path / "p.pdf").read_bytes()  # journals want every font embedded
    assert all(words in text for words in ("β-lactamase", "ClassA", "3₁₀helix", p.sequence[:80], p.sequence[880:]))


def test_png_refuses_a_protein_past_its_limit(tmp_path):
    with pytest.raises(ssp.InputError, match="use svg or html"):
        ssp.write_predictions(made_up(length=MAX_LENGTH + 1), tmp_path / "p.png")


def test_a_notebook_shows_the_same_drawing():
    assert written(made_up(), "svg") in made_up()._repr_html_()


def test_the_page_takes_under_15_bytes_a_residue(proteins):
    model = ssp.load()
    some = [model.predict((f"P{n:05}", sequence)) for n, sequence in enumerate(proteins[:60])]
    added = len(written(some, "html").encode()) - len(written(some[0], "html").encode())
    assert added / sum(map(len, some[1:])) < 15
