"""A comment stays with its sentence or row, a link keeps its address, and a chart its title."""

import random
import re

import docx
import pptx
import pytest
import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from pipeline.readers import remarks
from pipeline.readers.outline import Outline
from pipeline.readers.tables.rows import add_table
from tests.readers.files import field, hangul, odf, records, run, sample, saved, texts, unzipped, word, zipped

PARAGRAPH = "We open at nine. Printing takes three weeks. We close at five."
COMMENT = "Comment by Reviewer on “Printing takes three weeks”: It took six last year."
ADDRESS = "https://a.test/form"
FRAME = (0, 0, 4_000_000, 2_000_000)


def around(middle):
    return f"We open at nine. {middle} We close at five."


def commented_in_word():
    document = docx.Document()
    paragraph = document.add_paragraph("We open at nine. ")
    document.add_comment(paragraph.add_run("Printing takes three weeks. "), "It took six last year.", "Reviewer")
    paragraph.add_run("We close at five.")
    return saved(document)


def commented_in_hangul():
    memo = '<parameters><a name="Author">Reviewer</a></parameters>'
    memo += "<subList><p><run><t>It took six last year.</t></run></p></subList>"
    start, end = f'<fieldBegin id="1" type="MEMO">{memo}</fieldBegin>', '<fieldEnd beginIDRef="1"/>'
    middle = f"</t><ctrl>{start}</ctrl><t>Printing takes three weeks.</t><ctrl>{end}</ctrl><t>"
    return hangul(f"<p><run><t>{around(middle)}</t></run></p>")


def commented_in_open_document():
    start = '<annotation o:name="a"><creator>Reviewer</creator><p>It took six last year.</p></annotation>'
    middle = f'{start}Printing takes three weeks.<annotation-end o:name="a"/>'
    return odf("text", f"<p>{around(middle)}</p>")


def commented_in_rich_text():
    middle = r"Printing takes three weeks.{{\*\atnauthor Reviewer}\chatn {\*\annotation It took six last year.}}"
    return rf"{{\rtf1 {around(middle)}\par}}"


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        *(("docx", commented_in_word), ("hwpx", commented_in_hangul), ("odt", commented_in_open_document)),
        ("rtf", commented_in_rich_text),
    ],
)
def test_a_comment_follows_its_paragraph_and_names_its_sentence(read, kind, make):
    assert texts(read(f"a.{kind}", make())) == [PARAGRAPH, COMMENT]


def test_a_binary_word_file_gives_comments_and_addresses_in_place(read):
    found = texts(read("a.doc", sample("form.doc")))
    assert found[found.index(PARAGRAPH) + 1 :] == [
        COMMENT,
        "Item: Tent | Cost: 4,200 | Comment by Reviewer on “Cost: 4,200”: With a heated floor.",
        "Item: Stage | Cost: 900",
        "End.",
    ]
    assert f"Fill in the form ({ADDRESS}) first." in found


def test_the_end_of_a_commented_range_may_stand_alone_in_a_header(read):
    header = '<a xmlns="urn:o" xmlns:o="urn:o"><master-page><header><p>Draft<annotation-end o:name="a"/></p></header>'
    parts = unzipped(odf("text", "<p>Text.</p>")) | {"styles.xml": f"{header}</master-page></a>"}
    assert texts(read("a.odt", zipped(parts))) == ["Text.", "Draft"]


def test_a_comment_that_is_done_says_so(read):
    parts = {
        "comments": f'<comment w:id="1"><p w:paraId="A">{run("Too long.")}</p></comment>',
        "commentsExtended": '<commentEx w:paraId="A" w:done="1"/>',
    }
    found = read("a.docx", word(f'<p>{run("It takes a week.")}<r><commentReference w:id="1"/></r></p>', parts))
    assert texts(found)[1] == "Resolved comment on “It takes a week”: Too long."


def costs(path):
    book = xlsxwriter.Workbook(path)
    sheet = book.add_worksheet()
    for number, row in enumerate([["Item", "Cost"], ["Tent", 4200], ["Stage", 900], ["Old", 5]]):
        sheet.write_row(number, 0, row)
    sheet.write_comment("B1", "Before tax.", {"author": "Reviewer"})
    sheet.write_comment("B2", "Reviewer:\nWith a heated floor.", {"author": "Reviewer"})
    sheet.write_comment("B4", "Hidden with its row.")
    sheet.set_row(3, options={"hidden": True})
    sheet.write_url("A3", ADDRESS, string="Stage")
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=Sheet1!B2:B3"})
    chart.set_title({"name": "Costs of the fair"})
    sheet.insert_chart("E2", chart)
    book.close()
    return path.read_bytes()


def test_a_cells_comment_and_address_stay_with_its_row_and_out_of_its_value(read, tmp_path):
    found = read("a.xlsx", costs(tmp_path / "made.xlsx"))
    assert texts(found) == [
        "Item: Tent | Cost: 4200 | Comment by Reviewer on “Cost: 4200”: With a heated floor.",
        f"Item: Stage | Cost: 900 | Link on “Item: Stage”: {ADDRESS}",
        "Comment by Reviewer on “Cost”: Before tax.",
        "Chart: Costs of the fair",
    ]
    assert records(found) == [{"Item": "Tent", "Cost": "4200"}, {"Item": "Stage", "Cost": "900"}]


def test_a_thread_replaces_the_notice_that_is_saved_for_older_programs(read, tmp_path):
    parts = unzipped(costs(tmp_path / "made.xlsx"))
    links = "xl/worksheets/_rels/sheet1.xml.rels"
    parts[links] = parts[links].replace(b"</Rel", b'<a Id="t" Type="x/threadedComment" Target="../t.xml"/></Rel')
    parts["xl/t.xml"] = '<a><c ref="B2"><text>Why?</text></c><c ref="B2"><text>The floor.</text></c></a>'
    assert read("a.xlsx", zipped(parts)).blocks[0].row["notes"] == [
        *("Comment on “Cost: 4200”: Why?", "Comment on “Cost: 4200”: The floor.")
    ]


def test_an_open_document_sheet_keeps_a_comment_with_its_row(read):
    cell = '<table-cell o:value="4200"><annotation><p>Heated.</p></annotation><p>4200</p></table-cell>'
    rows = [f"<table-cell><p>{a}</p></table-cell>{b}" for a, b in (("Item", "<c><p>Cost</p></c>"), ("Tent", cell))]
    table = "".join(f"<table-row>{row}</table-row>" for row in rows)
    found = read("a.ods", odf("spreadsheet", f'<table o:name="A">{table}</table>'))
    assert texts(found) == ["Item: Tent | Cost: 4200 | Comment on “Cost: 4200”: Heated."]
    assert records(found) == [{"Item": "Tent", "Cost": "4200"}]


def linked_slide():
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(*FRAME).text_frame.paragraphs[0]
    for text, address in (("Fill in ", None), ("the ", ADDRESS), ("form.", ADDRESS)):
        made = paragraph.add_run()
        made.text, made.hyperlink.address = text, address
    return saved(deck)


def linked_in_hangul():
    command = r'<parameters><a name="Command">https\://a.test/form;1;0;0;</a></parameters>'
    start, end = f'<fieldBegin id="1" type="HYPERLINK">{command}</fieldBegin>', '<fieldEnd beginIDRef="1"/>'
    return hangul(f"<p><run><t>Fill in </t><ctrl>{start}</ctrl><t>the form.</t><ctrl>{end}</ctrl></run></p>")


LINKED = [
    ("docx", word(f'<p>{run("Fill in ")}<hyperlink w:id="a">{run("the form.")}</hyperlink></p>', {}, {"a": ADDRESS})),
    ("docx", word("<p>" + run("Fill in ") + field(f' HYPERLINK "{ADDRESS}" ', run("the form.")) + "</p>")),
    ("odt", odf("text", f'<p>Fill in <a o:href="{ADDRESS}">the form</a>.</p>')),
    ("rtf", rf'{{\rtf1 Fill in {{\field{{\*\fldinst HYPERLINK "{ADDRESS}"}}{{\fldrslt the form}}}}.\par}}'),
    ("html", f'Fill in <a href="{ADDRESS}">the <b>form</b></a>.'),
    ("md", f"Fill in [the form]({ADDRESS})."),
    ("md", f"Fill in [the form][f].\n\n[f]: {ADDRESS}"),
    ("md", f'Fill in <a href="{ADDRESS}">the form</a>.'),
    ("rst", f"Fill in `the form <{ADDRESS}>`_."),
    ("pptx", linked_slide()),
    ("hwpx", linked_in_hangul()),
]


@pytest.mark.parametrize(("kind", "content"), LINKED, ids=[kind for kind, _ in LINKED])
def test_a_link_keeps_its_address(read, kind, content):
    assert texts(read(f"a.{kind}", content)) == [f"Fill in the form ({ADDRESS})."]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Write to [the desk](mailto:desk@a.test?subject=Help).", "Write to the desk (desk@a.test)."),
        ("See [a.test/form](https://a.test/form/) or <https://b.test>.", "See a.test/form or https://b.test."),
        ("See [the rules](../rules.md) and [below](#below).", "See the rules and below."),
        ("It is [![built](https://a.test/b.svg)](https://a.test/ci).", "It is built."),
        ("[게시판](https://a.test)에 올리세요.", "게시판에 (https://a.test) 올리세요."),
        ("Do [not](javascript:go.on) press.", "Do not press."),
    ],
)
def test_an_address_is_given_only_where_it_adds_something(read, markup, text):
    assert read("a.md", markup).text == text


def test_an_address_is_no_part_of_a_title_or_a_path(read):
    found = read("a.md", f"# [Forms]({ADDRESS})\n\nText.")
    assert (found.title, found.blocks[-1].heading) == ("Forms", "Forms")
    assert texts(found) == ["Forms", f"Link on “Forms”: {ADDRESS}", "Text."]


def test_remarks_never_change_the_text_or_show_their_marks():
    pick = random.Random(1)
    for _ in range(200):
        words = pick.choices(["Tent", "costs", "4,200.", "The", "비용은", "(a)", "1."], k=pick.randint(1, 9))
        marks = ["", "", remarks.comment("Why?", "R"), remarks.link(ADDRESS)]
        text = " ".join(word + pick.choice(marks) for word in words)
        outline = Outline()
        pick.choice([outline.add_heading, outline.add_paragraph, outline.add_lines])(text)
        add_table(outline, [[text, "Cost"], [text, text]], header=True)
        found = outline.finish()
        assert found.blocks[0].text.replace(f" ({ADDRESS})", "") == " ".join(words)
        assert not re.search("[\ufff9-\ufffb]", repr(found).encode().decode("unicode_escape"))
        assert ("Why?" in found.text) == ("Why?" in text)


def deck_with(kind, data):
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(kind, *FRAME, data).chart


def test_a_chart_gives_its_title_axes_and_scale_to_its_rows(read):
    data = CategoryChartData(number_format="#,##0")
    for year in ("2024", "2025"):
        category = data.add_category(year)
        category.add_sub_category("Spring"), category.add_sub_category("Autumn")
    data.add_series("Ferries", (1200, 1300, 1400, 1500))
    deck, chart = deck_with(XL_CHART_TYPE.COLUMN_CLUSTERED, data)
    chart.chart_title.text_frame.text = "Takings"
    chart.category_axis.axis_title.text_frame.text = "Season"
    chart.value_axis.axis_title.text_frame.text = "in thousands"
    last = read("a.pptx", saved(deck)).blocks[-1]
    assert (last.heading, last.row["cells"]) == ("Chart: Takings, in thousands", ["2025 Autumn", "1,500"])
    assert last.text.startswith("Season: 2025 Autumn | Ferries: 1,500")
    assert last.row["unit"].endswith("in thousands")


def test_series_with_other_points_do_not_share_rows(read):
    data = XyChartData()
    data.add_series("North").add_data_point(1, 10)
    data.add_series("South").add_data_point(2, 30)
    assert texts(read("a.pptx", saved(deck_with(XL_CHART_TYPE.XY_SCATTER, data)[0]))) == [
        *("1 | North: 10", "2 | South: 30")
    ]


CHART = (
    '<chartSpace xmlns="urn:c"><chart><title><tx><p><t>Visitors</t></p></tx></title><ser><tx><v>Adults</v></tx>'
    '<cat><pt idx="0"><v>May</v></pt></cat><val><pt idx="0"><v>18</v></pt></val></ser></chart></chartSpace>'
)


def charted():
    in_word = unzipped(word(f'<p><r><chart w:id="chart"/></r></p><p>{run("After.")}</p>', {"chart": ""}))
    yield "docx", zipped(in_word | {"chart.xml": CHART})
    yield "hwpx", hangul('<p><run><chart chartIDRef="c"/></run></p><p><run><t>After.</t></run></p>', {"c": CHART})
    rows = "<table-row><c/><c><p>Adults</p></c></table-row><table-row><c><p>May</p></c><c><p>18</p></c></table-row>"
    chart = unzipped(odf("chart", f"<chart><title><p>Visitors</p></title><table>{rows}</table></chart>"))
    text = unzipped(odf("text", '<p><frame><object o:href="./Object 1"/></frame></p><p>After.</p>'))
    yield "odt", zipped(text | {"Object 1/content.xml": chart["content.xml"]})


@pytest.mark.parametrize(("kind", "content"), list(charted()), ids=["docx", "hwpx", "odt"])
def test_a_chart_stands_in_its_place_under_its_title(read, kind, content):
    found = read(f"a.{kind}", content)
    assert (texts(found), found.warnings) == (["Chart: Visitors", "May | Adults: 18", "After."], [])
    assert found.blocks[1].heading == "Chart: Visitors"


def test_a_slides_comment_names_its_author(read):
    parts = unzipped(linked_slide())
    for links, kind in (("ppt/_rels/presentation", "commentAuthors"), ("ppt/slides/_rels/slide1", "comments")):
        link = f'<a Id="c" Type="x/{kind}" Target="/{kind}.xml"/></Rel'.encode()
        parts[f"{links}.xml.rels"] = parts[f"{links}.xml.rels"].replace(b"</Rel", link)
    parts["commentAuthors.xml"] = '<a><cmAuthor id="0" name="Reviewer"/></a>'
    parts["comments.xml"] = '<a><cm authorId="0"><text>Which form?</text></cm></a>'
    last = read("a.pptx", zipped(parts)).blocks[-1]
    assert (last.location, last.text) == ("slide 1, notes", "Comment by Reviewer: Which form?")
