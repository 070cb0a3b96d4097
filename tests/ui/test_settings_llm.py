"""Connecting a language model on the settings page."""

import keyring
import pytest
from keyring.backend import KeyringBackend
from playwright.sync_api import expect

from pipeline.llm import discovery
from pipeline.storage.preferences import read_preferences
from tests.answers.scripted_llm import MODEL, Reply, ScriptedLLM
from tests.ui.running_app import RunningApp
from tests.ui.test_settings_page import KEY, open_page  # noqa: F401
from tests.web.loopback import Response, Server


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.entries = {}

    def get_password(self, service, name):
        return self.entries.get(name)

    def set_password(self, service, name, password):
        self.entries[name] = password

    def delete_password(self, service, name):
        del self.entries[name]


@pytest.fixture
def system_keyring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", MemoryKeyring())
    return keyring.get_keyring()


@pytest.fixture
def start(request):
    """Opens the page as after a restart."""
    return request.getfixturevalue("open_page")


def select(page, label, value):
    next(each for each in page.app.selectbox if each.label == label).set_value(value).run()


def use(page, server, key=""):
    page.submit("Connect", Server_address=server.url, Server_key=key)
    select(page, "Model", MODEL)
    page.submit("Use this model")


def test_a_failed_or_unfinished_attempt_leaves_the_working_connection_alone(start):
    page = start()
    refusing = Server({"/v1/models": Response(status=401)})
    with ScriptedLLM() as working, ScriptedLLM(Reply("out of memory", status=500)) as broken, refusing:
        use(page, working, KEY)
        before = page.session.settings, read_preferences(page.session.parts.database)
        page.submit("Connect", Server_address=refusing.url, Server_key="a-wrong-key")
        assert "refused the key" in page.said("error")
        use(page, broken)
        assert "out of memory" in page.said("error")
    assert (page.session.settings, read_preferences(page.session.parts.database)) == before
    assert (before[0].llm_url, before[0].llm_model, before[0].llm_key) == (working.url, MODEL, KEY)


def test_a_key_stays_with_its_server(start, system_keyring):
    page = start()
    with ScriptedLLM() as first, ScriptedLLM() as second:
        use(page, first, KEY)
        use(page, first)
        use(page, second)
    assert (first.keys, second.keys) == ([f"Bearer {KEY}"] * 2, [None])
    assert system_keyring.entries == {}


def test_a_key_in_the_keyring_outlives_a_restart_until_disconnecting(start, system_keyring, settings):
    with ScriptedLLM() as server:
        use(start(), server, KEY)
        page = start()
        page.submit("Test the connection")
    assert server.keys == [f"Bearer {KEY}"] * 2
    assert not [file for file in settings.home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
    page.submit("Disconnect")
    assert (page.session.llm, system_keyring.entries, read_preferences(page.session.parts.database)) == (None, {}, {})


def test_a_search_providers_key_is_kept_in_the_keyring_until_it_is_forgotten(start, system_keyring):
    page = start()
    select(page, "Provider", "brave")
    page.submit("Use this key", Brave_key=KEY)
    page = start()
    assert (page.session.settings.brave_key, page.session.settings.tavily_key) == (KEY, None)
    page.submit("Forget the key")
    assert (start().session.settings.brave_key, system_keyring.entries) == (None, {})


def test_a_typed_model_name_is_used_in_place_of_the_one_that_was_selected(start):
    page = start()
    with ScriptedLLM() as server:
        page.submit("Connect", Server_address=server.url)
        select(page, "Model", MODEL)
        page.submit("Use this model", Or_type="unlisted")
    assert page.session.settings.llm_model == "unlisted"


def test_a_key_that_the_keyring_refuses_is_used_and_the_page_says_for_how_long(start, system_keyring, monkeypatch):
    def locked(*entry):
        raise keyring.errors.KeyringLocked

    monkeypatch.setattr(system_keyring, "set_password", locked)
    page = start()
    with ScriptedLLM() as server:
        use(page, server, KEY)
    assert "until Glassrag stops" in page.said("error")
    assert page.session.llm.key == KEY


def test_a_hosted_service_says_what_leaves_and_starts_with_an_empty_key(start):
    page = start()
    page.field("Server key").set_value(KEY)
    select(page, "Or connect to", "Mistral")
    assert "passages of your documents leave this machine for Mistral" in page.said("warning")
    assert (page.field("Service address").value, page.field("Key").value) == ("https://api.mistral.ai/v1", "")


def test_finding_no_server_says_what_to_do(start, monkeypatch):
    with Server() as other:
        monkeypatch.setattr(discovery, "USUAL_SERVERS", {"llama.cpp": other.url})
        page = start()
        page.submit("Find a server")
    assert "Start one" in page.said("error")


@pytest.fixture(scope="module")
def ollama():
    with ScriptedLLM().as_ollama(context=8192, models=()) as server:
        yield server


@pytest.fixture(scope="module")
def app(tmp_path_factory, ollama):
    with RunningApp(tmp_path_factory.mktemp("app"), command=["tests.ui.app_with_servers", ollama.url]) as running:
        yield running


def test_from_the_welcome_to_a_downloaded_model_and_its_context_size(visit, ollama):
    page = visit()
    page.get_by_role("link", name="Connect a language model").click()
    page.get_by_role("button", name="Find a server on this machine").click()
    page.get_by_role("button", name=f"Download {discovery.RECOMMENDED}").click()
    page.get_by_text("Downloaded 2 of 8 MB").wait_for()
    ollama.may_finish_pull.set()
    page.get_by_text("lists 1 model").wait_for()
    page.get_by_role("button", name="Use this model").click()
    page.get_by_text("writes the answers").wait_for()
    assert ollama.requests[0]["model"] == discovery.RECOMMENDED
    expect(page.get_by_label("Server address")).to_have_value(ollama.url)

    with Server({"/v1/models": Response(status=401)}) as wrong:
        page.get_by_label("Server address").fill(wrong.url)
        page.get_by_role("button", name="Connect and list models").click()
        expect(page.get_by_test_id("stAlertContentError")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Server address")).to_have_value(ollama.url)
    expect(page.get_by_text("writes the answers")).to_contain_text(discovery.RECOMMENDED)

    page.get_by_text("Context size, role, thinking and waiting").click()
    for typed, used in (("2048", "2,048"), ("", "8,192")):
        page.get_by_label("Context size in tokens").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"{used} tokens are used. The server holds 8,192.")).to_be_visible()
