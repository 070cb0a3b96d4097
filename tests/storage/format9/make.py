"""Makes the library and the backup beside this file, with the real models. Run it in a checkout of commit b625d3a:

PYTHONPATH=. python path/to/make.py
"""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from pipeline.assistant import Assistant

from pipeline.evaluation.cases import Case
from pipeline.evaluation.job import evaluate_and_keep
from pipeline.evaluation.marks import set_mark
from pipeline.library.backup import back_up
from pipeline.records import WebPage
from pipeline.samples import sample_documents
from pipeline.settings import Settings
from tests.graph.world import PAGES, WEB, say
from tests.readers.files import lines, pdf
from tests.web.loopback import LoopbackWeb

HERE = Path(__file__).absolute().parent
WARRANTY = "How long is the warranty on the Breeze 300?"


def fill(library, folder):
    folder.mkdir()
    for path in sample_documents():
        shutil.copy(path, folder)
    library.sync(folder)
    library.edit(["employee-handbook.md"], {"trust": "high", "collection": "HR", "valid_until": "2999-12-31"})
    library.edit(["spare-parts.csv"], {"date": "2025-06-30"})
    library.set_never_web("HR", True)
    library.add_upload("2025-12-11.md", b"# Minutes\n\nThe gym raised the price of a day pass to 25 dollars.")
    for hour in ("six", "seven"):
        library.add_upload("pool.pdf", pdf(lines(f"The pool opens at {hour}.")), clash="keep both")
    library.add_upload("vault.pdf", pdf(lines("The vault opens at nine."), encrypt="sesame"), password="sesame")
    library.add_page(WebPage("https://example.org/kelp", "Kelp", "Kelp grows quickly.", "2026-02-01T10:00:00+00:00"))
    library.wait_until_indexed()


def talk(assistant):
    chat = assistant.chats.create()
    quoted = say(assistant, chat, WARRANTY)
    assistant.wait(assistant.rerun(quoted.id, 2, {"threshold": 0.3}).id)
    say(assistant, chat, "What is the total in stock?")
    say(assistant, chat, "Summarise employee-handbook.md")
    say(assistant, assistant.chats.create({"documents": ["pool.pdf"]}), "When does the pool open?")
    say(assistant, assistant.chats.create(), WEB)
    chat = assistant.chats.create()
    stepped = say(assistant, chat, "How many days of annual leave do employees receive?", step_through=True)
    for _ in range(2):
        assistant.step(stepped.id)
        assistant.wait(stepped.id)
    chat = assistant.chats.create()
    say(assistant, chat, "How often do I replace the HEPA filter?")
    set_mark(assistant, say(assistant, chat, "And the carbon one?").id, True)
    say(assistant, chat, "Are you sure?")
    assistant.wait(assistant.send_from("HTTP", "Does the warranty cover rust on the wheels?", documents_only=True).id)
    list(evaluate_and_keep(assistant, "warranty", [Case(WARRANTY, "local", ["24 months"])], "off"))


def main():
    with tempfile.TemporaryDirectory() as scratch, LoopbackWeb(PAGES) as web:
        os.chdir(scratch)
        settings = replace(web.settings(Settings(home=Path(scratch) / "home")), web="ask")
        assistant = Assistant(settings)
        assistant.choose(threshold=0.45)
        fill(assistant.library, Path(scratch) / "documents")
        talk(assistant)
        (HERE / "backup.zip").unlink(missing_ok=True)
        back_up(assistant.database, HERE / "backup.zip")
        assistant.close()
        shutil.make_archive(str(HERE / "home"), "zip", settings.home)


if __name__ == "__main__":
    main()
