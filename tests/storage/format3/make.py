"""Makes the library and the backup beside this file. Run it in a checkout of commit d961168:

PYTHONPATH=. python path/to/make.py

The models are that commit's fakes, under the identity of its default embedder.
"""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from pipeline.chats.reruns import Changes
from pipeline.library.backup import back_up
from pipeline.records import WebPage
from pipeline.samples import sample_documents
from pipeline.session import Session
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


def talk(session):
    chat = session.chats.create()
    quoted = say(session, chat, "How long is the warranty on the Breeze 300?")
    session.wait(session.rerun(quoted.id, 2, Changes(threshold=0.3)).id)
    say(session, chat, "What is the total in stock?")
    say(session, chat, "Summarise employee-handbook.md")
    limited = session.chats.create({"documents": ["gym_prices.html"]})
    say(session, limited, "How much does a day pass cost?")
    say(session, session.chats.create(), WEB)
    stepped = say(
        session, session.chats.create(), "How many days of annual leave do employees receive?", step_through=True
    )
    for _ in range(2):
        session.step(stepped.id)
        session.wait(stepped.id)


def main():
    with tempfile.TemporaryDirectory() as scratch, LoopbackWeb(PAGES) as web:
        os.chdir(scratch)
        settings = replace(web.settings(Settings(home=Path(scratch) / "home")), web="ask")
        session = Session(settings, FakeModels(FakeEmbedder(384, settings.embedding_model)))
        session.choose(threshold=0.45)
        fill(session.library, Path(scratch) / "documents")
        talk(session)
        (HERE / "backup.zip").unlink(missing_ok=True)
        back_up(session.parts.database, HERE / "backup.zip")
        session.close()
        shutil.make_archive(str(HERE / "home"), "zip", settings.home)


if __name__ == "__main__":
    main()
