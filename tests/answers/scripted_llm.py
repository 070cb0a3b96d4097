"""An OpenAI-compatible server on loopback that says what a test tells it to.

    with ScriptedLLM("The warranty lasts 24 months. [1]") as server:
        llm = connect(server.settings(settings))      # or set os.environ from server.environment
        ...
        server.requests[0]["messages"]

Replies are used in order, and the last one repeats. Each is a string, a `Reply`, or a function from the request's
body to either. `pages` holds what else the server has, by path: JSON, or a function from a posted body to JSON Lines.
It takes the trial of near misses without using up a reply, and passes it only with `judges`.
"""

import json
import re
import threading
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted"
PASSED_TRIAL = json.dumps(dict(zip("abcdefghijklmnop", (0, 2, 0, 3, 0, 1, 0, 1, 0, 3, 0, 4, 0, 4, 0, 2), strict=True)))


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    status: int = 200
    body: str | None = None  # sent as it is, in place of a stream
    content_type: str = "application/json"
    silence: float = 0  # seconds before the first byte
    pause: float = 0  # seconds between words
    gate: threading.Event | None = None  # holds the last word back until it is set
    finish: str | None = "stop"  # None breaks the stream off
    prompt_tokens: int = 101
    retry_after: int = 0


class ScriptedLLM:
    def __init__(self, *replies, judges=False):
        self.judges, self.trials = judges, 0
        self.replies = list(replies) or ["OK"]
        self.requests = []
        self.keys = []
        self.headers = []
        self.pages = {"/v1/models": {"object": "list", "data": [{"id": MODEL}, {"id": "another"}]}}
        self.hung_up = threading.Event()
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environment = {"GLASSRAG_LLM_URL": self.url, "GLASSRAG_LLM_MODEL": MODEL}

    def settings(self, settings, **changes):
        return replace(settings, **{"llm_url": self.url, "llm_model": MODEL, "llm_role": "writer", **changes})

    def as_ollama(self, context=8192, models=(MODEL,)):
        """Like Ollama, it tells a model's context size only once that is loaded."""
        listed, loaded = [{"id": name} for name in models], []

        def load(body):
            loaded.append({"name": f"{body['model']}:latest", "context_length": context})
            yield {"done": True}

        def pull(body):
            yield {"status": "pulling manifest"}
            yield {"digest": "weights", "total": 8_000_000, "completed": 2_000_000}
            self.may_finish_pull.wait(120)
            listed.append({"id": body["model"]})
            yield {"status": "success"}

        self.may_finish_pull = threading.Event()
        self.pages = {"/v1/models": {"data": listed}, "/api/ps": {"models": loaded}}
        self.pages |= {"/api/generate": load, "/api/pull": pull}
        return self

    def next_reply(self, body):
        if "For each question, give the number" in body["messages"][0]["content"]:
            self.trials += 1
            return Reply(PASSED_TRIAL if self.judges else "They all do.")
        self.requests.append(body)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(body) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if page := self.server.script.pages.get(self.path):
            self._send(200, json.dumps(page))
        else:
            self._send(404, "404 page not found", "text/plain")

    def do_POST(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if lines := script.pages.get(self.path):
            self._send(200, "", "application/x-ndjson")
            for line in lines(body):
                self.wfile.write(f"{json.dumps(line)}\n".encode())
            return
        if self.path != "/v1/chat/completions":
            self._send(404, "404 page not found", "text/plain")
            return
        script.keys.append(self.headers["Authorization"])
        script.headers.append(self.headers)
        reply = script.next_reply(body)
        script.closing.wait(reply.silence)
        try:
            if reply.body is None and reply.status == 200:
                self._stream(reply, script)
            else:
                said = reply.body or json.dumps({"error": {"message": reply.text}})
                self._send(reply.status, said, reply.content_type, reply.retry_after)
        except OSError:
            script.hung_up.set()

    def _stream(self, reply, script):
        self._send(200, "", "text/event-stream")
        self._event({"choices": [{"delta": {"role": "assistant", "content": None, "reasoning": reply.reasoning}}]})
        pieces = re.findall(r"\s*\S{1,4}", reply.text)
        for index, piece in enumerate(pieces, 1):
            if reply.gate and index == len(pieces):
                reply.gate.wait(120)
            if piece[0].isspace():
                script.closing.wait(reply.pause)
            self._event({"choices": [{"delta": {"content": piece}, "finish_reason": None}]})
        if reply.finish:
            self._event({"choices": [{"delta": {}, "finish_reason": reply.finish}]})
            usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": len(pieces)}
            self._event({"choices": [], "usage": usage})
            self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, data):
        self.wfile.write(f"data: {json.dumps(data, ensure_ascii=False)}\n\n".encode())

    def _send(self, status, body, content_type="application/json", retry_after=0):
        self.send_response(status)
        self.send_header("Retry-After", str(retry_after))
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
