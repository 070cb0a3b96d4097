"""Makes the library and the backup beside this file. Run it in a checkout of commit d961168:

PYTHONPATH=. python path/to/make.py

The models are that commit's fakes, under the identity of its default embedder.
"""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from pipeline.assistant import Assistant

from pipeline.chats.reruns import Changes
from pipeline.library.backup import back_up
from pipeline.records import WebPage
from pipeline.samples import sample_documents
from pipeline.settings import Settings
from tests.fakes import FakeEmbedder, FakeModels
from tests.graph.world import PAGES, WEB, say
from tests.readers.files import lines, pdf
from tests.web.loopback import LoopbackWeb

HERE = Path(__file__).absolute().parent
FEES = "<h1>Fees</h1><p>A day pass costs $25<sup>1</sup>.</p><p>Lockers are free for members.</p>"


def fill(library, folder):
    folder.mkdir()
    for path in sample_documents():
        shutil.copy(path, folder)
    library.sync(folder)
    library.edit(["employee-handbook.md"], {"trust": "high", "collection": "HR", "valid_until": "2999-12-31"})
    library.edit(["spare-parts.csv"], {"date": "2025-06-30"})
    library.set_never_web("HR", True)
    library.add_upload("gym_prices.html", FEES.encode())
    library.add_upload("vault.pdf", pdf(lines("The vault opens at nine."), encrypt="sesame"), password="sesame")
    library.add_page(WebPage("https://example.org/kelp", "Kelp", "Kelp grows quickly.", "2026-02-01T10:00:00+00:00"))
    library.wait_until_indexed()


def talk(assistant):
    chat = assistant.chats.create()
    quoted = say(assistant, chat, "How long is the warranty on the Breeze 300?")
    assistant.wait(assistant.rerun(quoted.id, 2, Changes(threshold=0.3)).id)
    say(assistant, chat, "What is the total in stock?")
    say(assistant, chat, "Summarise employee-handbook.md")
    limited = assistant.chats.create({"documents": ["gym_prices.html"]})
    say(assistant, limited, "How much does a day pass cost?")
    say(assistant, assistant.chats.create(), WEB)
    stepped = say(
        assistant, assistant.chats.create(), "How many days of annual leave do employees receive?", step_through=True
    )
    for _ in range(2):
        assistant.step(stepped.id)
        assistant.wait(stepped.id)


def main():
    with tempfile.TemporaryDirectory() as scratch, LoopbackWeb(PAGES) as web:
        os.chdir(scratch)
        settings = replace(web.settings(Settings(home=Path(scratch) / "home")), web="ask")
        assistant = Assistant(settings, FakeModels(FakeEmbedder(384, settings.embedding_model)))
        assistant.choose(threshold=0.45)
        fill(assistant.library, Path(scratch) / "documents")
        talk(assistant)
        (HERE / "backup.zip").unlink(missing_ok=True)
        back_up(assistant.database, HERE / "backup.zip")
        assistant.close()
        shutil.make_archive(str(HERE / "home"), "zip", settings.home)


if __name__ == "__main__":
    main()
