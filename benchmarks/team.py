"""Twenty people ask one shared collection at once, over HTTP: `python -m benchmarks.team SET`.

The exit status is 1 if a request fails, or if someone waits more than twice as long as taking turns would need.
"""

import argparse
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks import question_sets
from benchmarks.driving import glassrag
from pipeline.access.people import People
from tests.ui.running_app import RunningApp

PEOPLE, ROUNDS, MOST_TURNS = 20, 3, 2


def ask(url: str, token: str, questions: list[str]) -> list[tuple[float, str]]:
    """The seconds and the route of each."""
    replies = []
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=600, trust_env=False) as http:
        for question in questions:
            started = time.perf_counter()
            route = http.post("/api/ask", json={"query": question}).raise_for_status().json()["route"]
            replies.append((time.perf_counter() - started, route))
    return replies


def main(work: Path, given: question_sets.QuestionSet) -> bool:
    home, names = work / "home", [f"Reader {number}" for number in range(PEOPLE)]
    glassrag(home, "add", question_sets.write_files(given.library, work / "documents"), "--collection", "Team")
    People(home).change(names)
    glassrag(home, "share", "Team", "--all")
    tokens = [People(home).listed(name).token() for name in names]
    first, *questions = [each.text for each in given.questions if each.expect == "local"][: 1 + PEOPLE * ROUNDS]
    with RunningApp(work, real_models=True, web="off") as app, ThreadPoolExecutor(PEOPLE) as pool:
        ask(app.url, app.token, [first])  # so that the models are loaded
        started = time.perf_counter()
        each_ones = list(pool.map(lambda at: ask(app.url, tokens[at], questions[at::PEOPLE]), range(PEOPLE)))
        a_round = (time.perf_counter() - started) / ROUNDS
        [server] = [child for child in psutil.Process().children() if "serve" in child.cmdline()]
        gigabytes = server.memory_info().rss / 1e9
    seconds, routes = zip(*(reply for replies in each_ones for reply in replies), strict=True)
    print(f"{len(routes)} replies, {routes.count('local')} of them answers; the app took {gigabytes:.1f} GB")
    print(f"one question from everyone: {a_round:.1f} s, with each person's first copy of the collection")
    print(f"a wait: median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s")
    return "Traceback" not in app.log and max(seconds) <= MOST_TURNS * a_round


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a question set; see question_sets.py")
    chosen = question_sets.load(parser.parse_args().set)
    with TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch), chosen))
