import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

import ssp
from ssp.core.targets import SS8
from tests.made_up import AWKWARD_IDS, OWN_LABELS, made_up, needs
from tests.write.made_up_tracks import EVERYTHING, TINY, with_tracks

pytestmark = needs("chromium", "chromedriver")

# Where the browser really drew a residue's letter, which is independent of the page's own arithmetic.
FIND_LETTER = """
let index = arguments[0];
for (const line of document.querySelectorAll('#drawing text[font-size="13"]')) {
  if (index >= line.textContent.length) { index -= line.textContent.length; continue; }
  line.scrollIntoView({ block: "center" });
  const box = line.getExtentOfChar(index);
  const centre = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
  const point = centre.matrixTransform(line.getScreenCTM());
  return [Math.round(point.x), Math.round(point.y)];
}
"""


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def open(self, predictions):
        ssp.write_predictions(predictions, self.path)
        self.browser.get(self.path.as_uri())
        self.wait(lambda: self.all("#overview svg"))

    def wait(self, condition):
        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return Array.from(document.querySelectorAll(arguments[0]), (node) => node.textContent)"
        return self.browser.execute_script(script, selector)

    def search(self, text):
        self.all("#search")[0].send_keys(Keys.CONTROL, "a", Keys.NULL, text)

    def wait_for(self, prediction):
        self.wait(lambda: self.texts("#id") == [prediction.id])
        assert "".join(self.texts('#drawing text[font-size="13"]')) == prediction.sequence

    def hover(self, index):
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*self.browser.execute_script(FIND_LETTER, index))
        actions.perform()
        assert self.all("#tooltip")[0].is_displayed()
        title, *cells = self.texts("#tooltip span")
        return title, dict(zip(cells[::3], cells[2::3], strict=True))


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1300,900"]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path / "page.html")
    # A script error, or any fetch that the page's policy blocked, would be logged.
    assert browser.get_log("browser") == []


def test_hover_gives_the_values_of_the_residue_under_the_pointer(page):
    p = made_up(length=2_500, alphabet=SS8)
    page.open(p)
    for index in [0, 79, 80, 1_234, 2_499]:
        title, values = page.hover(index)
        state = {"H": "helix", "E": "strand", "C": "coil"}[p.ss3[index]]
        assert title == f"{p.sequence[index]}{index + 1} · {state}"
        assert values.pop("8 states") == p.ss8[index]
        assert list(values) == ["helix", "strand", "coil", "confidence", "ambiguity"]
        *shares, ambiguity = map(float, values.values())
        assert shares == pytest.approx([*p.probabilities[index], p.confidence[index]], abs=0.0051)
        assert ambiguity == pytest.approx(p.ambiguity[index], abs=0.00051)


def test_search_and_keys_reach_any_of_a_thousand_proteins(page):
    many = [made_up(f"Protein{n}", 30, seed=n) for n in range(999, -1, -1)]
    page.open(many)
    assert page.texts("#count") == ["1,000 proteins"]
    assert len(page.all("#list button")) < 1000
    page.search("protein77")
    assert page.texts("#list .name") == ["Protein77", *(f"Protein{n}" for n in range(779, 769, -1))]
    page.wait_for(many[999 - 77])
    page.all("#search")[0].send_keys(Keys.ARROW_DOWN)
    page.wait_for(many[999 - 779])
    page.search("nothing")
    assert page.texts("#count") == ["0 of 1,000 proteins"]


def test_ids_and_labels_full_of_markup_stay_text(page):
    ids = ["</title></script><!--", *AWKWARD_IDS]
    awkward = [made_up(id, alphabet=OWN_LABELS, seed=seed) for seed, id in enumerate(ids)]
    page.open(awkward)
    assert page.texts("#list .name") == ids
    for button, prediction in zip(page.all("#list button"), awkward, strict=True):
        page.browser.execute_script("arguments[0].click()", button)
        page.wait_for(prediction)
    assert list(page.hover(3)[1])[: len(OWN_LABELS)] == list(OWN_LABELS.letters)
    assert page.all("img") == []
    assert len(page.all("script:not([data-id])")) == 1


def test_hover_gives_every_further_track(page):
    p = with_tracks(EVERYTHING[::-1])
    page.open(p)
    _, values = page.hover(85)
    assert (values["membrane"], values["8 states"]) == (p.membrane[85], p.ss8[85])
    for name in ["rsa", "phi", "psi", "disorder"]:
        assert float(values[name]) == pytest.approx(getattr(p, name)[85], abs=0.0051)


def test_a_model_of_numbers_alone_has_a_page(page):
    p = with_tracks([TINY])
    page.open([p, p])
    assert page.texts("#list .length") == ["100", "100"]
    title, values = page.hover(3)
    assert (title, list(values)) == (f"{p.sequence[3]}4", ["ambiguity", "tiny"])
    assert float(values["tiny"]) == pytest.approx(p.states[3], rel=0.01)
