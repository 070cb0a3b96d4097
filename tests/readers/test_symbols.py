"""Symbol fonts give their bullets, ticks, crosses and Greek letters, in every format."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from pipeline.readers.symbols import signs_of
from tests.readers.files import lines, pdf, saved, texts


def written(*lines_of_runs):
    """A page whose text is in fonts that are only named, with no word on what their codes stand for."""
    names = sorted({font for runs in lines_of_runs for font, _ in runs})
    fonts = "".join(
        f"/F{n} << /Type /Font /Subtype /TrueType /BaseFont /{name} /Encoding /WinAnsiEncoding >> "
        for n, name in enumerate(names)
    )
    text = " 0 -40 Td ".join(
        " ".join(f"/F{names.index(font)} 11 Tf <{run.encode('latin-1').hex()}> Tj" for font, run in runs)
        for runs in lines_of_runs
    )
    stream = f"BT 72 720 Td {text} ET"
    return (
        "%PDF-1.4\n1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj\n"
        "2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj\n"
        "3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R "
        f"/Resources << /Font << {fonts}>> >> >> endobj\n"
        f"4 0 obj << /Length {len(stream)} >> stream\n{stream}\nendstream endobj\ntrailer << /Root 1 0 R >>"
    ).encode()


@pytest.mark.parametrize(
    ("font", "codes"), [("ZapfDingbatsITC", "48n"), ("Wingdings-Regular", "\xfc\xfbl"), ("Wingdings2", "PO¡")]
)
def test_ticks_crosses_and_bullets_in_a_pdf_start_list_items(read, font, codes):
    rows = ("Fire, up to 4 claims", "Flood, after 8 days", "Ask an agent")
    found = read(
        "a.pdf", written(*([(font, code), ("Arial", f" {row}")] for code, row in zip(codes, rows, strict=True)))
    )
    assert texts(found) == ["✓ Fire, up to 4 claims", "✗ Flood, after 8 days", "• Ask an agent"]
    assert {block.kind for block in found.blocks} == {"item"}


def test_words_second_bullet_in_a_pdf_is_no_letter(read):
    assert read("a.pdf", written([("CourierNewPSMT", "o"), ("Arial", " Keep it dry")])).text == "◦ Keep it dry"


def test_greek_letters_inside_a_pdfs_words(read):
    line = [("Arial", "Give 21 "), ("SymbolMT", "m"), ("Arial", "g, at most 5 mg, at 8 "), ("SymbolMT", "W")]
    assert read("a.pdf", written(line)).text == "Give 21 µg, at most 5 mg, at 8 Ω"


def test_signs_that_a_pdf_names_rightly_stay(read):
    assert read("a.pdf", pdf(lines("α ≥ 5 ± 2°", font="Symbol"))).text == "α ≥ 5 ± 2°"


def test_symbol_fonts_in_word(read):
    document = docx.Document()
    paragraph = document.add_paragraph("Give 21 ")
    paragraph.add_run("m").font.name = "Symbol"
    paragraph.add_run("g if ")
    paragraph.add_run("\uf0b3").font.name = "Symbol"
    paragraph.add_run(" 7. Flood ")._r.append(parse_xml(f'<w:sym {nsdecls("w")} w:font="Wingdings" w:char="F0FB"/>'))
    assert read("a.docx", saved(document)).text == "Give 21 µg if ≥ 7. Flood ✗"


def test_symbol_fonts_in_rtf(read):
    fonts = r"{\fonttbl{\f0 Arial;}{\f2\froman\fcharset2{\*\panose 0505}Symbol;}{\f3\fcharset2 Wingdings;}}"
    field = r'{\field{\*\fldinst SYMBOL 163 \\f "Symbol" \\s 10}{\fldrslt\f2\fs20}}'
    body = rf"5 {{\f2 m}}g {{\f2\'b3}} 7 mg {field} 8 \f2 W\f0 , fire {{\f3\u-3844\'fc}}, flood \f3\'fb\plain  now"
    assert read("a.rtf", rf"{{\rtf1\ansi{fonts}{body}\par}}").text == "5 µg ≥ 7 mg ≤ 8 Ω, fire ✓, flood ✗ now"


def test_the_symbol_table_agrees_with_adobes_encoding():
    from reportlab.pdfbase.rl_codecs import RL_Codecs

    RL_Codecs.register()
    for sign in "αβγδεθλπσφωΓΘΠΣΦ≤≥≠≈∞±×÷°→←√∑∫∂•":
        assert sign.encode("symbol").decode("latin-1").translate(signs_of("Symbol")) == sign
    assert not signs_of("Segoe UI Symbol") and not signs_of("Symbola")
