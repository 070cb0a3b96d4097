"""The real app in a process of its own, on a free port, with its own library."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import psutil

from pipeline.access import tokens
from tests.ui.forking import Forked

ROOT = Path(__file__).parents[2]
START_SECONDS = 120


class RunningApp:
    """A context manager. `settings` are GLASSRAG_* variables by field name, such as `web="off"`.

    `command` is what follows `python -m`, up to the port. `environment` holds any other variables.
    """

    def __init__(self, folder, real_models=False, command=None, environment=None, **settings):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._module = command or (["pipeline", "serve", "--port"] if real_models else ["tests.ui.fake_app"])
        # The provider is this app's own port unless a test brings one, so that no test can search the real web.
        settings = {"home": self.home, "web_provider": "searxng", "searxng_url": self.url, **settings}
        self._environment = {
            **{name: value for name, value in os.environ.items() if _is_inherited(name)},
            **{f"GLASSRAG_{name.upper()}": str(value) for name, value in settings.items() if value is not None},
            "PYTHONPATH": str(ROOT),
            **(environment or {}),
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        arguments, path = [*self._module, str(self.port)], self.folder / "app.log"
        with path.open("ab") as log:
            if arguments[0].startswith("tests."):
                self._process = Forked(arguments, self.folder, self._environment, path)
            else:  # the product's own commands start as they do for a user
                command, where = [sys.executable, "-m", *arguments], {"cwd": self.folder, "env": self._environment}
                self._process = subprocess.Popen(command, stdout=log, stderr=log, **where)
        deadline = time.monotonic() + START_SECONDS
        while not self._is_up():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"The app did not start:\n{self.log}")
            time.sleep(0.03)

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self._process.send_signal(how)
        try:
            return self._process.wait(30)
        finally:
            self.kill()

    def kill(self):
        self._process.kill()
        self._process.wait()

    @property
    def log(self):
        return (self.folder / "app.log").read_text(encoding="utf-8")

    @property
    def token(self):
        return tokens.issue(self.home)

    @contextmanager
    def held(self):
        """With the fake models, a question that finds passages waits in `search_local` until this ends."""
        (self.folder / "hold").touch()
        try:
            yield
        finally:
            (self.folder / "hold").unlink()

    @contextmanager
    def frozen(self):
        """The app's process gets no time at all until this ends."""
        process = psutil.Process(self._process.pid)
        process.suspend()
        try:
            yield
        finally:
            process.resume()

    def request(self, path, method="GET", **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
            return connection.getresponse()
        finally:
            connection.close()

    def _is_up(self):
        try:
            return self.request("/_stcore/health").status == 200
        except OSError:
            return False


def _is_inherited(name):
    return name == "GLASSRAG_CACHE" or not name.startswith(("GLASSRAG_", "STREAMLIT_"))
