"""What is no answer: a table of contents, and what is commented out, deleted or only a preview. And front matter."""

import json

import pytest

from pipeline.language.passages import context_of
from tests.readers.files import field, hangul, odf, run, sample, texts, word, zipped


def asides(extraction):
    return [block.text for block in extraction.blocks if block.kind == "aside"]


def answerable(extraction):
    return [block.text for block in extraction.blocks if block.kind != "aside"]


def book():
    chapters = {
        "a.xhtml": '<p><a href="b.xhtml">Cleaning</a> 3</p><p><a href="b.xhtml#s">Storing</a> 4</p>',
        "b.xhtml": "<p>Clean it weekly.</p>",
    }
    items = "".join(f'<item id="{name}" href="{name}"/><itemref idref="{name}"/>' for name in chapters)
    return zipped({"META-INF/container.xml": '<a><rootfile full-path="p"/></a>', "p": f"<a>{items}</a>", **chapters})


def styled(text):
    return f'<p><pPr><pStyle w:val="T"/></pPr>{run(text)}</p>'


def pointer(text):
    return rf'{{\field{{\*\fldinst HYPERLINK \\l "_Toc1"}}{{\fldrslt {text}}}}}\par '


HANGUL_FIELD = '<ctrl><fieldBegin id="1" type="TABLEOFCONTENTS"/></ctrl>', '<ctrl><fieldEnd beginIDRef="1"/></ctrl>'
WORD_LINES = f"{run('Cleaning 3')}</p><p>{run('Storing 4')}</p><p>"
CONTENTS = [
    (
        "docx",
        word(f"<p>{field(' TOC ', WORD_LINES)}{run('Clean it weekly.')}</p>"),
    ),
    (
        "docx",
        word(
            "".join(map(styled, ["Cleaning 3", "Storing 4", "Clean it weekly."])),
            {"styles": '<style w:styleId="T"><name w:val="toc 1"/></style>'},
        ),
    ),
    (
        "odt",
        odf("text", "<table-of-content><p>Cleaning 3</p><p>Storing 4</p></table-of-content><p>Clean it weekly.</p>"),
    ),
    ("rtf", rf"{{\rtf1 {pointer('Cleaning 3')}{pointer('Storing 4')}Clean it weekly.\par}}"),
    ("html", '<p><a href="#c">Cleaning</a> 3<p><a href="#s">Storing 4</a><p>Clean it weekly.'),
    ("md", "[Cleaning](#cleaning) 3\n\n[Storing 4](#storing)\n\nClean it weekly."),
    ("epub", book()),
    (
        "hwpx",
        hangul(
            "<p><run>{}<t>Cleaning 3</t></run></p><p><run><t>Storing 4</t>{}</run></p>".format(*HANGUL_FIELD)
            + "<p><run><t>Clean it weekly.</t></run></p>"
        ),
    ),
]


@pytest.mark.parametrize(("kind", "content"), CONTENTS, ids=[kind for kind, _ in CONTENTS])
def test_a_table_of_contents_is_text_but_no_answer(read, kind, content):
    found = read(f"a.{kind}", content)
    assert (asides(found), answerable(found)) == (["Cleaning 3", "Storing 4"], ["Clean it weekly."])


def test_a_binary_word_files_table_of_contents_is_no_answer(read):
    assert asides(read("a.doc", sample("form.doc")))[-2:] == ["Booking 1", "Costs 2"]


@pytest.mark.parametrize(
    ("kind", "listing"),
    [
        ("md", "# Guide\n## Contents\n- [Care](#care)\n  1. [Filter (wet)](#filter-(wet))\n## Care"),
        (
            "html",
            '<h1>Guide</h1><h2>Contents</h2><nav><ul><li><a href="#c">Care</a>'
            '<ol><li><a href="#f">Filter (wet)</a></ol></ul></nav><h2>Care</h2>',
        ),
    ],
)
def test_a_nested_list_of_links_takes_its_heading_aside_with_it(read, kind, listing):
    assert asides(read(f"a.{kind}", listing)) == ["Contents", "• Care", "1. Filter (wet)"]


def test_links_with_words_of_their_own_or_to_elsewhere_are_no_table_of_contents(read):
    markup = (
        "- [Tent](#tent): 4,200 a day\n- [Stage](#stage) is free\n\nText.\n\n- [A](a.md)\n- [B](b.md)\n\n[Top](#top)"
    )
    assert asides(read("a.md", markup)) == []
    page = '<p><a href="#a">Is it free?</a><p>Yes.<p><a href="#b">Is it open?</a><p>No.'
    assert asides(read("a.html", page)) == []


@pytest.mark.parametrize(
    ("name", "content", "unused"),
    [
        (
            "a.yaml",
            "# Note: restart it\nport: 80\n# login: true\n# hosts:\n#   - old\n",
            "# login: true\n# hosts:\n# - old",
        ),
        ("a.yaml", "port: {{ .Port }}\n{{- if .X }}\n# login: true\n{{- end }}\n", "# login: true"),
        ("a.toml", "# Note: restart it\nport = 80\n#login = true\n", "#login = true"),
        ("a.ini", "[web]\nport = 80\n; login = true\n", "; login = true"),
        ("a.sql", "/* The port\n of the app */\nSET port = 80;\n/*\nSET login = 1;\n*/\n", "/*\nSET login = 1;\n*/"),
    ],
)
def test_a_setting_that_is_commented_out_is_no_answer(read, name, content, unused):
    found = read(name, content)
    assert asides(found) == [unused]
    assert "port" in " ".join(answerable(found))


@pytest.mark.parametrize(
    "markup",
    [
        "It is 950.\n\n<!--\nIt is 900.\n\nOr 800.\n-->",
        "It is 950.\n\n[//]: # (It is 900.)\n\n[comment]: <> (Or 800.)",
        "It is %%900%% 950.\n\n%%\nIt is 900.\n\n# Or\n\n```\n800\n```\n\n%%",
        "---\n# rent: 900\ntitle:\n---\nIt is 950.",
    ],
)
def test_a_notes_comments_are_left_out(read, markup):
    assert texts(read("a.md", markup)) == ["It is 950."]


def test_percent_signs_hide_nothing_else(read):
    text = "Write %% for a sign.\n\nIt is 100%% sure."
    assert read("a.md", text).text == text


def test_a_deletion_in_a_hangul_document_may_run_over_paragraphs(read):
    body = "<p><run><t>Rent is <deleteBegin/>900</t></run><run><t> a week.</t></run></p>"
    assert read("a.hwpx", hangul(f"{body}<p><run><t>Old.<deleteEnd/>950.</t></run></p>")).text == "Rent is\n\n950."


@pytest.mark.parametrize(
    ("source", "gap", "is_whole"),
    [("sales", "", True), ("sales.head()", "", False), ("sales", "<tr><td>...<td>...", False)],
)
def test_a_notebooks_preview_is_no_answer(read, source, gap, is_whole):
    table = f"<table><tr><th>Shop<th>Takings<tr><td>A<td>100{gap}<tr><td>B<td>207</table>"
    output = {"output_type": "execute_result", "data": {"text/html": table}}
    last = read(
        "a.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": source, "outputs": [output]}]})
    ).blocks[-1]
    assert last.text.endswith("Shop: B | Takings: 207")
    assert (last.row is not None, last.kind != "aside") == (is_whole, is_whole)


def test_a_preview_in_plain_text_is_no_answer_but_a_result_worked_from_one_is(read):
    def cell(source, text):
        return {"cell_type": "code", "source": source, "outputs": [{"output_type": "", "data": {"text/plain": text}}]}

    cells = [cell("takings.head(2)", "A 100"), cell("takings.head(2).sum()", "307")]
    assert asides(read("a.ipynb", json.dumps({"cells": cells}))) == ["A 100"]


@pytest.mark.parametrize(
    "fields",
    [
        "---\naliases:\n  - Heron\n  - 이전\ndate: 2025-03-04\ntags: [sites, cost]\n---",
        "\n---\n# mine\nAliases: [Heron, 이전, /old/page]\ndate: March 4, 2025\ntags:\n- sites\n- cost\n...",
        '+++\naliases = ["Heron", "이전"]\ndate = 2025-03-04T09:00:00Z\ntags = ["sites", "cost"]\n+++',
    ],
)
def test_front_matter_gives_a_notes_aliases_date_and_properties(read, fields):
    found = read("a.md", f"{fields}\n# The move\n## Money\nIt costs 48.")
    assert (found.title, found.date) == ("The move (Heron, 이전)", "2025-03-04")
    assert "Heron" in context_of("a.md", found.title, found.blocks[-1].heading)
    assert "tags: sites, cost" in texts(found)


def test_front_matter_that_is_no_valid_yaml_or_has_a_doubtful_date_is_still_read(read):
    found = read("a.md", "---\ntitle: Plan: the move\ndate: 03/04/2025\n---\nText.")
    assert (found.title, found.date) == ("Plan: the move", None)
    assert texts(found) == ["Plan: the move", "date: 03/04/2025", "Text."]
