import re

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from pipeline.errors import ModelError
from pipeline.session import Session
from pipeline.settings import Settings
from pipeline.storage.preferences import read_preferences
from tests.answers.scripted_llm import ScriptedLLM
from tests.fakes import FakeEmbedder, FakeModels
from tests.ui.chat_page import choose
from tests.ui.contrast import faint_texts
from tests.ui.running_app import RunningApp

KEY = "a-key-for-the-first-server"


def page_script(session):
    from pipeline.ui.settings_page.page import show

    show(session)


class Page:
    """The page without a browser, over a Session that reads the environment as it is now."""

    def __init__(self):
        self.session = Session(models=FakeModels())
        self.app = AppTest.from_function(page_script, args=(self.session,), default_timeout=60).run()

    def field(self, label):
        return next(each for each in self.app.text_input if each.label.startswith(label))

    def submit(self, button, **fields):
        for label, value in fields.items():
            self.field(label.replace("_", " ")).set_value(value)
        next(each for each in self.app.button if each.label.startswith(button)).click().run()
        assert not self.app.exception

    def said(self, kind):
        return " ".join(each.value for each in getattr(self.app, kind)).replace("\\", "")


@pytest.fixture
def open_page():
    pages = []
    yield lambda: pages.append(Page()) or pages[-1]
    for page in pages:
        page.session.close()


def test_opening_the_page_chooses_nothing_and_names_the_keyless_chain(open_page):
    page = open_page()
    assert "goes to DuckDuckGo, and to Wikipedia if that fails" in page.said("caption")
    assert read_preferences(page.session.parts.database) == {}


def test_a_provider_says_that_it_lacks_its_key_until_it_has_one(open_page):
    page = open_page()
    page.app.selectbox[0].set_value("brave").run()
    assert "until this provider has a key" in page.said("warning")
    page.submit("Use this key", Brave_key=KEY)
    assert (page.said("warning"), page.session.settings.brave_key) == ("", KEY)


def test_a_key_from_the_environment_locks_the_address_too(open_page, monkeypatch):
    monkeypatch.setenv("GLASSRAG_LLM_KEY", KEY)
    page = open_page()
    assert page.field("Server address").disabled
    assert page.field("Server key").value == ""


def test_a_value_from_the_environment_is_locked_and_its_password_hidden(open_page, tmp_path):
    variables = "GLASSRAG_THRESHOLD=0.7\nGLASSRAG_WEB_PROVIDER=searxng\nGLASSRAG_SEARXNG_URL=http://me:word@127.0.0.1:9"
    (tmp_path / ".env").write_text(variables)
    page = open_page()
    assert (page.app.slider[0].value, page.app.slider[0].disabled) == (0.7, True)
    assert "cannot be changed here" in page.said("caption") and "GLASSRAG_" not in page.said("caption")
    assert page.field("SearXNG address").value == "http://127.0.0.1:9"


@pytest.mark.parametrize(
    ("address", "said"), [("localhost:11434", "must be an address"), ("http://me:word@127.0.0.1:9", "is not stored")]
)
def test_a_bad_address_is_refused_and_left_to_be_corrected(open_page, address, said):
    page = open_page()
    page.submit("Connect", Server_address=address)
    assert said in page.said("error")
    assert (page.session.llm, page.field("Server address").value) == (None, address)


def test_an_embedding_model_is_adopted_only_if_it_loads(open_page, monkeypatch):
    def models(settings):
        if settings.embedding_model == "mistyped":
            raise ModelError("There is no such model.")
        return FakeModels(FakeEmbedder(identity=settings.embedding_model))

    monkeypatch.setattr("pipeline.ui.settings_page.page.Models", models)
    monkeypatch.setattr("pipeline.graph.parts.Models", models)
    page = open_page()
    page.submit("Change and rebuild", Embedding_model="mistyped")
    assert "no such model" in page.said("error")
    assert read_preferences(page.session.parts.database) == {}
    page.submit("Change and rebuild", Embedding_model="another")
    assert page.session.parts.models.embedder.identity == "another"


def test_the_tuning_is_saved_and_has_a_way_back_to_the_default(open_page):
    page = open_page()
    for label, name, value in (("Keyword weight", "keyword_weight", 2.0), ("Passage size", "passage_size", 100)):
        next(each for each in page.app.number_input if each.label == label).set_value(value)
        page.submit("Change and cut") if name == "passage_size" else page.app.run()
        assert getattr(page.session.settings, name) == value
        page.submit("Back to the default")
        assert getattr(page.session.settings, name) == getattr(Settings, name)


def test_a_prompt_that_lacks_something_is_refused_and_left_to_be_corrected(open_page, monkeypatch):
    with ScriptedLLM() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        page = open_page()
        for typed, stored in (("Cite like [1].", None), ("Cite like [1], or say NO_ANSWER.",) * 2):
            page.app.text_area[0].set_value(typed)
            page.submit("Save the prompt")
            assert (page.session.settings.answer_prompt, page.app.text_area[0].value) == (stored, typed)
            assert ("mentions NO_ANSWER" in page.said("error")) == (not stored)
        page.submit("Back to the default")
        assert page.app.text_area[0].value.startswith("Answer from the passages")


def test_span_export_without_a_collector_says_that_nothing_is_sent(open_page, monkeypatch):
    monkeypatch.delenv("OTEL_EXPORTER_OTLP_ENDPOINT", raising=False)
    page = open_page()
    page.app.toggle[0].set_value(True).run()
    assert page.session.settings.otel
    assert "nothing is sent" in page.said("warning")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """With no provider fixed. These tests ask no question, so nothing is searched."""
    with RunningApp(tmp_path_factory.mktemp("app"), web_provider=None, searxng_url=None) as running:
        yield running


def test_choices_survive_a_restart_and_keys_do_not(app, visit):
    page = visit("/settings")
    page.get_by_text("Never searches the web.").wait_for()
    page.get_by_text("Off", exact=True).click()
    choose(page, "Provider", "Tavily")
    expect(page.get_by_text("goes to Tavily and no other provider")).to_be_visible()
    page.get_by_label("Tavily key").fill(KEY)
    page.get_by_role("button", name="Use this key").click()
    expect(page.get_by_placeholder("A key is set")).to_have_value("")

    with ScriptedLLM("OK") as server:
        page.get_by_label("Server address").fill(server.url)
        page.get_by_label("Server key").fill(KEY)
        page.get_by_role("button", name="Connect and list models").click()
        page.get_by_text("lists 2 models").wait_for()
        page.get_by_role("button", name="Use this model").scroll_into_view_if_needed()
        choose(page, "Model", "scripted")
        page.get_by_role("button", name="Use this model").click()
        page.get_by_role("button", name="Test the connection").click()
        expect(page.get_by_text("replied in")).to_contain_text("scripted at 127.0.0.1")
        assert server.keys == [f"Bearer {KEY}"] * 2

    app.stop()
    assert not [file for file in app.folder.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
    app.start()
    page = visit("/settings", dark=True, phone=True)
    expect(page.get_by_role("radio", name="Off")).to_be_checked()
    expect(page.get_by_label("Server address")).to_have_value(server.url)
    expect(page.get_by_text("key was kept only until Glassrag stopped")).to_have_count(2)
    expect(page.get_by_label("Tavily key")).not_to_have_attribute("placeholder", "A key is set")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_language_is_chosen_on_the_page_and_handed_back_to_the_browser(visit):
    page = visit("/settings")
    main = page.get_by_test_id("stMain")
    page.get_by_text("한국어").click()
    expect(main).to_contain_text("스팬에는 질문, 답변")
    expect(page.get_by_role("link", name="라이브러리")).to_be_visible()
    assert not re.search("[a-z]{3,} [a-z]{3,}|GLASSRAG_|OTEL_", main.inner_text())
    assert faint_texts(page) == []
    page.get_by_text("브라우저와 같게").click()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
