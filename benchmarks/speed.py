"""Glassrag beside LangChain and Haystack, on one set's documents: `python -m benchmarks.speed SET --peers PYTHON`."""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from benchmarks import question_sets
from benchmarks.driving import chromium, glassrag, long_pdf, median_local_answer, new_session, report, timed
from tests.ui.chat_page import ask, upload
from tests.ui.running_app import RunningApp

FACT = "The calibration of the Orwin spectrometer is repeated every 45 days."
QUESTION, ANSWER = "How often is the Orwin spectrometer calibrated?", "45 days"
LANGCHAIN = ("LangChain", "Glassrag")


def peer(python: Path, stack: str, home: Path, verb: str, target: Path) -> tuple[float, list[dict]]:
    return timed([python, Path(__file__).with_name("peers.py"), stack, home, verb, target])


def upload_until_answered(folder: Path, pdf: bytes) -> float:
    """In an app that is open and has its models loaded."""
    with RunningApp(folder, real_models=True, web="off") as app, chromium() as browser:
        page = new_session(browser, app.url)
        expect(page.get_by_text("Loading the models")).to_have_count(0)
        page.wait_for_timeout(3000)
        started = time.perf_counter()
        upload(page, {"long.pdf": pdf})
        page.get_by_text("Added long.pdf").wait_for()
        while ANSWER not in ask(page, QUESTION).locator(".answer").inner_text():
            if time.perf_counter() - started > 300:
                raise TimeoutError("The PDF's fact was never given.")
        return time.perf_counter() - started


def main(work: Path, arguments: argparse.Namespace) -> None:
    given, run_peer = question_sets.load(arguments.set), partial(peer, arguments.peers)
    documents = question_sets.write_files(given.library, work / "documents")
    questions = [each.text for each in given.questions if each.expect == "local"][: arguments.questions]
    one, many = work / "one.txt", work / "many.txt"
    one.write_text(questions[0], encoding="utf-8")
    many.write_text("\n".join(" ".join(each.split()) for each in questions), encoding="utf-8")
    repeats = range(arguments.repeats)

    # These also fill the model caches, and the disk cache, for everyone.
    run_peer("haystack", work / "haystack", "add", documents)
    glassrag(work / "empty", "ask", "--json", questions[0])

    theirs = statistics.median(run_peer("langchain", work / f"langchain{n}", "add", documents)[0] for n in repeats)
    ours = statistics.median(glassrag(work / f"glassrag{n}", "add", documents)[0] for n in repeats)
    report("add", theirs, ours, LANGCHAIN)

    _, replies = run_peer("haystack", work / "haystack", "ask", many)
    theirs = statistics.median(reply["seconds"] for reply in replies if reply["answered"])
    report("median local answer", theirs, median_local_answer(work / "glassrag0", questions), ("Haystack", "Glassrag"))

    theirs = statistics.median(run_peer("langchain", work / "langchain0", "ask", one)[0] for _ in repeats)
    ours = statistics.median(glassrag(work / "glassrag0", "ask", questions[0])[0] for _ in repeats)
    report("one ask from a cold process", theirs, ours, LANGCHAIN)

    pdf = long_pdf(b" ".join([*given.library.values(), *given.web.values()]).decode(), 300, FACT)
    folder = question_sets.write_files({"long.pdf": pdf}, work / "pdf")
    whole, [loaded] = run_peer("langchain", work / "langchain-pdf", "add", folder)
    ours = statistics.median(upload_until_answered(work / f"app{n}", pdf) for n in repeats)
    report("300-page PDF, against LangChain's whole command", whole, ours, LANGCHAIN)
    report("300-page PDF, against LangChain with its model loaded", loaded["seconds"], ours, LANGCHAIN)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a question set; see question_sets.py")
    parser.add_argument("--peers", type=Path, required=True, help="the Python that has the peers' packages")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    with TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
