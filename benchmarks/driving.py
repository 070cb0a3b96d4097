"""Drives Glassrag from outside, as a command and in Chromium, and prints results."""

import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import textwrap
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright
from reportlab.pdfgen.canvas import Canvas

from tests.ui.chat_page import question_box

_LINES_A_PAGE = 40


def timed(command: Sequence[str | Path], **environment: str) -> tuple[float, list[dict]]:
    """The whole command's seconds, and the JSON lines that it printed."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GLASSRAG_")}
    started = time.perf_counter()
    done = subprocess.run(command, env=inherited | environment, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(f"{command} failed: {done.stderr[-2000:]}")
    return seconds, [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]


def glassrag(home: Path, *words: str | Path) -> tuple[float, list[dict]]:
    return timed([sys.executable, "-m", "pipeline", *words], GLASSRAG_HOME=str(home), GLASSRAG_WEB="off")


def median_local_answer(home: Path, questions: Sequence[str]) -> float:
    batch = home.with_suffix(".jsonl")
    batch.write_text("\n".join(json.dumps({"query": question}) for question in questions))
    _, replies = glassrag(home, "ask", "--batch", batch)
    return statistics.median(reply["seconds"] for reply in replies if reply["route"] == "local")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        installed = shutil.which("chromium") or shutil.which("chromium-headless-shell")
        yield playwright.chromium.launch(executable_path=installed, args=["--disable-gpu"])


def new_session(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(120_000)
    page.goto(url)
    expect(question_box(page)).to_be_visible()
    return page


def long_pdf(prose: str, pages: int, fact: str) -> bytes:
    """Full pages of the prose, repeated if it runs out, with the fact as a paragraph four fifths of the way in."""
    lines = textwrap.wrap(prose.encode("ascii", "ignore").decode(), 90)
    file = io.BytesIO()
    canvas = Canvas(file)
    for page in range(pages):
        text = canvas.beginText(50, 790)
        text.setFont("Helvetica", 11, leading=15)
        text.textLines([lines[(page * _LINES_A_PAGE + row) % len(lines)] for row in range(_LINES_A_PAGE)])
        text.textLines(["", "", fact] if page == pages * 4 // 5 else [])
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def report(work: str, first: float, second: float, names: tuple[str, str], unit: str = "s") -> None:
    print(
        f"{work}: {names[0]} {first:.3g} {unit}, {names[1]} {second:.3g} {unit}, ratio {first / second:.2f}", flush=True
    )
