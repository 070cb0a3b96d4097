"""Addresses, finding servers, and what they tell. Only servers that a test starts are ever asked."""

import ssl

import pytest
import trustme

from pipeline.errors import ModelError
from pipeline.llm import discovery
from pipeline.llm.address import ANTHROPIC, SERVICES, Address
from pipeline.llm.client import MODEST_CONTEXT, connect
from pipeline.llm.errors import UnreachableError
from pipeline.llm.server import Server
from pipeline.settings import Settings
from tests.answers.scripted_llm import MODEL, ScriptedLLM
from tests.web import loopback


@pytest.mark.parametrize(
    ("given", "base"),
    [
        ("http://box:8000", "http://box:8000/v1"),
        ("http://box/ai/v1/chat/completions", "http://box/ai/v1"),
        ("https://mine.openai.azure.com", "https://mine.openai.azure.com/openai/v1"),
        ("https://a.openai.azure.com/openai/deployments/x?api-version=1", "https://a.openai.azure.com/openai/v1"),
        ("https://generativelanguage.googleapis.com", "https://generativelanguage.googleapis.com/v1beta/openai"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(given, base):
    assert (Address(given).base, Address(given).query) == (base, {})


def test_only_anthropic_gets_the_key_in_its_own_header():
    assert [each for each in SERVICES if "x-api-key" in Address(each.url).key_headers("k")] == [ANTHROPIC]


def test_azure_lists_its_deployments_and_not_its_catalogue(monkeypatch):
    monkeypatch.setattr("pipeline.llm.address._AZURE_HOSTS", ("127.0.0.1",))
    routes = {
        "/openai/v1/models": loopback.Response({"data": [{"id": "catalogued"}]}),
        "/openai/deployments": loopback.Response({"data": [{"id": "our-chat", "model": "catalogued"}]}),
    }
    with loopback.Server(routes) as azure:
        assert discovery.offer_at(azure.url, "key").models == ["our-chat"]
    (request,) = azure.requests
    assert (request.parameters, request.headers["api-key"]) == ({"api-version": "2023-03-15-preview"}, "key")


def test_what_is_on_this_machine_and_what_needs_no_proxy():
    names = ["localhost", "[::1]", "192.168.1.4", "box", "box.local", "example.org"]
    addresses = [Address(f"http://{name}:1") for name in names]
    assert [each.is_on_this_machine for each in addresses] == [True, True, False, False, False, False]
    assert [each.is_nearby for each in addresses] == [True] * 5 + [False]
    assert not connect(Settings(llm_url="http://localhost:1", llm_model="large:120b-cloud")).is_on_this_machine


def test_a_proxy_sees_nothing_for_a_nearby_server_and_an_unusable_one_is_named(monkeypatch):
    with ScriptedLLM() as server, loopback.Server() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        assert MODEL in Server(server.url).models()
        assert proxy.connections == 0
        remote = Server(server.url)
        remote.address.is_nearby = False
        monkeypatch.setenv("http_proxy", proxy.url.replace("http", "ftp"))
        with pytest.raises(ModelError, match="proxy"):
            remote.models()


def test_a_certificate_that_is_not_trusted_is_named():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with loopback.Server(tls=context) as server, pytest.raises(ModelError, match="certificate"):
        Server(server.url).models()


@pytest.mark.parametrize(
    ("pages", "chosen", "used"),
    [
        ({}, None, 4096),
        ({}, 32768, 32768),
        ({"/props": {"default_generation_settings": {"n_ctx": 2048}}}, 8192, 2048),
        ({"/api/v0/models": {"data": [{"id": MODEL, "state": "loaded", "loaded_context_length": 6000}]}}, None, 6000),
        ({"/api/v0/models": {"data": [{"id": MODEL, "state": "not-loaded", "max_context_length": 9000}]}}, None, 4096),
        ({"/v1/models": {"data": [{"id": MODEL, "max_model_len": 131072}]}}, None, MODEST_CONTEXT),
        ({"/v1/models": {"data": [{"id": MODEL, "max_model_len": 131072}]}}, 65536, 65536),
    ],
)
def test_the_context_size_comes_from_the_server_and_is_never_above_its_own(scripted, pages, chosen, used):
    server, llm = scripted(llm_context=chosen)
    server.pages |= pages
    assert llm.context == used


def test_ollama_loads_the_model_first_then_tells_its_size_and_is_asked_not_to_think(scripted):
    server, llm = scripted()
    server.as_ollama(context=8192)
    assert llm.context == 4096
    llm.test_connection()
    assert (llm.context, server.requests[0]["reasoning_effort"]) == (8192, "none")


def test_a_distant_ollama_tells_its_size_once_it_is_up_and_has_loaded_the_model(scripted, monkeypatch):
    def down(server, path):
        raise UnreachableError

    for was_down in (True, False):
        server, llm = scripted()
        server.as_ollama(context=8192)
        llm._address.is_nearby = False
        with monkeypatch.context() as meanwhile:
            if was_down:
                meanwhile.setattr(Server, "native", down)
            assert llm.context == 4096
        llm.test_connection()
        assert llm.context == 8192


def test_only_servers_that_list_models_are_found(monkeypatch):
    with ScriptedLLM() as stopped:
        pass
    with ScriptedLLM().as_ollama() as ollama, ScriptedLLM() as studio, loopback.Server() as other:
        usual = {"Ollama": ollama.url, "LM Studio": studio.url, "llama.cpp": other.url, "stopped": stopped.url}
        monkeypatch.setattr(discovery, "USUAL_SERVERS", usual)
        found = {name: (offer.models, offer.is_ollama) for name, offer in discovery.find_servers().items()}
    assert found == {"Ollama": ([MODEL], True), "LM Studio": (["another", MODEL], False)}


@pytest.mark.parametrize(("last", "said"), [({"error": "no space left"}, "no space left"), ({}, "broke off")])
def test_a_download_that_fails_says_why(last, said):
    with ScriptedLLM() as server:
        server.pages["/api/pull"] = lambda body: [{"digest": "a", "total": 9, "completed": 3}, last]
        progress = discovery.pull(Server(server.url), "some")
        assert next(progress) == (3, 9)
        with pytest.raises(ModelError, match=said):
            next(progress)
