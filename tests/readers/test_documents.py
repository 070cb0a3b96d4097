"""Word, PowerPoint, Hangul, HTML and EPUB."""

import datetime
import io

import docx
import olefile
import pptx
import pytest
from docx.oxml import parse_xml
from hwpx import HwpxDocument
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from pipeline.errors import ReadError
from tests.readers.files import placed, records, saved, texts, unzipped, zipped

WORD = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
FRAME = (0, 0, 4_000_000, 2_000_000)


def fill(table, rows):
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            table.cell(y, x).text = text


def test_word_gives_headings_numbers_tables_and_margins(read):
    document = docx.Document()
    document.core_properties.modified = datetime.datetime(2025, 3, 4)
    document.sections[0].header.paragraphs[0].text = "Internal"
    document.sections[0].footer.paragraphs[0].text = "Second edition"
    document.add_heading("Leave", 1)
    document.add_paragraph("Ask early.", "List Number")
    document.add_paragraph("Wait for approval.", "List Number")
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    fill(table, [["Kind", "Days"], ["Annual", "27"]])
    table.cell(2, 1).text = "5"
    found = read("a.docx", saved(document))
    assert found.date == "2025-03-04"
    assert placed(found) == [
        ("Leave", "Leave"),
        ("Leave", "1. Ask early."),
        ("Leave", "2. Wait for approval."),
        ("Leave, table 1, row 1", "Kind: Annual | Days: 27"),
        ("Leave, table 1, row 2", "Kind: Annual | Days: 5"),
        ("header", "Internal"),
        ("footer", "Second edition"),
    ]


def test_word_gives_a_text_box_once_and_tracked_changes_as_accepted(read):
    box = "<txbxContent><p><r><t>In a box</t></r></p></txbxContent>"
    paragraph = (
        f"<p {WORD}><r><t>Due in </t></r><del><r><delText>ten</delText></r></del><ins><r><t>30 days.</t></r></ins>"
        f"<r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></r></p>"
    )
    document = docx.Document()
    document.element.body.insert(0, parse_xml(paragraph))
    assert texts(read("a.docx", saved(document))) == ["Due in 30 days.", "In a box"]


def numbered(levels, paragraphs):
    """A document with one list. A paragraph is its level, the properties of its mark, and its content."""
    parts = unzipped(saved(docx.Document()))
    word = WORD + " " + WORD.replace("xmlns", "xmlns:w")
    parts["word/numbering.xml"] = (
        f'<numbering {word}><abstractNum w:abstractNumId="1">{levels}</abstractNum>'
        '<num w:numId="1"><abstractNumId w:val="1"/></num></numbering>'
    )
    body = "".join(
        f'<p><pPr><numPr><ilvl w:val="{level}"/><numId w:val="1"/></numPr><rPr>{mark}</rPr></pPr>{content}</p>'
        for level, mark, content in paragraphs
    )
    parts["word/document.xml"] = f"<document {word}><body>{body}</body></document>"
    return zipped(parts)


@pytest.mark.parametrize("change", ["del", "moveFrom"])
def test_a_clause_that_a_tracked_change_removes_takes_no_number(read, change):
    clauses = [
        (0, "", "<r><t>Pay early.</t></r>"),
        (0, f"<{change}/>", f"<{change}><r><delText>Pay twice.</delText></r></{change}>"),
        (0, "", "<r><t>Keep the receipt.</t></r>"),
    ]
    found = read("a.docx", numbered('<lvl><lvlText w:val="%1."/></lvl>', clauses))
    assert texts(found) == ["1. Pay early.", "2. Keep the receipt."]


def test_a_contracts_sections_are_numbered_as_word_shows_them(read):
    levels = (
        '<lvl><start w:val="24"/><numFmt w:val="upperRoman"/><lvlText w:val="Article %1"/></lvl>'
        '<lvl><numFmt w:val="decimalZero"/><isLgl/><lvlText w:val="Section %1.%2"/></lvl>'
    )
    found = read("a.docx", numbered(levels, [(0, "", "<r><t>Fees</t></r>"), (1, "", "<r><t>Pay early.</t></r>")]))
    assert texts(found) == ["Article XXIV Fees", "Section 24.01 Pay early."]


def test_word_gives_footnotes_and_names_embedded_files(read):
    parts = unzipped(saved(docx.Document()))
    links = (
        '<Relationship Id="n" Type="x/footnotes" Target="notes.xml"/><Relationship Id="o" Type="x/package" Target="o"/>'
    )
    listing = "word/_rels/document.xml.rels"
    parts[listing] = parts[listing].decode().replace("</Relationships>", links + "</Relationships>")
    parts["word/notes.xml"] = f"<footnotes {WORD}><footnote><p><r><t>Before tax.</t></r></p></footnote></footnotes>"
    parts["word/o"] = "a workbook"
    found = read("a.docx", zipped(parts))
    assert placed(found) == [("footnotes", "Before tax.")]
    assert found.warnings == ["Embedded files (1) were not read. Add them separately."]


def test_slides_give_titles_groups_tables_charts_and_notes(read):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text = "Plan"
    first.shapes.add_group_shape().shapes.add_textbox(*FRAME).text = "Grouped words"
    first.notes_slide.notes_text_frame.text = "Mention the budget."
    fill(second.shapes.add_table(2, 2, *FRAME).table, [["Part", "Price"], ["Fan", "68"]])
    chart = CategoryChartData()
    chart.categories = ["North"]
    chart.add_series("Sales", [40])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, *FRAME, chart)
    assert placed(read("a.pptx", saved(deck))) == [
        ("slide 1", "Plan"),
        ("slide 1", "Grouped words"),
        ("slide 1, notes", "Mention the budget."),
        ("slide 2, table 1, row 1", "Part: Fan | Price: 68"),
        ("slide 2, table 2, row 1", "North | Sales: 40"),
    ]


def hangul(path):
    document = HwpxDocument.new()
    document.page.set_header(text="사내 문서")
    document.add_heading("연차 규정", 1)
    document.notes.add_footnote("입사 첫해는 다릅니다.", document.add_paragraph("연차는 15일입니다."))
    table = document.add_table(2, 2)
    for position, text in enumerate(["구분", "일수", "병가", "10"]):
        table.set_cell_text(*divmod(position, 2), text)
    document.save_to_path(path)
    return path.read_bytes()


@pytest.mark.parametrize("name", ["a.hwpx", "a.hwp"])
def test_hangul_gives_headings_notes_headers_and_tables(read, tmp_path, name):
    found = read(name, hangul(tmp_path / name))
    assert "사내 문서" in texts(found)
    assert {("연차 규정", "연차는 15일입니다."), ("연차 규정", "입사 첫해는 다릅니다.")} < set(placed(found))
    assert records(found) == [{"구분": "병가", "일수": "10"}]


@pytest.mark.parametrize("flag", [2, 4], ids=["password", "distribution"])
def test_a_protected_hangul_document_is_refused(read, tmp_path, flag):
    file = io.BytesIO(hangul(tmp_path / "a.hwp"))
    with olefile.OleFileIO(file, write_mode=True) as container:
        header = bytearray(container.openstream("FileHeader").read())
        header[36] |= flag
        container.write_stream("FileHeader", bytes(header))
    with pytest.raises(ReadError, match="protected"):
        read("a.hwp", file.getvalue())


def test_a_web_page_gives_what_a_browser_shows(read):
    found = read(
        "a.html",
        '<title>Shop</title><meta name="date" content="2025-03-04"><script>var a</script><nav>Home</nav>'
        "<h2>Prices</h2><p>Fans &amp; <b>fil</b>ters\ncost little.</p>"
        "<table><tr><th>Part<th colspan=2>Price<tr><td rowspan=2>Fan<td>$<td>68<tr><td>$<td>70</table></html>Late",
    )
    assert (found.title, found.date) == ("Shop", "2025-03-04")
    assert texts(found)[:2] == ["Prices", "Fans & filters cost little."]
    assert texts(found)[-3:] == ["Part: Fan | Price: $68", "Part: Fan | Price: $70", "Late"]


def test_a_table_that_lays_out_a_page_is_not_data(read):
    found = read("a.html", "<table><tr><td>Menu<td><h1>News</h1><p>It rained.<tr><td>Contact<td></table>")
    assert texts(found) == ["Menu", "News", "It rained.", "Contact"]


def book(**more):
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": '<package><title>Tides</title><date>2020-05-06</date><item id="a" href="a%201.xhtml"/>'
            '<item id="b" href="b.xhtml"/><item id="c" href="lost.xhtml"/>'
            '<itemref idref="b"/><itemref idref="a"/><itemref idref="c"/></package>',
            "b/a 1.xhtml": "<html><head><title/></head><body><h1>Two</h1><p>Ebb.</p></body></html>",
            "b/b.xhtml": "<h1>One</h1><p>Flood.</p>",
            **more,
        }
    )


def test_a_book_follows_its_spine_and_names_a_missing_chapter(read):
    found = read("a.epub", book())
    assert (found.title, found.date) == ("Tides", "2020-05-06")
    assert placed(found) == [("One", "One"), ("One", "Flood."), ("Two", "Two"), ("Two", "Ebb.")]
    assert "Chapter 3" in found.warnings[0]


def test_a_copy_protected_book_is_refused(read):
    with pytest.raises(ReadError, match="DRM"):
        read("a.epub", book(**{"META-INF/encryption.xml": '<e><CipherReference URI="b/b.xhtml"/></e>'}))
