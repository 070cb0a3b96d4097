"""How Glassrag grows, to 100,000 passages: `python -m benchmarks.scale FOLDER SET OTHER_SET...`.

Each library is the first set's documents, filled up with short passages recombined from the other sets' sentences.
The libraries are built once in FOLDER, and kept.
"""

import argparse
import json
import random
import statistics
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks import question_sets
from benchmarks.driving import chromium, glassrag, median_local_answer, new_session, report
from pipeline.language.sentences import sentences
from pipeline.library.indexing import vectors
from pipeline.session import Session
from pipeline.settings import Settings
from tests.ui.chat_page import ask
from tests.ui.running_app import RunningApp

SIZES = (1_000, 10_000, 100_000)
PASSAGES_A_FILE = 100
PASSAGES_A_COMMAND = 25_000


def build(folder: Path, size: int, documents: dict[str, bytes], pool: list[str]) -> float:
    """Seconds a passage for adding the filling, as whole commands. A build that was cut off carries on."""
    record = folder / "built.json"
    commands = json.loads(record.read_text()) if record.exists() else []
    if not commands:
        glassrag(folder / "home", "add", question_sets.write_files(documents, folder / "documents"))
    while (before := passage_count(folder)) < size:
        chance, numbers = random.Random(before), range(before, min(size, before + PASSAGES_A_COMMAND))
        passages = [f"## {number}\n\n{' '.join(chance.sample(pool, 2))}" for number in numbers]
        files = {
            f"notes-{before + first}.md": "\n\n".join(passages[first : first + PASSAGES_A_FILE]).encode()
            for first in range(0, len(passages), PASSAGES_A_FILE)
        }
        seconds, _ = glassrag(folder / "home", "add", question_sets.write_files(files, folder / f"from-{before}"))
        commands.append({"seconds": seconds, "passages": passage_count(folder) - before})
        record.write_text(json.dumps(commands))
    print(f"{folder.name}: {before:,} passages", flush=True)
    return sum(each["seconds"] for each in commands) / max(1, sum(each["passages"] for each in commands))


def sentences_in(sets: list[question_sets.QuestionSet]) -> list[str]:
    texts = (data.decode() for each in sets for data in (*each.library.values(), *each.web.values()))
    found = {each for text in texts for each in sentences(text) if 25 < len(each) < 90 and each[0].isalpha()}
    return [" ".join(each.split()) for each in sorted(found)]


def passage_count(folder: Path) -> int:
    with closing(Session(Settings(home=folder / "home"))) as session:
        return session.library.passage_count()


def recall_at_10(folder: Path, questions: list[str]) -> float:
    with closing(Session(Settings(home=folder / "home"))) as session:
        session.library.warm_up()  # or it would search exactly
        with session.parts.database.reading() as connection:
            ids, stored = vectors.after(connection, 0, session.library.passage_count())
        shares = []
        for question in questions:
            exact = {
                ids[index] for index in np.argsort(-stored @ session.parts.models.embedder.embed_query(question))[:10]
            }
            shares.append(len(exact & dict(session.library.vector_search(question, 10)).keys()) / 10)
    return statistics.mean(shares)


def peak_gigabytes(folder: Path, questions: list[str]) -> float:
    """Linux's own high-water mark for the app's process, after it has answered in a browser."""
    with RunningApp(folder, real_models=True, web="off") as app, chromium() as browser:
        for question in questions:
            with new_session(browser, app.url) as page:
                ask(page, question).locator(".answer").wait_for()
        [server] = [child for child in psutil.Process().children() if "serve" in child.cmdline()]
        status = dict(line.split(":", 1) for line in Path(f"/proc/{server.pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9


def main(folder: Path, paths: list[Path]) -> None:
    first, *others = map(question_sets.load, paths)
    pool = sentences_in(others)
    small, _, large = folders = [folder / str(size) for size in SIZES]
    pace = [build(each, size, first.library, pool) for each, size in zip(folders, SIZES, strict=True)]
    report("indexing a passage", pace[2] * 1000, pace[1] * 1000, ("100,000", "10,000"), "ms")
    questions = [each.text for each in first.questions if each.expect == "local"][:100]
    medians = [median_local_answer(each / "home", questions) for each in (large, small)]
    report("median local answer", *medians, ("100,000", "1,000"))
    everyones = [each.text for given in (first, *others) for each in given.questions[:60]]
    print(f"vector recall@10 at 100,000: {recall_at_10(large, everyones):.3f}, over {len(everyones)} questions")
    print(f"peak memory of the app at 100,000: {peak_gigabytes(large, questions[:10]):.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="outside the repository")
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    main(arguments.folder.resolve(), arguments.sets)
