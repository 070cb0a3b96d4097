"""Glassrag beside LangChain and Haystack, on one set's documents: `python -m benchmarks.speed SET --peers PYTHON`.

Each figure is the median of several runs. The two sides take turns, so that a slow minute costs both.
"""

import argparse
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from benchmarks import question_sets
from benchmarks.driving import chromium, glassrag, long_pdf, median_local_answer, new_session, report, timed
from tests.ui.chat_page import ask, upload
from tests.ui.running_app import RunningApp

FACT = "The calibration of the Orwin spectrometer is repeated every 45 days."
QUESTION, ANSWER = "How often is the Orwin spectrometer calibrated?", "45 days"
ROWS = ("add", "answer", "cold", "pdf")

Run = Callable[[int], float]  # from the run's number to its seconds


class Comparison:
    """A method for each of `ROWS`. The libraries that the questions need are built once in `work`, and kept."""

    def __init__(self, work: Path, scratch: Path, arguments: argparse.Namespace) -> None:
        self._work, self._scratch, self._arguments = work, scratch, arguments
        self._given = question_sets.load(arguments.set)
        self._documents = question_sets.write_files(self._given.library, work / "documents")
        self._questions = [" ".join(each.text.split()) for each in self._given.questions if each.expect == "local"]

    def add(self) -> None:
        short = question_sets.write_files({"fact.txt": FACT.encode()}, self._scratch / "short")
        self._peer("langchain", self._scratch / "warm-peer", "add", short)  # downloads and caches are not timed
        glassrag(self._scratch / "warm", "add", short)
        self._compare(
            "add",
            "LangChain",
            lambda n: self._peer("langchain", self._scratch / f"langchain{n}", "add", self._documents)[0],
            lambda n: glassrag(self._scratch / f"glassrag{n}", "add", self._documents)[0],
        )

    def answer(self) -> None:
        theirs, ours, asked = self._library("haystack"), self._library("glassrag"), self._scratch / "many.txt"
        asked.write_text("\n".join(self._questions[: self._arguments.peer_questions]), encoding="utf-8")

        def haystack(_: int) -> float:
            _, replies = self._peer("haystack", theirs, "ask", asked)
            return statistics.median(reply["seconds"] for reply in replies if reply["answered"])

        questions = self._questions[: self._arguments.questions]
        self._compare("median local answer", "Haystack", haystack, lambda _: median_local_answer(ours, questions))

    def cold(self) -> None:
        theirs, ours, asked = self._library("langchain"), self._library("glassrag"), self._scratch / "one.txt"
        asked.write_text(self._questions[0], encoding="utf-8")
        self._compare(
            "one ask from a cold process",
            "LangChain",
            lambda _: self._peer("langchain", theirs, "ask", asked)[0],
            lambda _: glassrag(ours, "ask", self._questions[0])[0],
        )

    def pdf(self) -> None:
        pdf = long_pdf(b" ".join([*self._given.library.values(), *self._given.web.values()]).decode(), 300, FACT)
        folder = question_sets.write_files({"long.pdf": pdf}, self._scratch / "pdf")
        self._compare(
            "300-page PDF, both with their models loaded",
            "LangChain",
            lambda n: self._peer("langchain", self._scratch / f"pdf{n}", "add", folder)[1][0]["seconds"],
            lambda n: upload_until_answered(self._scratch / f"app{n}", pdf),
        )

    def _compare(self, work: str, peer: str, theirs: Run, ours: Run) -> None:
        times: tuple[list[float], list[float]] = [], []
        for number in range(self._arguments.repeats):
            if number < (self._arguments.peer_repeats or self._arguments.repeats):
                times[0].append(theirs(number))
            times[1].append(ours(number))
        report(work, statistics.median(times[0]), statistics.median(times[1]), (peer, "Glassrag"))
        print("  runs:", " against ".join(", ".join(f"{each:.3g}" for each in side) for side in times), flush=True)

    def _library(self, stack: str) -> Path:
        home = self._work / stack
        if stack == "glassrag":
            glassrag(home, "add", self._documents)
        elif not home.exists():
            self._peer(stack, self._scratch / stack, "add", self._documents)
            shutil.move(self._scratch / stack, home)
        return home

    def _peer(self, stack: str, home: Path, verb: str, target: Path) -> tuple[float, list[dict]]:
        return timed([self._arguments.peers, Path(__file__).with_name("peers.py"), stack, home, verb, target])


def upload_until_answered(folder: Path, pdf: bytes) -> float:
    """In an app that is open and has its models loaded."""
    with RunningApp(folder, real_models=True, web="off") as app, chromium() as browser:
        page = new_session(browser, app.url)
        expect(page.get_by_text("Loading the models")).to_have_count(0)
        page.wait_for_timeout(3000)
        started = time.perf_counter()
        upload(page, {"long.pdf": pdf})
        page.get_by_text("1 added").wait_for()
        while ANSWER not in ask(page, QUESTION).locator(".answer").inner_text():
            if time.perf_counter() - started > 300:
                raise TimeoutError("The PDF's fact was never given.")
        return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a question set; see question_sets.py")
    parser.add_argument("--peers", type=Path, required=True, help="the Python that has the peers' packages")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep this set's libraries for the next time")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer-repeats", type=int, help="fewer, since the peers take minutes")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--peer-questions", type=int, help="fewer, since each takes Haystack about as long as the next")
    given = parser.parse_args()
    given.peer_questions = given.peer_questions or given.questions
    with TemporaryDirectory() as temporary:
        comparison = Comparison((given.keep or Path(temporary, "kept")).resolve(), Path(temporary), given)
        for row in given.rows:
            getattr(comparison, row)()
