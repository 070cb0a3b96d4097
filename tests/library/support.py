"""What the library's tests share: files, a search for traces of text, other processes, and a Chroma server."""

import os
import shutil
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]


def write(path, text):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def table(rows, word="item"):
    """CSV, since each row is a passage."""
    return "Name,Code\n" + "".join(f"{word}{number},k{number * 7}\n" for number in range(rows))


def texts(library):
    return {each.name: library.text(each.name) for each in library.documents()}


def outcomes(results):
    return [(each.name, each.status) for each in results]


def found(library, query, limit=5, scope=None):
    """The texts that keyword search finds, and those that vector search does."""
    searches = (library.keyword_search, library.vector_search)
    hits = [[passage_id for passage_id, _ in search(query, limit, scope)] for search in searches]
    passages = [library.passages(ids) for ids in hits]
    assert [len(each) for each in passages] == [len(each) for each in hits], "a search returned a removed passage"
    return tuple([passage["text"] for passage in each] for each in passages)


def files_holding(home, word):
    """In another process, because closing a file here would drop this process's SQLite locks on it."""
    script = (
        "import pathlib, sys\n"
        "for path in pathlib.Path(sys.argv[1]).rglob('*'):\n"
        "    if path.is_file() and path.suffix != '.lock' and sys.argv[2].encode() in path.read_bytes().lower():\n"
        "        print(path.name)"
    )
    with FileLock(Path(home, "chroma.lock")):  # or it may see a new graph's padding before that is blanked
        return subprocess.check_output([sys.executable, "-IS", "-c", script, home, word.lower()], text=True).split()


def another_process(*words, **options):
    """Runs tests/library/other_process.py on the same library."""
    command = [sys.executable, "-m", "tests.library.other_process", *map(str, words)]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, **options)


def run_another_process(*words):
    with another_process(*words) as process:
        output = process.stdout.read()
    return process.returncode, output


class RunningChroma:
    def __init__(self, folder):
        self.folder = folder
        self._program = shutil.which("chroma", path=Path(sys.executable).parent)
        if not self._program:
            pytest.skip("the `chroma` program is missing")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        command = [self._program, "run", "--path", self.folder, "--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + 120
        while not self._is_up():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError("Chroma did not start")
            time.sleep(0.1)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _is_up(self):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=5)
        try:
            connection.request("GET", "/api/v2/heartbeat")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()
