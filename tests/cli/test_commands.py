import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.cli import entry
from pipeline.cli.output import show, show_json
from pipeline.errors import ModelError
from pipeline.graph import parts
from pipeline.storage.preferences import read_preferences
from tests.fakes import FakeJudge, FakeModels
from tests.graph.world import GATE, LOCAL, WEB, add, until

ROOT = Path(__file__).parents[2]


@pytest.fixture
def glassrag(session, web, monkeypatch, capsys):
    """Runs a command in this process with the fake models, and gives its status, output and messages."""
    monkeypatch.setattr(parts, "Models", lambda settings: FakeModels())
    for name, value in web.environment.items():
        monkeypatch.setenv(name, value)

    def run(*words, typed=None):
        with monkeypatch.context() as terminal:
            if typed is not None:
                terminal.setattr(sys, "stdin", io.StringIO(typed))
                for stream in (sys.stdin, sys.stderr):
                    terminal.setattr(stream, "isatty", lambda: True)
            try:
                status = entry.run(words)
            except SystemExit as leaving:
                status = leaving.code
        return status, *capsys.readouterr()

    return run


def batch(*lines, encoding="utf-8"):
    text = "\r\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    Path("batch.jsonl").write_bytes(text.encode(encoding))
    return "batch.jsonl"


def replies(output):
    return [json.loads(line) for line in output.splitlines()]


def test_ask_prints_the_answer_and_its_source_and_the_trace_goes_to_standard_error(glassrag):
    status, output, messages = glassrag("ask", LOCAL, "--trace")
    assert status == 0 and "24 months" in output and "[1] manual.txt" in output
    nodes = [line.split()[0] for line in messages.splitlines() if not line.startswith(" ")]
    assert nodes == ["resolve_query", "search_local", "grade", "answer", "review"]
    assert "success_flag: 1" in messages and "success_flag" not in output


def test_ask_json_has_the_contracts_shape(glassrag):
    (reply,) = replies(glassrag("ask", "--json", "--web", "auto", WEB)[1])
    assert set(reply) == {"response", "route", "citations", "steps", "seconds"}
    assert reply["route"] == "web" and set(reply["citations"][0]) == {"source", "location", "quote", "direct"}
    assert [step["update"]["success_flag"] for step in reply["steps"] if step["node"] == "grade"] == [0, 1]
    assert reply["seconds"] >= sum(step["seconds"] for step in reply["steps"]) > 0


def test_no_answer_is_not_a_failure(glassrag, web):
    status, output, _ = glassrag("ask", WEB)
    assert (status, web.requests) == (0, [])
    assert "--web auto" in output


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["ask", ""], "empty"),
        (["ask", "???"], "no words"),
        (["ask", "x" * 5000], "4,000"),
        (["ask"], "required"),
        (["ask", "--web", "maybe", LOCAL], "maybe"),
        (["ask", "--batch", "missing.jsonl"], "missing.jsonl"),
        (["ask", "--collection", "nope", LOCAL], "nope"),
        (["search", "-k", "0", LOCAL], "from 1 to"),
        (["serve", "--port", "99999"], "65535"),
    ],
)
def test_a_failure_is_one_line(glassrag, words, said):
    status, output, messages = glassrag(*words)
    assert status != 0 and output == ""
    assert said in messages and messages.count("\n") == 1


def test_a_model_that_cannot_be_downloaded_is_one_line(glassrag, monkeypatch):
    def fail(*_):
        raise ModelError("The model cannot be downloaded.")

    monkeypatch.setattr(FakeJudge, "read", fail)
    monkeypatch.setattr(FakeModels, "warm_up", fail)
    assert glassrag("ask", LOCAL) == (1, "", "glassrag: The model cannot be downloaded.\n")


def test_every_line_of_a_batch_gets_a_line_even_a_bad_one(glassrag):
    bad = ["{not json", "[1]", {"query": 5}, {"query": ""}, {"query": LOCAL, "history": "x"}, "[" * 100_000]
    status, output, messages = glassrag("ask", "--batch", batch({"query": LOCAL}, *bad, {"query": f"{GATE} \ud800"}))
    assert [reply["route"] for reply in replies(output)] == ["local", *["none"] * len(bad), "local"]
    assert status == 1 and messages.count("\n") == len(bad) and "line 2:" in messages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_is_read_as_windows_saves_it(glassrag, encoding):
    status, output, _ = glassrag("ask", "--batch", batch('{"query": "연차 휴가는?"}', "", encoding=encoding))
    assert status == 0 and "25일" in replies(output)[0]["response"]


def test_a_batch_never_asks_even_at_a_terminal(glassrag, web):
    (reply,) = replies(glassrag("ask", "--batch", batch({"query": WEB}), typed="y\n")[1])
    assert (reply["route"], web.requests) == ("none", [])


@pytest.mark.parametrize(
    ("typed", "sent", "remembered"),
    [
        ("y\n", [WEB], {}),
        ("e\notters eat\n", ["otters eat"], {}),
        ("a\n", [WEB], {"web": "auto"}),
        ("v\n", [], {"web": "off"}),
        ("\n", [], {}),
        ("", [], {}),
    ],
)
def test_a_terminal_is_asked_before_the_web_is_used(glassrag, session, web, typed, sent, remembered):
    status, output, messages = glassrag("ask", WEB, typed=typed)
    assert status == 0 and WEB in messages and "SearXNG" in messages
    assert (web.queries, "urchins" in output, read_preferences(session.parts.database)) == (
        sent,
        bool(sent),
        remembered,
    )


def test_scope_options_limit_the_answer(glassrag):
    routes = [
        replies(glassrag("ask", "--json", "--document", "gate.txt", query)[1])[0]["route"] for query in (GATE, LOCAL)
    ]
    assert routes == ["local", "none"]


def test_a_document_cannot_command_the_terminal(capsys):
    hostile = "a\x1b]0;title\x07 \x9b2J \u202eb\rc\u2028"
    show(hostile)
    show_json(hostile)
    shown, as_json, _ = capsys.readouterr().out.split("\n")
    assert not set(shown + as_json) & set("\x1b\x07\x9b\u202e\r")
    assert json.loads(as_json) == hostile


def test_search_gives_k_passages_best_first(glassrag, session):
    for number in range(12):
        add(session, f"note{number}.txt", f"Kettle note number {number}.")
    status, output, _ = glassrag("search", "--batch", batch({"query": LOCAL, "k": 11}, {"query": LOCAL, "k": "x"}))
    found, refused = (reply["passages"] for reply in replies(output))
    assert (len(found), found[0]["source"], refused, status) == (11, "manual.txt", [], 1)
    assert [each["score"] for each in found] == sorted((each["score"] for each in found), reverse=True)


def test_a_command_that_asks_nothing_imports_nothing_heavy():
    script = "import sys, pipeline.cli.entry as e; assert e.run(['list']) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert not set(loaded.stdout.split()) & {"streamlit", "langgraph", "chromadb", "torch", "pandas", "onnxruntime"}


@pytest.fixture
def process(session, web):
    """Starts the command with the fake models in a process of its own."""
    script = (
        "import signal, pipeline.cli, pipeline.graph.parts as parts, tests.fakes as fakes;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "parts.Models = lambda settings: fakes.FakeModels(); pipeline.cli.main()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | web.environment
    return lambda *words: subprocess.Popen([sys.executable, "-c", script, *words], cwd=ROOT, env=environment, **pipes)


def test_ctrl_c_ends_a_question_that_is_waiting_for_the_web(process, web):
    web.gate.clear()
    with process("ask", "--web", "auto", WEB) as asking:
        until(lambda: web.queries)
        asking.send_signal(signal.SIGINT)
        assert (*asking.communicate(), asking.returncode) == (b"", b"glassrag: interrupted.\n", 130)
    web.gate.set()


def test_a_closed_pipe_ends_a_batch_quietly(process):
    with process("ask", "--batch", "-") as asking:
        asking.stdout.close()
        _, messages = asking.communicate(json.dumps({"query": LOCAL}).encode())
    assert (messages, asking.returncode) == (b"", 1)


@pytest.mark.models
def test_the_real_command_answers_from_documents_and_the_web_in_utf8(web):
    Path("휴가.txt").write_text("정규직 직원의 연차 휴가는 1년에 25일입니다.", encoding="utf-8")
    environment = os.environ | web.environment | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "ascii"}

    def run(*words):
        command = [sys.executable, "-m", "pipeline", *words]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True).stdout

    run("add", "휴가.txt")
    questions = batch({"query": "정규직 직원의 연차 휴가는 며칠인가요?"}, {"query": WEB})
    local, found = replies(run("ask", "--web", "auto", "--batch", questions))
    assert (local["route"], found["route"]) == ("local", "web")
    assert "25일" in local["response"] and "urchins" in found["response"]
