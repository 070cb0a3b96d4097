"""What text belongs to, and the lists and code that keep their shape."""

import docx
import pytest

from tests.readers.files import KOREAN_FONT, lines, pdf, saved, texts, together

LONG = "The supplier keeps the service running and mends any fault within a reasonable time of being told of it. " * 2


def path_of(extraction, words):
    return next(block.heading for block in extraction.blocks if words in block.text and block.kind != "aside")


def word_file(*paragraphs):
    document = docx.Document()
    for text, style in paragraphs:
        document.add_paragraph(text, style)
    return saved(document)


NESTED = {
    "a.md": "# Guide\n## Care\n### Filter\nRinse it.\n## Parts\nA fan.",
    "a.html": "<h1>Guide</h1><h2>Care</h2><h3>Filter</h3>Rinse it.<h2>Parts</h2>A fan.",
    "a.rst": "=====\nGuide\n=====\n\nCare\n====\n\nFilter\n------\n\nRinse it.\n\nParts\n=====\n\nA fan.",
    "a.docx": word_file(
        *(("Guide", "Title"), ("Care", "Heading 1"), ("Filter", "Heading 2"), ("Rinse it.", None)),
        *(("Parts", "Heading 1"), ("A fan.", None)),
    ),
    "a.pdf": pdf(
        together(
            *(
                lines(text, top=top, size=size)
                for text, top, size in (("Guide", 760, 24), ("Care", 710, 18), ("Filter", 670, 14))
            ),
            lines("Rinse it.", "Then leave it to dry in the open air.", top=640),
            lines("Parts", top=580, size=18),
            lines("A fan.", top=550),
        )
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_headings_nest(read, name):
    found = read(name, NESTED[name])
    assert (path_of(found, "Rinse"), path_of(found, "A fan")) == ("Guide › Care › Filter", "Guide › Parts")


def test_a_korean_statutes_articles_own_their_paragraphs(read):
    rows = (
        "제1장 총칙",
        "제1조(목적) 이 규정은 휴가를 정한다.",
        "제2조(휴가) ① 휴가는 15일이다.",
        "② 제1조에 따라 신청한다.",
        "제2장 벌칙",
        "제3조(벌금) 벌금은 없다.",
        "부칙",
        "제1조(시행일) 오늘 시행한다.",
    )
    for found in (read("a.pdf", pdf(lines(*rows, font=KOREAN_FONT))), read("a.txt", "\n\n".join(rows))):
        assert path_of(found, "신청한다") == "제1장 총칙 › 제2조(휴가)"
        assert path_of(found, "벌금은") == "제2장 벌칙 › 제3조(벌금)"
        assert path_of(found, "오늘") == "부칙 › 제1조(시행일)"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.md",
            f"1. Service\n    1. Access. {LONG}\n2. Fees\n    1. Invoices. {LONG}\n"
            "    2. Late Payment. It costs:\n        a. interest\n        b. a fine",
        ),
        (
            "a.txt",
            f"1. Service\n\n1.1 Access. {LONG}\n\n2. Fees\n\n2.1 Invoices. {LONG}\n\n"
            "2.2 Late Payment. It costs:\n\n(a) interest\n\n(b) a fine",
        ),
    ],
)
def test_a_contracts_clauses_own_their_items(read, name, content):
    assert path_of(read(name, content), "a fine") == "2 Fees › 2.2 Late Payment"


def test_articles_that_count_on_are_clauses_but_references_and_steps_are_not(read):
    found = read(
        "a.txt", "Article 1. Name. We are the club.\n\nArticle 2. Fires. None in May.\n\nArticle 1 applies here."
    )
    assert path_of(found, "applies") == "Article 2 Fires"
    steps = read(
        "a.md",
        "1. Open the lid.\n2. Rinse Filter\n3. Close it.\n\n2.5 Million were sold.\n\nFigure 1. Lid\n\nFigure 2. Fan",
    )
    assert {block.heading for block in steps.blocks} == {""}


def test_an_answer_belongs_to_its_question(read):
    found = read("a.txt", "Q: May I bring a dog?\nA: Yes.\n\nIt needs a lead.\n\nQ: Is there food?\nA: Soup.")
    assert (path_of(found, "lead"), path_of(found, "Soup")) == ("Q: May I bring a dog?", "Q: Is there food?")


def test_a_speech_belongs_to_its_speaker_but_nothing_to_a_note(read):
    found = read(
        "a.txt",
        "[00:01] Ann: Hello.\n\n[00:02] Bo Lind: The oven is hot.\n\nIt burns bread.\n\nAnn: Mend it.\n\nBo Lind: Yes.",
    )
    assert path_of(found, "burns") == "Bo Lind"
    assert path_of(read("a.txt", "Note: It is hot.\n\nOpen it.\n\nTip: It is heavy.\n\nLift it.\n\n" * 2), "Lift") == ""


def test_a_speaker_may_be_named_above_the_speech(read):
    found = read("a.txt", "Ann Holt  0:03\n\nIt is hot.\n\nBo Lind  0:09\n\nMend it.\n\n" * 2)
    assert (path_of(found, "hot"), path_of(found, "Mend")) == ("Ann Holt", "Bo Lind")


def test_each_copy_of_a_form_belongs_to_its_owner(read):
    def form(owner, car, cost):
        rows = [("Name", owner, "Make", car), ("Claim", cost + "7", "Year", "2022"), ("Town", "Leeds", "Doors", "5")]
        cells = (
            lines(cell, left=72 + 110 * x, top=720 - 16 * y, font="Helvetica" if x % 2 else "Helvetica-Bold")
            for y, row in enumerate(rows)
            for x, cell in enumerate(row)
        )
        return together(*cells, lines(f"The parts cost {cost} in all.", top=560))

    found = read("a.pdf", pdf(form("Ann Holt", "Rover", "210"), form("Bo Lind", "Saab", "999")))
    assert (path_of(found, "cost 210"), path_of(found, "cost 999")) == ("Ann Holt, Rover", "Bo Lind, Saab")
    assert "Make: Saab" in texts(found)


def test_a_row_belongs_to_its_caption_and_section(read):
    found = read(
        "a.md", "# Costs\nTable 2. Upkeep\n\n|Item|Cost|\n|-|-|\n|Hall||\n|Heat|5|\n|Pool||\n|Heat|7|\n|All|12|"
    )
    assert [(block.heading, block.text) for block in found.blocks[2:]] == [
        ("Costs › Table 2. Upkeep › Hall", "Hall | Item: Heat | Cost: 5"),
        ("Costs › Table 2. Upkeep › Pool", "Pool | Item: Heat | Cost: 7"),
        ("Costs › Table 2. Upkeep", "Item: All | Cost: 12"),
    ]
    assert found.blocks[2].row["cells"] == ["Heat", "5", "Hall"]


def test_a_period_in_the_headers_corner_is_every_rows(read):
    table = "In EUR,,,First half {}\n,Sales,Profit,Tax\nNorth,{},2,1\n"
    found = read("a.csv", table.format(2023, 9) + "\n" + table.format(2022, 8))
    assert texts(found) == [
        f"First half {year} | In EUR: North | Sales: {n} | Profit: 2 | Tax: 1" for year, n in ((2023, 9), (2022, 8))
    ]


LISTS = {
    "a.md": "1. Open\n1. Rinse\n\n- Towel",
    "a.html": "<ol><li><p>Open<li>Rinse</ol><ul><li>Towel</ul>",
    "a.rst": "#. Open\n#. Rinse\n\n* Towel",
    "a.txt": "1. Open\n2. Rinse\n• Towel",
    "a.docx": word_file(("Open", "List Number"), ("Rinse", "List Number"), ("Towel", "List Bullet")),
}


@pytest.mark.parametrize("name", LISTS)
def test_items_keep_their_number_or_a_bullet(read, name):
    blocks = read(name, LISTS[name]).blocks
    assert [(block.kind, block.text) for block in blocks] == [
        ("item", text) for text in ("1. Open", "2. Rinse", "• Towel")
    ]


CODE = "for x in *; do\n    tide  snap $x\ndone"
INDENTED = "    " + CODE.replace("\n", "\n    ")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"Run:\n```sh\n{CODE}\n```"),
        ("a.md", f"Run:\n\n{INDENTED}"),
        ("a.txt", f"Run:\n{INDENTED}"),
        ("a.rst", f"Run::\n\n{INDENTED}"),
        ("a.rst", f"Run:\n\n.. code-block:: sh\n    :caption: Loop\n\n{INDENTED}"),
        ("a.html", f"Run:<pre><code>{CODE}</code></pre>"),
        ("a.docx", word_file(("Run:", None), *((line, "macro") for line in CODE.split("\n")))),
        (
            "a.pdf",
            pdf(together(lines("Run:", top=740), lines(LONG[:80], top=500), lines(*CODE.split("\n"), font="Courier"))),
        ),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_code_keeps_its_lines_and_indentation(read, name, content):
    lead, code = read(name, content).blocks[:2]
    assert (lead.text, code.kind) == ("Run:", "code")
    assert code.text.replace("tide snap", "tide  snap") == CODE


def test_restructured_text_shows_no_markup_and_reads_no_other_file(read, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    found = read(
        "a.rst",
        f".. _top:\n\n.. include:: {tmp_path / 'other.txt'}\n\n"
        "Use ``--all``, as :ref:`the guide <top>` and `we <https://a.test>`_ say.\n\n"
        ".. note:: It is **slow**.\n\n.. seealso:: The *other* page.\n\n.. a comment\n",
    )
    assert texts(found) == [
        "Use --all, as the guide and we (https://a.test) say.",
        "Note:",
        "It is slow.",
        "The other page.",
    ]
