"""A real Ollama with SmolLM2. So small a model is often wrong, which is what the review is for."""

import os
import re
import shutil
import socket
import subprocess
import time
from dataclasses import replace

import pytest

from pipeline.answers.drafts import write_answer
from pipeline.errors import ModelError
from pipeline.llm import discovery
from pipeline.llm.client import connect
from pipeline.llm.discovery import offer_at
from pipeline.llm.reply import json_in
from pipeline.llm.trial import may_judge
from pipeline.session import Session
from pipeline.settings import Settings
from tests.answers.review_cases import passage
from tests.fakes import FakeModels

pytestmark = [pytest.mark.server, pytest.mark.models]

CONTEXT = 1024
FLAG = {"type": "object", "properties": {"true": {"type": "boolean"}}, "required": ["true"]}
MODELFILE = '''FROM {weights}
TEMPLATE """{{{{- range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>session
"""
PARAMETER stop "<|im_end|>"
PARAMETER num_thread 1
'''


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The settings that reach it."""
    if not (program := shutil.which("ollama")):
        pytest.skip("Ollama is not installed")
    from huggingface_hub import snapshot_download

    folder = tmp_path_factory.mktemp("ollama")
    cached = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["[cgstv]*.json", "m*s"])
    weights = shutil.copytree(cached, folder / "weights")  # Ollama refuses links that lead out of the folder
    (folder / "Modelfile").write_text(MODELFILE.format(weights=weights))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    own = {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "models"), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    environment = os.environ | own | {"OLLAMA_CONTEXT_LENGTH": str(CONTEXT)}
    chosen = {"llm_url": f"http://{host}/v1", "llm_model": "smol", "llm_timeout": 300}
    with subprocess.Popen([program, "serve"], env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_for(chosen["llm_url"])
            subprocess.run([program, "create", "smol"], cwd=folder, env=environment, check=True, capture_output=True)
            connect(Settings(**chosen)).test_connection()
            yield chosen
        finally:
            server.terminate()
    shutil.rmtree(folder)


def _wait_for(url):
    deadline = time.monotonic() + 120
    while True:
        try:
            return offer_at(url)
        except ModelError:
            assert time.monotonic() < deadline
            time.sleep(0.2)


def test_the_model_is_listed_and_replies_and_an_unknown_one_is_named(ollama):
    llm = connect(Settings(**ollama))
    assert offer_at(ollama["llm_url"]).models == ["smol:latest"]
    assert "replied" in llm.test_connection()
    with pytest.raises(ModelError, match="'nope' not found"):
        connect(Settings(**ollama | {"llm_model": "nope"})).test_connection()


@pytest.mark.parametrize(
    "text", ["The warranty lasts two years. ", "보증 기간은 이십사 개월입니다. ", "SKU x9Qz-7 | 4,417.25 | µg/m³ "]
)
def test_an_overlong_passage_is_fitted_and_ollama_counts_no_more_than_was_estimated(ollama, text):
    pieces, llm = [], connect(Settings(**ollama, llm_context=512))
    call = write_answer("How long is the warranty?", [passage(text * 200)], llm, pieces.append)["call"]
    assert call["problem"] is None
    assert call["prompt_tokens"] <= call["estimated_tokens"] <= llm.prompt_limit
    assert "".join(pieces).strip() == call["reply"]


def test_it_is_found_and_its_own_context_size_overrules_a_larger_one(ollama, monkeypatch):
    monkeypatch.setattr(discovery, "USUAL_SERVERS", {"Ollama": ollama["llm_url"]})
    assert discovery.find_servers() == {"Ollama": discovery.Offer(ollama["llm_url"], ["smol:latest"], True)}
    llm = connect(Settings(**ollama | {"llm_context": 8192}))
    call = llm.complete("test", [{"role": "user", "content": "보증 기간은 " * 100}], 100)
    assert f"does not fit in {CONTEXT} tokens" in call["problem"]


def test_a_cut_prompt_is_noticed_where_a_gateway_hides_the_context_size(ollama, monkeypatch):
    monkeypatch.setattr("pipeline.llm.client.loaded_facts", lambda server, model: discovery.Facts())
    llm = connect(Settings(**ollama | {"llm_context": 8192}))
    prompt = "One more word. " * 600 + "\n\nReply in JSON."
    assert "cut the prompt" in llm.complete("test", [{"role": "user", "content": prompt}], 1000, schema=FLAG)["problem"]


def test_a_reply_is_held_to_a_schema(ollama):
    asked = [{"role": "user", "content": "Is snow white? Reply in JSON."}]
    call = connect(Settings(**ollama)).complete("test", asked, 1000, schema=FLAG)
    assert isinstance(json_in(call["reply"])["true"], bool)


def test_whatever_the_model_writes_the_answer_has_only_the_documents_number(ollama, settings):
    session = Session(replace(settings, **ollama, web="off"), FakeModels())
    try:
        session.library.add_upload("manual.txt", b"The kettle warranty lasts 24 months.")
        turn = session.ask("How many months does the kettle warranty last?")
    finally:
        session.close()
    [draft] = [step.update["draft"] for step in turn.steps if step.node == "answer"]
    assert draft["text"]
    assert may_judge(replace(settings, **ollama)) is False
    assert turn.route == "local"
    assert set(re.findall(r"\d+", turn.response.replace("[1]", ""))) == {"24"}
