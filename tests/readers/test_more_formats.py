"""OpenDocument, RTF, the older Office files, subtitles, notebooks, YAML and source code."""

import json

import pytest

from pipeline.errors import ReadError
from tests.readers.files import odf, placed, records, sample, texts, zipped

RTF = (
    r"{\rtf1\ansi\ansicpg949{\info{\creatim\yr2025\mo3\dy4}}{\b Fees}\par \'c8\'b8\'ba\'f1 25{\super\chftn}"
    r"{\footnote\chftn Net.}\par\trowd\cellx99\cellx199 \intbl Part\cell Price\cell\row"
    r"\trowd\cellx99\cellx199 \intbl Fan\cell 68\cell\row}"
)


def test_an_open_document_gives_headings_numbers_tables_and_notes(read):
    styles = '<list-style o:name="n"><level o:num-format="1" o:num-suffix="."/>'
    styles += '<level o:num-format="a" o:num-suffix=")"/></list-style>'
    body = (
        "<tracked-changes><p>Gone.</p></tracked-changes><h o:outline-level='1'>Fees</h>"
        "<p>Pay<s/>25<note><note-citation>1</note-citation><note-body><p>Net.</p></note-body></note> now.</p>"
        "<list o:style-name='n'><list-item><p>Ask</p><list><list-item><p>Early</p></list-item></list></list-item>"
        "<list-item><p>Wait</p></list-item></list><list><list-item><p>Towel</p></list-item></list><table>"
        + "".join(
            f"<table-row><table-cell><p>{a}</p></table-cell><table-cell><p>{b}</p></table-cell></table-row>"
            for a, b in (("Part", "Price"), ("Fan", 68))
        )
        + "</table>"
    )
    assert placed(read("a.odt", odf("text", body, styles))) == [
        *(("Fees", text) for text in ("Fees", "Pay 25 ¹ now.", "1. Ask", "a) Early", "2. Wait", "• Towel")),
        ("Fees, table 1, row 1", "Part: Fan | Price: 68"),
        ("notes", "¹ Net."),
    ]


def test_an_open_presentation_gives_its_shown_slides_and_notes(read):
    slide = (
        '<page o:style-name="{}"><frame><text-box><p>Soon</p></text-box></frame>'
        '<frame o:class="title"><text-box><p>Plan</p>'
        "</text-box></frame><notes><frame><p>Smile.</p></frame></notes></page>"
    )
    found = read(
        "a.odp",
        odf(
            "presentation", slide.format("h") + slide.format(""), '<style o:name="h"><p o:visibility="hidden"/></style>'
        ),
    )
    assert placed(found) == [("slide 2", "Plan"), ("slide 2", "Soon"), ("slide 2, notes", "Smile.")]
    assert found.warnings == ["Left out: hidden slides (1)."]


@pytest.mark.parametrize("name", ["a.rtf", "saved as.doc"])
def test_rich_text_gives_headings_tables_and_notes(read, name):
    found = read(name, RTF)
    assert found.date == "2025-03-04"
    assert texts(found) == ["Fees", "회비 25 ¹", "Part: Fan | Price: 68", "1. Net."]


def test_an_old_word_file_is_read(read):
    found = read("a.doc", sample("rules.doc"))
    assert texts(found)[2:4] == ["The fee is $25 ¹ and notice is 60 days.", "회비는 매달 냅니다."]
    assert texts(found)[4:7] == ["1. Pay early.", "2. Keep the slip.", "• A towel"]
    assert (found.blocks[2].heading, records(found)[0]) == ("Club rules › Fees", {"Part": "Fan", "Price": "68"})


def test_an_old_presentation_gives_its_shown_slides_and_notes(read):
    found = read("a.ppt", sample("plan.ppt"))
    assert {("slide 1", "Plan"), ("slide 1, notes", "Mention the budget."), ("slide 3", "Costs")} < set(placed(found))
    assert ("Old plan" not in found.text, found.warnings) == (True, ["Left out: hidden slides (2)."])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.vtt",
            "WEBVTT\n\nNOTE made by hand\n\nfirst\n00:01.000 --> 00:02.000\n<v Ann>The oven is\n\nsecond\n"
            "00:02.000 --> 00:03.000 align:start\n<v Ann><i>too</i> hot.\n\n"
            "01:05.000 --> 01:06.000\n<v Bo>Set it to\n180",
        ),
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\nAnn: The oven is\r\n\r\n2\r\n00:00:02,000 --> 00:00:03,000\r\n"
            "Ann: <i>too</i> hot.\r\n\r\n3\r\n00:01:05,000 --> 00:01:06,000\r\nBo: Set it to\r\n180\r\n",
        ),
    ],
    ids=["vtt", "srt"],
)
def test_subtitles_are_sentences_with_their_speaker_and_time(read, name, content):
    assert placed(read(name, content)) == [
        ("from 0:00:01", "Ann: The oven is too hot."),
        ("from 0:01:05", "Bo: Set it to 180"),
    ]


def test_a_notebook_gives_prose_code_and_output_by_cell(read):
    outputs = [
        {"output_type": "stream", "text": ["42\n"]},
        {"output_type": "display_data", "data": {"image/png": "AAAA"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Sums\n", "Add **up**."]},
        {"cell_type": "code", "source": "if x:\n    print(42)", "outputs": outputs},
    ]
    found = read("a.ipynb", json.dumps({"cells": cells}))
    assert placed(found) == [
        ("cell 1", "Sums"),
        ("cell 1", "Add up."),
        ("cell 2", "if x:\n    print(42)"),
        ("cell 2", "42"),
    ]
    assert found.warnings == ["Left out: pictures (cell 2)."]


def test_yaml_keeps_values_as_written_and_follows_aliases(read):
    found = read("a.yml", "# Set by hand\nbase: &b {country: NO, version: 1.10}\nweb:\n  <<: *b\n  port: 0080\n")
    assert placed(found)[2:] == [
        ("web", "country: NO"),
        ("web", "version: 1.10"),
        ("web", "port: 0080"),
        ("comments", "# Set by hand"),
    ]


def test_ndjson_and_yaml_give_the_same_rows(read):
    expected = [{"id": "1", "name": "Fan"}] * 2
    assert records(read("a.ndjson", '{"id": 1, "name": "Fan"}\n' * 2)) == expected
    assert records(read("a.yaml", "- id: 1\n  name: Fan\n" * 2)) == expected


def test_source_code_is_placed_by_line_and_belongs_to_its_definition(read):
    body = "class Pump:\n" + "    rate = 1\n" * 12
    found = read("pump.py", f"import os\n\n{body}\n    def stop(self):\n        return 0\n")
    assert [(block.location, block.heading, block.text) for block in found.blocks] == [
        ("line 1", "", "import os"),
        ("lines 3-15", "", body.rstrip()),
        ("lines 17-18", "class Pump", "def stop(self):\n    return 0"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", "a: 1\n b: [", "not valid YAML at line 2"),
        (
            "a.yaml",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "over the limit",
        ),
        ("a.odt", zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"),
        ("a.zip", zipped({"a.exe": "x"}), "1 unsupported file"),
        *(
            (f"a.{kind}", "text", f"not a .{kind} file")
            for kind in ("doc", "ppt", "rtf", "odt", "eml", "msg", "srt", "ipynb", "zip")
        ),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_an_unreadable_file_names_the_cause(read, name, content, cause):
    with pytest.raises(ReadError, match=cause):
        read(name, content)
