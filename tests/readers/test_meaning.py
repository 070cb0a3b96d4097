"""Raised, struck-out and hidden text keeps its meaning, in every format that has it."""

import io

import docx
import pptx
import pytest
import xlsxwriter
import xlwt
from docx.oxml import parse_xml
from hwpx import HwpxDocument
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from pipeline.language.sentences import sentences
from pipeline.readers.runs import Run, joined
from tests.readers.files import odf, saved, texts, unzipped, zipped

RUNS = [("Pay $25", ""), ("1", "up"), (" for 10", ""), ("6", "up"), (" in ", ""), ("30", "struck"), ("60 days.", "")]
MEANT = "Pay $25 ¹ for 10^6 in 60 days."


def marked(up, struck):
    return "".join({"up": up, "struck": struck, "": "{}"}[style].format(text) for text, style in RUNS)


def as_docx():
    document = docx.Document()
    paragraph = document.add_paragraph()
    for text, style in RUNS:
        font = paragraph.add_run(text).font
        font.superscript, font.strike = style == "up", style == "struck"
    paragraph.add_run("Secret.").font.hidden = True
    return saved(document)


def as_pptx():
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, style in RUNS:
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update({"up": {"baseline": "30000"}, "struck": {"strike": "sngStrike"}, "": {}}[style])
    return saved(deck)


def as_xlsx():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        styles = {"up": {"font_script": 1}, "struck": {"font_strikeout": True}, "": {}}
        parts = [part for text, style in RUNS for part in (book.add_format(styles[style]), text)]
        book.add_worksheet().write_rich_string(0, 0, *parts)
    return file.getvalue()


def as_xls():
    book, styles = xlwt.Workbook(), {"up": "escapement superscript", "struck": "struck_out on", "": "bold off"}
    book.add_sheet("Fees").write_rich_text(0, 0, [(text, xlwt.easyfont(styles[style])) for text, style in RUNS])
    return saved(book)


def as_pdf():
    file = io.BytesIO()
    text = marked("<super>{}</super>", "<strike>{}</strike>")
    SimpleDocTemplate(file).build([Paragraph(text, getSampleStyleSheet()["Normal"])])
    return file.getvalue()


def as_hwpx():
    document = HwpxDocument.new()
    paragraph = document.add_paragraph("")
    for text, style in RUNS:
        options = {"up": {"script": "sup"}, "struck": {"strike": True}, "": {}}[style]
        paragraph.add_run(text, char_pr_id_ref=document.styles.ensure_run(**options) if options else "0")
    return document.to_bytes()


def as_odt():
    styles = '<style o:name="u"><p o:text-position="super 58%"/></style>'
    styles += '<style o:name="s"><p o:text-line-through-style="solid"/></style>'
    return odf(
        "text", "<p>" + marked('<span o:style-name="u">{}</span>', '<span o:style-name="s">{}</span>') + "</p>", styles
    )


FILES = {
    "a.html": lambda: marked("<sup>{}</sup>", "<del>{}</del>") + "<p hidden>Secret.",
    "styled.html": lambda: (
        "<style>.u{vertical-align:super} .s{text-decoration:line-through}</style>"
        + marked("<span class=u>{}</span>", "<span class=s>{}</span>")
    ),
    "a.md": lambda: marked("<sup>{}</sup>", "~~{}~~"),
    "a.rtf": lambda: (
        r"{\rtf1\ansi "
        + marked(r"{{\super {}}}", r"{{\strike {}}}").replace("days", r"{\i days}")
        + r"{\v Secret.}\par}"
    ),
    **{"a.docx": as_docx, "a.pptx": as_pptx, "a.xlsx": as_xlsx, "a.xls": as_xls},
    **{"a.pdf": as_pdf, "a.hwpx": as_hwpx, "a.odt": as_odt},
}


@pytest.mark.parametrize("name", FILES)
def test_raised_and_struck_digits_never_fuse_with_a_number(read, name):
    found = read(name, FILES[name]())
    assert found.text == MEANT
    assert found.warnings[0].startswith("Left out: struck-out text")


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ([Run("40 m"), Run("2", "raised")], "40 m²"),
        ([Run("H"), Run("2", "lowered"), Run("O")], "H₂O"),
        ([Run("101"), Run("2", "lowered")], "101_2"),
        ([Run("5×10"), Run("-", "raised"), Run("3", "raised")], "5×10^-3"),
        ([Run("$10"), Run("2", "raised")], "$10 ²"),
        ([Run("the 4"), Run("th", "raised")], "the 4th"),
        ([Run("25"), Run("a", "raised")], "25 (a)"),
        ([Run("Alaska"), Run("2", "raised"), Run("5")], "Alaska ² 5"),
    ],
)
def test_raised_and_lowered_text_is_written_for_what_it_is(runs, text):
    assert joined(runs) == text


def test_a_footnotes_mark_ends_its_own_sentence():
    assert sentences("It rose in 2022. ⁴, ⁵ Then it fell. ⁶") == ["It rose in 2022. ⁴, ⁵", "Then it fell. ⁶"]


def test_words_footnotes_are_numbered_where_they_are_cited(read):
    word = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:w="urn:w"'
    document = docx.Document()
    document.element.body.insert(
        0, parse_xml(f'<p {word}><r><t>It is 25</t></r><r><footnoteReference w:id="7"/></r></p>')
    )
    parts, listing = unzipped(saved(document)), "word/_rels/document.xml.rels"
    parts[listing] = parts[listing].replace(b"</Rel", b'<Relationship Id="n" Type="x/footnotes" Target="n.xml"/></Rel')
    parts["word/n.xml"] = (
        f'<notes {word}><footnote w:id="7"><p><r><footnoteRef/></r><r><t> Net.</t></r></p></footnote></notes>'
    )
    assert texts(read("a.docx", zipped(parts))) == ["It is 25 ¹", "¹ Net."]


def test_a_hidden_slide_is_named_and_the_others_keep_their_numbers(read):
    deck = pptx.Presentation()
    for title in ("Old", "New"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "Soon"
    deck.slides[0]._element.set("show", "0")
    found = read("a.pptx", saved(deck))
    assert [(block.location, block.text) for block in found.blocks] == [("slide 2", "New"), ("slide 2", "• Soon")]
    assert found.warnings == ["Left out: hidden slides (1)."]


def test_an_answer_that_a_button_unfolds_is_not_hidden(read):
    assert (
        "On a lead."
        in read("a.html", '<button aria-controls="a">Dogs?</button><div id="a" hidden>On a lead.</div>').text
    )


def test_ligatures_are_spelt_out(read):
    assert read("a.txt", "The certiﬁcate is in the oﬃce.").text == "The certificate is in the office."
