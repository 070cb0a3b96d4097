"""Runs `python -m MODULE` as a fork of a process that has made the app's imports, which are most of a start's cost."""

import multiprocessing
import os
import runpy
import sys
from types import ModuleType

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "pipeline.api.mount",
        "pipeline.chats.run",
        "pipeline.graph.build",
        "pipeline.ui.chat.page",
        "pipeline.ui.shell",
        "chromadb",
        "uvicorn",
        "streamlit.emojis",
        "streamlit.material_icon_names",
    ]
)


class Forked:
    """What RunningApp needs of `subprocess.Popen`."""

    def __init__(self, arguments, folder, environment, log):
        self._process = _CONTEXT.Process(target=_run, args=(arguments, folder, environment, log), daemon=True)
        # The fork would run `__main__` again, which Streamlit's AppTest leaves as its own script.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            self._process.start()
        finally:
            sys.modules["__main__"] = main
        self.pid, self.kill = self._process.pid, self._process.kill

    def poll(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise TimeoutError(f"The app still runs after {timeout} seconds.")
        return self.poll()


def _run(arguments, folder, environment, log):
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__")
