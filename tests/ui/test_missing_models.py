"""`streamlit run app.py`, on a machine that cannot get the models."""

import pytest
from playwright.sync_api import expect

from tests.ui.chat_page import button
from tests.ui.running_app import ROOT, RunningApp


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    command = ["streamlit", "run", str(ROOT / "app.py"), "--server.port"]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "hub"), "HF_HUB_CACHE": str(folder / "hub")}
    with RunningApp(folder, command=command, environment=offline, cache=folder / "cache") as running:
        yield running


def test_it_is_guarded_as_glassrag_serve_is(app):
    assert app.request("/").status == 200
    assert app.request("/", Host=f"rebound.test:{app.port}").status == 403


def test_the_page_says_what_failed_and_offers_to_try_again(visit):
    page = visit()
    expect(page.get_by_role("alert")).to_contain_text("could not be downloaded")
    expect(button(page, "Try loading the models again")).to_be_visible()
    expect(page.get_by_text("Your library is empty")).to_be_visible()
