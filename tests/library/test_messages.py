"""Messages keep their Korean across the reader's process and in the record, and earlier English ones still show."""

import io
import re
import sqlite3
import zipfile
from contextlib import closing

from pipeline.library import wording
from pipeline.notes import say
from pipeline.storage.database import FILE_NAME, MIGRATIONS


def test_warnings_and_failures_are_stored_in_no_one_language(open_library):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("{1}.md", "The fee is ~~20~~ 25.")
        archive.writestr("2.pdf", "")
    first = open_library()
    added, failed = first.add_upload("fees.zip", packed.getvalue()), first.add_upload("3.rtf", b"no")
    library = open_library()
    [document], [failure] = library.documents(), library.failures()
    assert document.warnings == ["2.pdf was not read. The file is empty.", "{1}.md: Left out: struck-out text."]
    assert (added.message, failed.message) == (" ".join(document.warnings), failure.message)
    for message in (added.message, failure.message, *document.warnings):
        assert not re.search("[a-z]{4}", say(message, "ko"))


def test_english_that_an_earlier_version_stored_is_shown_as_it_is(open_library, settings):
    warnings = ["Text in page 1 was read by OCR.", '{"key": 1}.txt in C:\\new was not read.']
    settings.home.mkdir(parents=True)
    with closing(sqlite3.connect(settings.home / FILE_NAME)) as connection:
        for script in sorted(MIGRATIONS.glob("*.sql"))[:3]:
            connection.executescript(script.read_text(encoding="utf-8"))
        for name, stored in (("a.pdf", "\n".join(warnings)), ("b.pdf", ""), ("c.pdf", "비어 있음")):
            connection.execute("INSERT INTO documents (name, sha256, warnings) VALUES (?1, ?1, ?2)", [name, stored])
        connection.execute("INSERT INTO failures VALUES ('d', 'd.txt', 'It holds {no} text.', '')")
        connection.executescript("PRAGMA user_version = 3")
    library = open_library()
    documents = library.documents()
    assert [[say(warning, "ko") for warning in each.warnings] for each in documents] == [warnings, [], ["비어 있음"]]
    assert wording.cautions(documents[0])[:2] == ["read by OCR", "partly unread"]
    assert say(library.failures()[0].message, "ko") == "It holds {no} text."
