import shutil
from contextlib import ExitStack
from functools import cache

import pytest

from tests.write.drawing import browsers

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """Starts each browser once, when it is first asked for."""
    with ExitStack() as stack:

        @cache
        def launch(name):
            if not all(map(shutil.which, PROGRAMS[name])):
                pytest.skip(f"needs {' and '.join(PROGRAMS[name])}")
            downloads = tmp_path_factory.mktemp(name)
            return stack.enter_context(getattr(browsers, name)(downloads)), downloads

        yield launch


@pytest.fixture
def page(request, launch, tmp_path):
    """In Chromium, unless the test names a browser."""
    name = getattr(request, "param", "chromium")
    browser, downloads = launch(name)
    page = browsers.Page(browser, tmp_path / "page.html", downloads)
    if name == "chromium":
        page.resize(1400)
    yield page
    if name == "chromium":
        # A script error, or any fetch that the page's policy blocked, would be logged.
        assert browser.get_log("browser") == []
