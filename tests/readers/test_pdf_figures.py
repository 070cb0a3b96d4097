"""A PDF's figures and tables keep their number, caption and region."""

import io
from dataclasses import replace

import pytest
from PIL import Image

from pipeline.errors import ReadError
from pipeline.readers.pdf.view import render_figure
from tests.readers.files import KOREAN_FONT, lines, pdf, rotated, together
from tests.readers.test_pdf import RULES, table_pdf

PROSE = (
    "The filter traps dust and pollen from the air, and should",
    "be replaced once a year, or sooner in a smoky home.",
)


def drawing(colour, bottom):
    def draw(canvas):
        canvas.setFillColor(colour)
        canvas.ellipse(100, bottom, 400, bottom + 100, fill=1)
        canvas.setFillColor("black")

    return draw


def report():
    cells = (lines(a, b, left=x, top=300, size=14) for a, b, x in (("Part", "Fan", 80), ("Price", "68", 250)))
    return pdf(
        together(
            lines(*PROSE, top=790),
            *(drawing("red", 650), lines("Figure 1. The fan", top=632)),
            *(drawing("blue", 500), lines("Figure 2.1: The filter", top=482)),
            lines(*PROSE, top=420),
            *(lambda canvas: canvas.grid([72, 240, 400], [277, 296, 316]), *cells),
            lines("Table 3. Prices of parts", top=260),
        )
    )


def colours(path, figure):
    picture = Image.open(io.BytesIO(render_figure(path, figure)))
    return picture, {colour for _, colour in picture.getcolors(1 << 20)}


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_each_figure_has_its_number_and_caption_and_is_cropped_upright(read, tmp_path, degrees):
    found = read("a.pdf", rotated(report(), degrees))
    assert [(each.kind, each.number, each.caption, each.page) for each in found.figures] == [
        ("figure", "1", "Figure 1. The fan", 1),
        ("figure", "2.1", "Figure 2.1: The filter", 1),
        ("table", "3", "Table 3. Prices of parts", 1),
    ]
    picture, shown = colours(tmp_path / "a.pdf", found.figures[1])
    assert (0, 0, 255) in shown and (255, 0, 0) not in shown
    assert picture.width / picture.height == pytest.approx(340 / 133, rel=0.05)
    assert picture.getpixel((picture.width // 2, picture.height // 5)) == (0, 0, 255)


def test_a_table_has_its_place_and_its_rows_have_its_caption_from_below(read):
    found = read("a.pdf", report())
    row = next(block for block in found.blocks if block.row)
    assert found.figures[-1].box == pytest.approx((66 / 595, 520 / 842, 406 / 595, 591 / 842), abs=0.01)
    assert (found.figures[-1].table, row.heading) == (row.row["table"], "Table 3. Prices of parts")


def test_a_table_over_two_pages_has_a_region_on_each(read):
    rows = [["Part", "Price"], *([f"Spare {chr(65 + n % 26)}", str(n)] for n in range(50))]
    found = read("a.pdf", table_pdf(rows, RULES))
    assert [(each.page, each.table, each.caption) for each in found.figures] == [(1, "table 1", ""), (2, "table 1", "")]


def test_a_korean_caption_above_its_figure(read, tmp_path):
    (figure,) = read(
        "a.pdf", pdf(together(lines("[그림 4] 필터의 구조", font=KOREAN_FONT), drawing("red", 605)))
    ).figures
    assert figure.number == "4"
    assert (255, 0, 0) in colours(tmp_path / "a.pdf", figure)[1]
    with pytest.raises(ReadError, match="Page 2"):
        render_figure(tmp_path / "a.pdf", replace(figure, page=2))
