import io
import random

import pytest
from PIL import Image, ImageChops
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.platypus import SimpleDocTemplate, Table

from pipeline.errors import ReadError
from pipeline.readers.pdf.view import render_page
from pipeline.readers.source import LockedError
from tests.readers.files import KOREAN_FONT, lines, pdf, placed, records, rotated, texts, together

LEFT = [
    "The filter traps dust and pollen from",
    "the air and should be replaced once a",
    "year or sooner in a smoky home.",
]
RIGHT = [
    "The warranty lasts for two years and",
    "covers faults in materials but not any",
    "damage caused by water or a fall.",
]
TABLE = [["Part", "Price", "Warehouse"], ["HEPA filter", "39.00", "Rotterdam"], ["Fan motor", "68.00", "Daejeon"]]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
RULES = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


def table_pdf(rows, style=(), **options):
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Table(rows, colWidths=130, style=style, **options)])
    return file.getvalue()


def test_text_knows_its_page_and_heading(read):
    heading = lines("Warranty", top=760, size=18)
    found = read("a.pdf", pdf(lines(*LEFT), lambda _: None, together(heading, lines(*RIGHT))))
    assert placed(found) == [("page 1", " ".join(LEFT)), ("page 3", "Warranty"), ("page 3", " ".join(RIGHT))]
    assert (found.blocks[-1].heading, found.blocks[-1].page, found.warnings) == ("Warranty", 3, [])


@pytest.mark.parametrize("across", [False, True], ids=["drawn by column", "drawn across the page"])
def test_columns_are_not_interleaved(read, across):
    pieces = [(text, left, n) for left, column in ((72, LEFT), (320, RIGHT)) for n, text in enumerate(column)]
    pieces.sort(key=lambda piece: piece[2] * across)
    page = together(*(lines(text, left=left, top=720 - 14 * n) for text, left, n in pieces))
    assert texts(read("a.pdf", pdf(page))) == [" ".join(LEFT), " ".join(RIGHT)]


def test_a_divided_word_is_mended_but_a_compound_keeps_its_hyphen(read):
    page = lines("A well-kept motor comes with a war-", "ranty of two years, and so does a well-", "kept fan.")
    assert read("a.pdf", pdf(page)).text == (
        "A well-kept motor comes with a warranty of two years, and so does a well-kept fan."
    )


def test_korean_text_is_read(read):
    assert read("a.pdf", pdf(lines("보증 기간은 24개월입니다.", font=KOREAN_FONT))).text == "보증 기간은 24개월입니다."


def test_a_sentence_crosses_a_page_and_running_heads_are_kept_once(read):
    def page(number, *body):
        head = lines(f"Breeze air purifier manual {number}", top=810, size=9)
        return together(head, lines(*body, top=120), lines(str(number), top=30, size=9))

    found = read("a.pdf", pdf(page(1, *LEFT[:2]), page(2, LEFT[2] + " Keep it dry.")))
    assert placed(found) == [
        ("page 1", " ".join(LEFT)),
        ("page 1", "Breeze air purifier manual 1"),
        ("page 2", "Keep it dry."),
    ]


@pytest.mark.parametrize("style", [RULES, []], ids=["ruled", "borderless"])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_table_row_carries_its_column_names_on_any_page(read, style, degrees):
    assert records(read("a.pdf", rotated(table_pdf(TABLE, style), degrees))) == RECORDS


def test_text_drawn_sideways_is_read_in_order(read):
    page = together(lambda canvas: canvas.rotate(90), lines(*LEFT, top=-100))
    assert read("a.pdf", pdf(page)).text == " ".join(LEFT)


def test_merged_cells_are_repeated(read):
    rows = [["City", "Part", "Price"], ["Daejeon", "Fan", "68"], ["", "Filter", "39"]]
    found = read("a.pdf", table_pdf(rows, [*RULES, ("SPAN", (0, 1), (0, 2))]))
    assert records(found)[1] == {"City": "Daejeon", "Part": "Filter", "Price": "39"}


@pytest.mark.parametrize("repeated", [0, 1], ids=["header once", "header on each page"])
def test_a_table_over_two_pages_is_one_table(read, repeated):
    rows = [["Part", "Price"], *([f"Spare {chr(65 + n % 26)}", str(n)] for n in range(50))]
    found = read("a.pdf", table_pdf(rows, RULES, repeatRows=repeated))
    assert [record["Price"] for record in records(found)] == [str(n) for n in range(50)]
    assert found.blocks[-1].location == "page 2"


@pytest.mark.parametrize("seed", range(25))
def test_no_word_is_lost_wherever_it_stands(read, seed):
    chance, words = random.Random(seed), [f"Word{n}x" for n in range(60)]
    places = chance.sample([(left, top) for left in range(60, 500, 80) for top in range(500, 700, 14)], len(words))
    if seed % 2:
        places.sort(key=lambda place: (-place[1], place[0]))
    drawings = [
        lines(word, left=x, top=y, size=chance.choice([10, 10, 13])) for word, (x, y) in zip(words, places, strict=True)
    ]
    if seed % 3 == 0:
        drawings.append(lambda canvas: canvas.grid(range(55, 540, 80), range(496, 710, 28)))
    text = read("a.pdf", pdf(together(*drawings))).text
    assert [word for word in words if word not in text] == []


def test_a_locked_pdf_opens_only_with_its_password(read):
    data = pdf(lines("Kept safe."), encrypt="right")
    assert read("a.pdf", data, "right").text == "Kept safe."
    for password, cause in ((None, "protected by a password"), ("other", "password is wrong")):
        with pytest.raises(LockedError, match=cause):
            read("a.pdf", data, password)


def test_a_copy_protected_pdf_opens_whatever_password_came_with_its_folder(read):
    data = pdf(lines("Kept safe."), encrypt=StandardEncryption("", "owner", canCopy=0))
    assert read("a.pdf", data).text == read("a.pdf", data, "for another file").text == "Kept safe."


def highlight(path, quote, page=1):
    """Its bounds as shares of the page's width and height."""
    picture = Image.open(io.BytesIO(render_page(path, page, quote).png))
    red, _, blue = picture.split()
    box = ImageChops.subtract(red, blue).getbbox()
    return box and [side / size for side, size in zip(box, picture.size * 2, strict=True)]


def test_the_quote_is_highlighted_where_it_stands(tmp_path):
    path, data = tmp_path / "a.pdf", pdf(lines("Cover"), together(lines(*LEFT), lines(*RIGHT, left=320, top=300)))
    path.write_bytes(data)
    assert highlight(path, " ".join(RIGHT), 2) == pytest.approx([0.54, 0.63, 0.84, 0.68], abs=0.02)
    assert highlight(path, "Nothing like this is printed.", 2) is None
    path.write_bytes(rotated(data, 90))
    assert highlight(path, " ".join(RIGHT), 2) == pytest.approx([0.32, 0.54, 0.37, 0.84], abs=0.02)
    with pytest.raises(ReadError, match="Page 3"):
        render_page(path, 3, "")


def test_a_quoted_row_is_highlighted_without_its_header(read, tmp_path):
    row = read("a.pdf", table_pdf(TABLE, RULES)).blocks[-1]
    left, top, right, bottom = highlight(tmp_path / "a.pdf", row.text)
    assert right - left > 0.45
    assert 0.13 < top < bottom < 0.16
