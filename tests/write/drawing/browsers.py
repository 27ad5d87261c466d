"""Real browsers, driven as a user would. They are found on the PATH, and kept from the network."""

import base64
import os
import shutil
import subprocess

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

import ssp

os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true", MOZ_CRASHREPORTER_DISABLE="1")

RESIDUES = '#rows text[font-size="13"]'

# Where the browser really drew a residue's letter, which is independent of the page's own arithmetic.
_FIND_LETTER = """
const [selector, index] = arguments;
const line = [...document.querySelectorAll(selector)].find((line) => {
  const { start } = line.closest("div");
  return start <= index && index < start + line.textContent.length;
});
if (!line) return null;
const box = line.getExtentOfChar(index - line.closest("div").start);
const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
const [whole, drawn] = [line.getBBox(), line.getBoundingClientRect()];
const zoom = drawn.width / whole.width;
return [Math.round(drawn.left + (x - whole.x) * zoom), Math.round(drawn.top + (y - whole.y) * zoom)];
"""

_PASTE_BOX = """
const box = Object.assign(document.createElement("textarea"), { style: "position: fixed" });
return document.body.appendChild(box);
"""


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in [
        *("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu", "--disable-smooth-scrolling"),
        *("--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"),
    ]:
        options.add_argument(argument)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    for argument in ["--headless", "--width=1400", "--height=1000"]:
        options.add_argument(argument)
    for name, value in {
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
        "datareporting.policy.dataSubmissionEnabled": False,
        "toolkit.telemetry.enabled": False,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "network.dns.disabled": True,
    }.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def pdf_text(path):
    return subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, text=True, check=True).stdout


class Page:
    def __init__(self, browser, path, downloads):
        self.browser, self.path, self.downloads = browser, path, downloads

    def open(self, predictions):
        ssp.write_predictions(predictions, self.path)
        self.load()

    def load(self, address=""):
        self.browser.get(self.path.as_uri() + address)
        self.wait(lambda: self.texts(RESIDUES))

    def resize(self, width, height=900, zoom=1):
        """Zooming is, to a page, a window of fewer and larger pixels."""
        metrics = {"width": width // zoom, "height": height // zoom, "deviceScaleFactor": zoom, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def wait(self, condition):
        return WebDriverWait(self.browser, 60, poll_frequency=0.05).until(lambda _: condition())

    def wait_for(self, prediction):
        self.wait(lambda: self.text("#id") == prediction.id and self.texts(RESIDUES))
        assert "".join(self.texts(RESIDUES)) in prediction.sequence

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)", selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def type(self, selector, *keys):
        self.one(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, *keys)

    def press(self, *keys, holding=None):
        actions = ActionChains(self.browser, duration=0)
        (actions.key_down(holding).send_keys(*keys).key_up(holding) if holding else actions.send_keys(*keys)).perform()

    def focused(self):
        return self.run("return document.activeElement.id")

    def letter(self, index):
        return self.wait(lambda: self.run(_FIND_LETTER, RESIDUES, index))

    def hover(self, index):
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*self.letter(index))
        actions.perform()
        return self.tooltip()

    def drag(self, start, end):
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        actions.perform()

    def tooltip(self):
        assert self.one("#tooltip").is_displayed()
        title, *cells = self.texts("#tooltip span")
        return title, dict(zip(cells[::3], cells[2::3], strict=True))

    def paste(self):
        box = self.run(_PASTE_BOX)
        box.send_keys(Keys.CONTROL, "v")
        return self.run("arguments[0].remove(); return arguments[0].value", box)

    def download(self, button, name):
        path = self.downloads / name
        self.one(button).click()
        self.wait(lambda: path.exists() and path.stat().st_size and not [*self.downloads.glob("*.part")])
        return path.replace(self.path.with_name(name))

    def print(self):
        path = self.path.with_suffix(".pdf")
        path.write_bytes(base64.b64decode(self.browser.print_page()))
        return path
