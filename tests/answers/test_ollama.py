"""A real Ollama with SmolLM2. So small a model is often wrong, which is what the review is for."""

import os
import re
import shutil
import socket
import subprocess
import time
from dataclasses import replace

import pytest

from pipeline.answers.writing import write_answer
from pipeline.assistant import Assistant
from pipeline.errors import ModelError
from pipeline.models.llm import connect
from pipeline.settings import Settings
from tests.answers.review_cases import passage
from tests.fakes import FakeModels

pytestmark = [pytest.mark.server, pytest.mark.models]

CONTEXT = 512
MODELFILE = '''FROM {weights}
TEMPLATE """{{{{- range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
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
    chosen = {"llm_url": f"http://{host}/v1", "llm_model": "smol", "llm_context": CONTEXT, "llm_timeout": 300}
    with subprocess.Popen([program, "serve"], env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_for(connect(Settings(**chosen)))
            subprocess.run([program, "create", "smol"], cwd=folder, env=environment, check=True, capture_output=True)
            yield chosen
        finally:
            server.terminate()
    shutil.rmtree(folder)


def _wait_for(llm):
    deadline = time.monotonic() + 120
    while True:
        try:
            return llm.list_models()
        except ModelError:
            assert time.monotonic() < deadline
            time.sleep(0.2)


def test_the_model_is_listed_and_replies_and_an_unknown_one_is_named(ollama):
    llm = connect(Settings(**ollama))
    assert llm.list_models() == ["smol:latest"]
    assert "replied" in llm.test_connection()
    with pytest.raises(ModelError, match="'nope' not found"):
        connect(Settings(**ollama | {"llm_model": "nope"})).test_connection()


@pytest.mark.parametrize(
    "text", ["The warranty lasts two years. ", "보증 기간은 이십사 개월입니다. ", "SKU x9Qz-7 | 4,417.25 | µg/m³ "]
)
def test_an_overlong_passage_is_fitted_and_ollama_counts_no_more_than_was_estimated(ollama, text):
    pieces = []

    llm = connect(Settings(**ollama))
    call = write_answer("How long is the warranty?", [passage(text * 200)], [], llm, pieces.append)["call"]
    assert call["problem"] is None
    assert call["prompt_tokens"] <= call["estimated_tokens"] <= llm.prompt_limit
    assert "".join(pieces).strip() == call["reply"]


def test_a_prompt_that_ollama_cuts_silently_is_noticed(ollama):
    llm = connect(Settings(**ollama | {"llm_context": 8192}))
    prompt = "보증 기간은 " * 100 + "\n\nReply with the word OK."
    # The token counts come last, so the reply is read to its end however the model rambles.
    call = llm.complete("test", [{"role": "user", "content": prompt}], longest=100_000)
    assert "cut the prompt" in call["problem"]


def test_whatever_the_model_writes_the_answer_has_only_the_documents_number(ollama, settings):
    assistant = Assistant(replace(settings, **ollama, web="off"), FakeModels())
    try:
        assistant.library.add_upload("manual.txt", b"The kettle warranty lasts 24 months.")
        turn = assistant.ask("How many months does the kettle warranty last?")
    finally:
        assistant.close()
    [draft] = [step.update["draft"] for step in turn.steps if step.node == "answer"]
    assert draft["text"]
    assert turn.route == "local"
    assert set(re.findall(r"\d+", turn.response.replace("[1]", ""))) == {"24"}
