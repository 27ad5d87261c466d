import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import ssp
from ssp.core.places import StructureChain
from ssp.core.targets import SS8
from tests.made_up import AWKWARD_IDS, OWN_LABELS, made_up, needs, written
from tests.write.drawing.browsers import RESIDUES, pdf_text
from tests.write.made_up_tracks import EVERYTHING, LARGE, TINY, with_tracks

in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)

FULL = replace(with_tracks(EVERYTHING, "sp|P1|FULL", length=230), description="A & <b>protein</b>")
FEW = [made_up(f"P{n}", 300, seed=n) for n in range(4)]


def in_a_structure(prediction):
    numbers = ("", "", "59", "60", "60A", *map(str, range(61, 56 + len(prediction))))
    return replace(prediction, chain=StructureChain("1abc", "A", numbers, ("--" + "GGGEEC" * 99)[: len(prediction)]))


def test_names_show_and_are_found(page):
    names = ["Hemoglobin alpha", "Apomyoglobin", "Myoglobin OS=Homo sapiens", ""]
    named = [replace(p, description=name) for p, name in zip(FEW, names, strict=True)]
    page.open(named)
    assert page.one("h1").text == "P0 Hemoglobin alpha"
    page.type("#search", "myoglobin")
    assert page.texts("#list .description") == [names[2], names[1]]
    page.wait_for(named[2])
    page.type("#search", "homo myo")
    assert page.texts("#list .name") == ["P2"]
    page.type("#search", "nothing")
    assert page.text("#count") == "0 of 4 proteins"


@in_both_browsers
def test_a_selection_copies_residues_and_nothing_else(page):
    page.open(FULL)
    for first, last in [(70, 89), (124, 90)]:
        x, y = page.letter(first)
        page.drag((x, y + 60 * (first > last)), page.letter(last))  # the second begins on a chart, a row below
        wanted = FULL.sequence[min(first, last) : max(first, last) + 1]
        assert page.run("return getSelection().toString()") == wanted
        page.press("c", holding=Keys.CONTROL)
        assert page.paste() == wanted
    page.one("#copy").click()
    assert page.paste() == FULL.sequence
    page.one("#copy-selection").click()
    assert page.paste() == FULL.sequence[90:125]
    page.drag(page.letter(3), page.letter(3))
    page.press("a", "c", holding=Keys.CONTROL)
    assert page.paste() == FULL.sequence
    page.one("h1").click()
    page.press("a", "c", holding=Keys.CONTROL)
    assert FULL.id in (everything := page.paste()) and FULL.sequence[:10] not in everything


@in_both_browsers
def test_the_picture_and_the_table_can_be_taken_away(page, tmp_path):
    p = in_a_structure(FULL)
    page.open([other := with_tracks(EVERYTHING, "other", 7), p])
    page.wait_for(other)
    page.one("#list > :last-child").click()
    page.wait_for(p)
    assert page.download("#svg", "sp_P1_FULL.svg").read_text(encoding="utf-8") == written(p, "svg")

    ssp.write_predictions(p, tmp_path / "file.png")
    ours, theirs = (Image.open(path) for path in (tmp_path / "file.png", page.download("#png", "sp_P1_FULL.png")))
    assert theirs.size == pytest.approx(ours.size, abs=1)
    coarse = [np.asarray(each.convert("L").resize((45, 60), Image.Resampling.BOX)).ravel() for each in (ours, theirs)]
    assert np.corrcoef(*coarse)[0, 1] > 0.9  # the fonts may differ

    rows = list(csv.DictReader(page.download("#table", "sp_P1_FULL.csv").read_text(encoding="utf-8").splitlines()))
    table = {name: [row[name] for row in rows] for name in rows[0]}
    assert tuple(table["position"]) == p.chain.numbers
    assert ["".join(table[name]) for name in ("residue", "8 states", "membrane")] == [p.sequence, p.ss8, p.membrane]
    assert np.float32(table["exposure"]) == pytest.approx(p.rsa, abs=0.0051)
    assert np.float32(table["phi"]) == pytest.approx(p.phi, abs=0.51)


@needs("pdftotext")
@in_both_browsers
def test_print_has_every_row_and_the_whole_id_and_says_what_it_leaves_out(page):
    long = made_up("".join(f"contig{n}_" for n in range(20)), 1_000)
    page.open([long, *FEW])
    text = pdf_text(page.print())
    assert "one of 5 proteins in the report. The others are not printed" in text
    assert text.count("\f") > 1
    squeezed = re.sub(r"\s", "", text)
    assert long.id in squeezed
    assert all(long.sequence[start : start + 80] in squeezed for start in range(0, 1_000, 80))
    assert "Copysequence" not in squeezed


def test_rows_wrap_to_the_window(page):
    page.open([FULL, replace(FULL, id="x" * 300)])
    for width, zoom, columns in [(900, 1, 50), (390, 1, 30), (1400, 2, 60), (390, 2, 10), (1400, 1, 100)]:
        page.resize(width, 1200, zoom)
        page.run("document.getElementById('rows').scrollIntoView()")
        page.wait(lambda columns=columns: page.texts(RESIDUES)[:1] == [FULL.sequence[:columns]])
        assert page.letter(columns - 1)[0] < width / zoom
        assert page.letter(1)[0] - page.letter(0)[0] >= 9
        assert page.hover(columns + 2)[0] == f"{FULL.sequence[columns + 2]}{columns + 3}"
        assert page.run(
            "return [...document.querySelectorAll('html, #app, main')].every((n) => n.scrollWidth <= n.clientWidth)"
        )


def test_the_keyboard_reaches_any_protein_and_any_residue(page):
    many = [made_up(f"Protein{n}", 130, seed=n) for n in range(400)]
    page.open(many)
    page.press(Keys.TAB, Keys.TAB)
    assert page.focused() == "list"
    page.press(Keys.TAB)
    assert page.focused() == "find"
    page.press(Keys.TAB, holding=Keys.SHIFT)
    page.press(Keys.END, Keys.ARROW_UP, Keys.ARROW_UP)
    page.wait_for(p := many[397])
    page.press(Keys.ENTER)
    assert (page.focused(), page.text("#id"), page.text("[aria-selected] .name")) == ("canvas", p.id, p.id)
    page.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_DOWN)
    assert page.tooltip()[0] == f"{p.sequence[102]}103"
    page.press(Keys.END, holding=Keys.SHIFT)
    assert page.run("return getSelection().toString()") == p.sequence[102:]


def test_scrolling_the_list_reaches_proteins_on_both_sides(page):
    ssp.write_predictions([made_up(f"P{n}", 5) for n in range(450)], page.path)
    page.load("#protein=P250")
    assert len(page.texts("#list .name")) < 450
    for top, name in [(0, "P0"), (10**6, "P449")]:
        scroll = f"document.getElementById('list').scrollTop = {top}"
        page.wait(lambda scroll=scroll, name=name: page.run(scroll) or name in page.texts("#list .name"))
    assert page.texts("#list .name") == [f"P{n}" for n in range(450)]


def test_the_tooltip_follows_a_wheel_scroll(page):
    p = made_up(length=2_500)
    page.open(p)
    page.hover(10)
    x, y = page.letter(10)
    ActionChains(page.browser).scroll_from_origin(
        ScrollOrigin.from_viewport(x, y), 0, page.letter(210)[1] - y
    ).perform()
    page.wait(lambda: page.tooltip()[0] == f"{p.sequence[210]}211")


def test_reload_back_and_a_bookmark_keep_the_protein(page):
    twin = replace(FEW[3], id="P1")
    page.open([*FEW[:3], twin])
    for place, p in [(3, FEW[2]), (4, twin)]:
        page.one(f"#list > :nth-child({place})").click()
        page.wait_for(p)
    page.type("#find", "271-275", Keys.ENTER)
    page.browser.refresh()
    page.wait_for(twin)
    assert page.text("#selected") == twin.sequence[270:275]
    for p in (FEW[2], FEW[0]):
        page.browser.back()
        page.wait_for(p)
    page.load("#protein=P1")
    page.wait(lambda: page.texts(RESIDUES)[:1] == [FEW[1].sequence[:100]])


def test_going_to_a_position_a_motif_or_a_place_on_the_overview(page):
    p = replace(made_up(length=3_000), sequence="A" * 1_500 + "NGSNPS" + "A" * 1_000 + "NKT" + "A" * 491)
    page.open(p.numbered_from(101))
    assert [text for text in page.texts("#overview text") if text.isdigit()] == [
        "101",
        "3100",
        "500",
        "1000",
        "1500",
        "2000",
        "2500",
    ]
    for query, status, index in [
        ("2900", "A2900", 2_799),
        ("g1602 - 1604", "G1602–N1604 · 3 residues", 1_501),
        ("n[^P][st]", "N1601–S1603 · 3 residues · match 1 of 2", 1_500),
        ("N[^P][ST]", "N2607–T2609 · 3 residues · match 2 of 2", 2_506),
        ("NxSN", "N1601–N1604 · 4 residues", 1_500),
    ]:
        page.type("#find", query, Keys.ENTER)
        assert page.text("#status") == status
        assert 200 < page.letter(index)[1] < 900
    for query in ["50", "W1602", "(a*)*b"]:
        page.type("#find", query, Keys.ENTER)
        assert page.text("#status") == "Not in this protein"
    tick = page.run("return [...document.querySelectorAll('#overview text')].find((n) => n.textContent == '2000')")
    ActionChains(page.browser, duration=0).click(tick).perform()
    assert int(page.text("#status")[1:]) == pytest.approx(2_000, abs=10)


def test_a_half_copied_file_says_so_and_shows_what_it_has(page):
    page.open([made_up(f"P{n}", 5_000) for n in range(6)])
    assert not page.one("#incomplete").is_displayed()
    whole = page.path.read_text(encoding="utf-8")
    batches = [match.start() for match in re.finditer('class="batch"', whole)]
    for size, words in [
        (batches[2] + 5_000, "incomplete: only 4 of its proteins"),
        (batches[1] + 20, "incomplete: only 2 of its proteins"),
        (batches[0] + 5_000, "incomplete: only 0 of its proteins"),
        (whole.index("</svg>"), "incomplete"),
    ]:
        page.path.write_text(whole[:size], encoding="utf-8")
        page.browser.refresh()
        assert words in page.one("#incomplete").text


def test_without_scripts_the_first_protein_shows(page):
    ssp.write_predictions(FEW, page.path)
    page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        page.browser.get(page.path.as_uri())
        shown = page.one("body").text
    finally:
        page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert "only its first protein" in shown and FEW[0].sequence[240:] in shown
    assert "incomplete" not in shown


def test_hover_gives_every_track_and_the_authors_number(page):
    p = in_a_structure(FULL)
    page.open(p)
    assert page.hover(0)[0] == f"{p.sequence[0]} (unresolved)"
    title, values = page.hover(4)
    assert title == f"{p.sequence[4]}60A"
    assert [values.pop(name) for name in ("structure", "8 states", "membrane")] == [p.ss3[4], p.ss8[4], p.membrane[4]]
    assert values.pop("observed") == "H"
    assert [float(values.pop(name)) for name in ("phi", "psi")] == pytest.approx([p.phi[4], p.psi[4]], abs=0.51)
    assert float(values.pop("ambiguity")) == pytest.approx(p.ambiguity[4], abs=0.00051)
    assert list(values) == ["P(helix)", "P(strand)", "P(coil)", "confidence", "exposure", "disorder"]
    expected = [*p.probabilities[4], p.confidence[4], p.rsa[4], p.disorder[4]]
    assert list(map(float, values.values())) == pytest.approx(expected, abs=0.0051)
    lanes = {text for text in page.texts("#rows > :first-child > svg > g > text") if not text.isdigit()} - {""}
    assert lanes | {"structure", "regions"} == set(page.texts("#legend dt"))


def test_a_model_of_numbers_alone_has_a_page(page):
    p = with_tracks([TINY, LARGE])
    page.open([p, p])
    _, values = page.hover(3)
    assert list(values) == ["ambiguity", "tiny", "large"]
    assert float(values["tiny"]) == pytest.approx(p.tracks["tiny"].values[3], abs=4e-5 / 200)
    assert float(values["large"]) == pytest.approx(p.tracks["large"].values[3], abs=110_000 / 200)


def test_users_text_stays_text(page):
    ids = ["</title></script><!--", "<:width>", *AWKWARD_IDS]
    targets = [OWN_LABELS, ssp.Angles("=<img src=x>")]
    awkward = [replace(with_tracks(targets, id, 40, seed), description=id * 2) for seed, id in enumerate(ids)]
    page.open(awkward)
    assert (page.texts("#list .name"), page.texts("#list .description")) == (ids, [id * 2 for id in ids])
    for prediction in awkward[1:]:
        page.one("#list").send_keys(Keys.ARROW_DOWN)
        page.wait_for(prediction)
    page.browser.refresh()
    page.wait_for(awkward[-1])
    assert "=<img src=x>" in page.texts("#legend dt")
    assert page.texts("img") == [] and len(page.texts("script:not([type='text/plain'])")) == 1
    heading, *rows = csv.reader(page.download("#table", "β-lactamase.csv").read_text(encoding="utf-8").splitlines())
    assert heading[-1] == "'=<img src=x>"
    assert "".join(row[2] for row in rows) == awkward[-1].states


def test_a_long_protein_fills_only_the_rows_in_sight_keeps_its_place_and_gives_no_png(page):
    page.open(made_up(length=35_000, alphabet=SS8))
    assert len(page.texts(RESIDUES)) < 30
    page.type("#find", "20000", Keys.ENTER)
    page.resize(900)
    page.wait(lambda: {len(line) for line in page.texts(RESIDUES)} == {80})
    assert 0 < page.letter(19_999)[1] < 900
    page.one("#png").click()
    assert "Take the SVG" in page.text("#status")
