from pathlib import Path

import docx

from tests.cli.in_process import listed
from tests.comparing.leases import NEW, OLD


def test_two_documents_or_one_and_a_file_are_compared_as_text_json_and_word(run):
    Path("old.md").write_text(OLD)
    Path("new.md").write_text(NEW)
    run("add", "old.md")
    with_file = run("compare", "old.md", "--file", "new.md", "--json").lines
    assert listed(run).keys() == {"old.md"}
    run("add", "new.md")
    assert run("compare", "old.md", "new.md", "--json").lines == with_file
    first, *_, added = with_file
    assert (first["kind"], first["old"][slice(*first["old_marks"][0])]) == ("changed", "1,200")
    assert "Rent" in first["new_location"] and (added["old"], added["old_location"]) == (None, None)

    plain = run("compare", "old.md", "new.md", "--out", "changes.docx")
    assert "$[-1,200-] a month" in plain.out and "may {+not+} keep" in plain.out and "4 modified" in plain.err
    assert len(docx.Document("changes.docx").tables[0].rows) == 7
    for status, why, words in [
        (2, "does not exist yet", ["new.md", "--out", "changes.docx"]),
        (1, "no document named", ["newer.md"]),
        (1, "with itself", ["old.md"]),
        (1, "does not exist", ["--file", "missing.md"]),
    ]:
        refused = run("compare", "old.md", *words)
        assert (refused.status, refused.out) == (status, "") and why in refused.err
