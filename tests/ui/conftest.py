"""Chromium, and the app for it to open. Starting the app costs seconds, so a test module shares one."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.ui.running_app import RunningApp

LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
WAIT_MILLISECONDS = int(os.environ.get("GLASSRAG_TEST_WAIT", 60_000))
# Without a GPU, drawing Streamlit's pulsing placeholders is a fifth of the work of opening a page.
NO_ANIMATION = """
const still = new CSSStyleSheet();
still.replaceSync("*, ::before, ::after { animation-duration: 0s !important; transition-duration: 0s !important }");
document.adoptedStyleSheets.push(still);
"""


def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="package")
def chromium():
    with sync_playwright() as playwright:
        # The headless shell is the same engine without the browser's own interface, which is slow to start.
        installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        path = installed or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("Chromium is missing: run `playwright install chromium`")
        expect.set_options(timeout=WAIT_MILLISECONDS)
        # No name resolves but the hosted app's, so a stray request is seen but goes nowhere.
        offline = "--host-resolver-rules=MAP docs.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        no_emulated_gpu = "--disable-gpu"
        true_widths = "--font-render-hinting=none"  # the shell would round each letter's, unlike the browser
        browser = playwright.chromium.launch(executable_path=path, args=[offline, no_emulated_gpu, true_widths])
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """With the fake models and an empty library. A module that needs other settings defines its own `app`."""
    with RunningApp(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def visit(chromium, app):
    """`visit("/library", dark=True, phone=True)` opens a page in a new browser session.

    The test fails if a page asks for anything that is not the app's, or if the app logs a traceback.
    """
    contexts, strays = [], []
    logged = len(app.log)

    def note(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.netloc != f"127.0.0.1:{app.port}":
            strays.append(request.url)

    def open_page(path="", dark=False, phone=False, korean=False):
        context = chromium.new_context(
            viewport=PHONE if phone else LAPTOP,
            color_scheme="dark" if dark else "light",
            locale="ko-KR" if korean else "en-US",
        )
        contexts.append(context)
        context.set_default_timeout(WAIT_MILLISECONDS)
        context.add_init_script(NO_ANIMATION)
        context.on("request", note)
        page = context.new_page()
        page.goto(app.url + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert strays == []
    assert "Traceback" not in app.log[logged:], app.log[logged:]
