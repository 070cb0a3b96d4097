"""Scans and pictures, with Tesseract and without."""

import io
import shutil
import subprocess
from types import SimpleNamespace

import docx
import pytest
from PIL import Image, ImageFilter, ImageFont
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from pipeline.errors import ReadError
from pipeline.library.wording import cautions
from pipeline.notes import say
from pipeline.readers.pdf import ocr_warnings
from pipeline.readers.places import named
from tests.readers.files import lines, pdf, placed, rotated, saved, scan, scanned, together, unzipped, zipped
from tests.readers.test_pdf import highlight

ROWS = [
    "The warranty lasts 24 months from the date of purchase.",
    "It covers faults in materials and in workmanship alike.",
    "Send the receipt to the shop where you bought the purifier.",
]
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def word_with_a_scan():
    document = docx.Document()
    document.add_paragraph("Appendix")
    document.add_picture(io.BytesIO(saved(scan(*ROWS), "PNG")))
    return saved(document)


@needs_tesseract
def test_a_scanned_page_is_read_though_turned_and_the_result_says_so(read):
    found = read("a.pdf", rotated(pdf(lines("Cover."), scanned(scan(*ROWS))), 90))
    assert " ".join(text for place, text in placed(found) if place == "page 2") == " ".join(ROWS)
    assert "page 2 was read by OCR" in found.warnings[0]
    assert cautions(SimpleNamespace(warnings=found.warnings, outdated="")) == ["read by OCR"]  # not "partly unread"
    assert cautions(SimpleNamespace(warnings=["Page 2 was not read."], outdated="")) == ["partly unread"]


@needs_tesseract
def test_a_quote_is_highlighted_on_a_scan(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(scanned(scan(*ROWS))))
    right = (60 + ImageFont.load_default(22).getlength(ROWS[0])) / 830
    assert highlight(tmp_path / "a.pdf", ROWS[0]) == pytest.approx([0.07, 0.12, right, 0.14], abs=0.03)


@needs_tesseract
def test_an_image_and_a_scan_inside_a_document_are_read(read):
    assert ROWS[0] in read("a.jpg", saved(scan(*ROWS), "JPEG")).text
    assert ROWS[0] in read("a.docx", word_with_a_scan()).text


@needs_tesseract
def test_a_korean_scan_is_read(read):
    fonts = shutil.which("fc-list") and subprocess.check_output(["fc-list", "-f", "%{file}\n", ":lang=ko"], text=True)
    if not fonts or b"kor" not in subprocess.check_output(["tesseract", "--list-langs"]):
        pytest.skip("needs tesseract-ocr-kor and a Korean font")
    rows = ["반품은 제품을 받은 날부터 14일 이내에 신청할 수 있습니다.", "포장을 뜯은 필터는 반품할 수 없습니다."]
    picture = scan(*rows, font=ImageFont.truetype(min(fonts.splitlines()), 22))
    assert "14일 이내에 신청할 수 있습니다" in read("a.png", saved(picture, "PNG")).text


def test_without_tesseract_the_unread_pages_and_the_remedy_are_named(read, no_tesseract):
    page = scanned(scan(*ROWS))
    stamped = together(page, lines("Received 5 March", top=30))
    found = read("a.pdf", pdf(lines("Cover."), page, page, lambda _: None, stamped))
    (warning,) = found.warnings
    assert "pages 2-3, 5 was not read" in warning
    assert "Install Tesseract with Korean" in warning
    assert "picture 1 was not read" in read("a.docx", word_with_a_scan()).warnings[0]


def test_without_tesseract_a_file_that_is_all_scan_fails(read, no_tesseract):
    for name, data in (("a.pdf", pdf(scanned(scan(*ROWS)))), ("a.png", saved(scan(*ROWS), "PNG"))):
        with pytest.raises(ReadError, match=r"page 1 .* Install Tesseract"):
            read(name, data)


def photograph():
    return Image.effect_mandelbrot((900, 600), (-2, -1, 1, 1), 40).filter(ImageFilter.GaussianBlur(2))


@needs_tesseract
def test_a_picture_that_holds_text_is_read_in_its_place_beside_other_text(read):
    own = ["The purifier comes with a filter, a cord and this leaflet, which you should keep."] * 5
    found = read("a.pdf", pdf(together(lines("Terms:", top=810), scanned(scan(*ROWS)), lines(*own, top=400))))
    assert found.text.index("Terms:") < found.text.index(ROWS[0]) < found.text.index("leaflet")
    assert "page 1 was read by OCR" in found.warnings[0]
    document = docx.Document()
    document.add_paragraph(" ".join(own))
    document.add_picture(io.BytesIO(saved(scan(*ROWS), "PNG")))
    assert ROWS[0] in read("a.docx", saved(document)).text


def test_a_slide_with_a_photograph_needs_no_ocr(read, no_tesseract):
    found = read("a.pdf", pdf(together(scanned(photograph()), lines("Our plans", size=28))))
    assert (found.text, found.warnings) == ("Our plans", [])


def test_a_damaged_picture_costs_only_itself(read):
    parts = unzipped(word_with_a_scan())
    picture = parts["word/media/image1.png"]
    found = read("a.docx", zipped(parts | {"word/media/image1.png": picture[: len(picture) // 2]}))
    assert (found.text, found.warnings) == ("Appendix", ["Any text inside picture 1 was not read."])


def test_pictures_past_the_limit_are_named_as_unread(read, monkeypatch):
    monkeypatch.setattr("pipeline.readers.pdf.ocr._ENOUGH_LINES", ())
    found = read("a.pdf", pdf(together(scanned(scan(*ROWS)), lines(*ROWS * 3, top=400))))
    assert found.warnings == ["Any text inside the pictures on page 1 was not read."]


def misnamed(text, wrong):
    """The page shows `text`, and its text layer gives other characters for those in `wrong`."""
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    data = pdf(lines(text, font="Vera", size=12), pageCompression=0)
    for shown, named_as in wrong.items():
        assert f"> <{ord(shown):04X}>".encode() in data
        data = data.replace(f"> <{ord(shown):04X}>".encode(), f"> <{ord(named_as):04X}>".encode())
    return data


def test_misnamed_spaces_and_punctuation_are_read_from_their_shapes_and_the_result_says_so(read):
    text = "Enrolment opens on 03.09 (Mon), fee: 45"
    found = read("a.pdf", misnamed(text, {" ": "%", ".": "'", "(": ")", ")": "*", ",": "$", ":": "#"}))
    assert found.text == text
    assert "garbles the punctuation on page 1" in found.warnings[0]


@needs_tesseract
def test_a_misnamed_ligature_is_read_by_ocr(read):
    assert read("a.pdf", misnamed("The speciﬁcation is ready", {"ﬁ": "\ufffd"})).text == "The specification is ready"


@needs_tesseract
def test_a_text_layer_of_wrong_letters_goes_through_ocr(read):
    wrong = dict(zip(" aeiour", "!#$%&*+", strict=True))
    found = read("a.pdf", misnamed(ROWS[0], wrong))
    assert found.text == ROWS[0]
    assert "page 1 was read by OCR" in found.warnings[0]


@pytest.mark.parametrize(
    ("system", "release", "hint"),
    [
        ("darwin", {}, "brew install"),
        ("win32", {}, "installer"),
        ("linux", {"ID": "ubuntu", "ID_LIKE": "debian"}, "apt install"),
        ("linux", {"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "dnf install"),
        ("linux", {"ID": "nixos"}, "package manager"),
    ],
)
def test_the_way_to_install_ocr_is_that_of_this_system(monkeypatch, system, release, hint):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", system)
        patch.setattr("platform.freedesktop_os_release", lambda: release)
        warning = ocr_warnings.warning("needs OCR", named("page", [1]))
    assert hint in say(warning)
