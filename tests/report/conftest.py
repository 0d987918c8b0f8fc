"""Real browsers: Debian's Chromium and Firefox, or any others on PATH."""

import shutil
from contextlib import contextmanager

import pytest

import reportgen

PROGRAMS = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    from playwright.sync_api import sync_playwright

    if not (path := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        pytest.skip(f"{request.param} is not on PATH")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if request.param == "firefox" else None  # the stock browser, over WebDriver BiDi
        with getattr(playwright, request.param).launch(executable_path=path, channel=channel) as launched:
            yield launched


@pytest.fixture
def chromium_only(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be made to emulate this")


@pytest.fixture
def opened(browser):
    """Opens a config's page, and fails on any console error or request."""

    @contextmanager
    def page_of(source, **context):
        (path,) = reportgen.render(reportgen.evaluate(source), "out", ["html"])
        url, faults = path.absolute().as_uri(), []
        with browser.new_context(**context) as session:
            page = session.new_page()
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(error))
            page.on(
                "request", lambda own: own.url.startswith((url, "data:", "blob:", "about:")) or faults.append(own.url)
            )
            page.goto(url)
            yield page
        assert faults == []

    return page_of
