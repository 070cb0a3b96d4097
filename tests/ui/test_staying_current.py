"""The app watches a folder with no page open. The Library then shows what changed, and adds a web page."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.graph.world import PAGES, WEB, until
from tests.library.support import texts, write
from tests.ui.chat_page import ask, beside, button, web_settings
from tests.ui.contrast import faint_texts
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb


@pytest.fixture(scope="module")
def web():
    with LoopbackWeb(PAGES) as server:
        yield server


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    with RunningApp(tmp_path_factory.mktemp("app"), environment={"QUIET_SECONDS": "0"}, **web_settings(web)) as running:
        yield running


def test_a_changed_file_leads_to_its_comparison_and_a_page_is_cited_with_its_address(app, visit, web):
    write("folder/<b>rent.txt", "The rent is 900 euros.")
    with beside(app) as session:
        session.sync(Path("folder"))
        write("draft.txt", "The rent is 950 euros.").replace("folder/<b>rent.txt")
        until(lambda: "950" in texts(session.library)["<b>rent.txt"])
    page = visit("/library")
    page.get_by_role("tab", name="Web pages").click()
    page.get_by_label("Web address").fill(url := web.page_url("Otters"))
    page.keyboard.press("Enter")
    button(page, "Fetch again").click()
    expect(page.get_by_role("tabpanel", name="Web pages")).to_contain_text("Unchanged Otters")

    page.get_by_role("tab", name="Changes").click()
    rows = page.locator("[class*=st-key-event_]")
    expect(rows).to_contain_text(["Added Otters", "Updated <b>rent.txt", "by a sync"])
    assert faint_texts(page) == []
    page.get_by_role("link", name="See what changed").click()
    expect(page.locator(".change del, .change ins")).to_have_text(["900", "950"])

    page.get_by_role("link", name="Chat").click()
    ask(page, WEB).get_by_role("button", name="[1]").click()
    expect(page.get_by_role("link", name=url)).to_have_attribute("href", url)

    page.get_by_role("link", name="Library").click()
    page.get_by_role("tab", name="Changes").click()
    button(page, "Erase this list and the earlier texts").click()
    button(page, "Erase for good").click()
    expect(page.get_by_text("Nothing has changed lately")).to_be_visible()
