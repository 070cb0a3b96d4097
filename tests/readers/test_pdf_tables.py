"""Only lines that can be seen make a table, each row keeps its labels, and no text is repeated."""

import io

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from tests.readers.files import lines, pdf, records, rotated, together

STYLE = getSampleStyleSheet()["BodyText"]
RULES = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), "TOP")]
BOLD_NAMES = [("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
NOTE = [
    "A landlord must keep the roof and the drains in repair, and",
    "must do so within a fair time of being told of a fault. This",
    "does not extend to rebuilding after a fire or after a flood.",
]


def table(rows, style=RULES, widths=200):
    file = io.BytesIO()
    cells = [[Paragraph(cell, STYLE) if len(cell) > 36 or "<" in cell else cell for cell in row] for row in rows]
    SimpleDocTemplate(file).build([Table(cells, colWidths=widths, style=style)])
    return file.getvalue()


def searched(extraction):
    return [block.text for block in extraction.blocks if block.kind != "aside"]


def shading(grey, *boxes):
    def draw(canvas):
        canvas.setFillGray(grey)
        for box in boxes:
            canvas.rect(*box, stroke=0, fill=1)
        canvas.setFillGray(0)

    return draw


@pytest.mark.parametrize("degrees", [0, 90])
@pytest.mark.parametrize("grey", [1, 0.9], ids=["white", "shaded"])
def test_a_framed_note_with_a_box_behind_each_line_is_prose(read, grey, degrees):
    boxes = [(x, 716.25 - 13.75 * n, width, 13.75) for n in range(3) for x, width in ((60, 110), (170, 230))]
    page = together(shading(grey, *boxes), lambda canvas: canvas.rect(60, 688, 340, 42), lines(*NOTE))
    assert searched(read("a.pdf", rotated(pdf(page), degrees))) == [" ".join(NOTE)]


def test_the_lines_of_a_shaded_cell_are_one_row(read):
    page = together(
        shading(0.9, (60, 660, 460, 48), *((200, 694 - 13.75 * n, 320, 13.75) for n in range(3))),
        lambda canvas: canvas.grid([60, 200, 520], [640, 660, 708, 730]),
        *(lines(text, left=x, top=y) for text, x, y in (("Duty", 64, 715), ("Terms", 204, 715), ("Repair", 64, 697))),
        lines(*NOTE, left=204, top=697),
        *(lines(text, left=x, top=646) for text, x in (("Rent", 64), ("Monthly", 204))),
    )
    assert records(read("a.pdf", pdf(page))) == [
        {"Duty": "Repair", "Terms": " ".join(NOTE)},
        {"Duty": "Rent", "Terms": "Monthly"},
    ]


def test_a_border_around_the_page_does_not_join_the_text_to_a_table(read):
    cells = (lines(a, b, left=x, top=600, size=16) for a, b, x in (("Part", "Fan", 80), ("Price", "68", 300)))
    rules = together(lambda canvas: canvas.rect(30, 30, 535, 782), lambda c: c.grid([32, 290, 563], [574, 595, 616]))
    found = read("a.pdf", pdf(together(rules, lines(*NOTE), *cells)))
    assert searched(found) == [" ".join(NOTE), "Part: Fan | Price: 68"]


@pytest.mark.parametrize(
    "rows",
    [
        [["Is there a gym?", "Wash", "Dry"], ["Is there a pool?", "Yes", "No"], ["Is there a lift?", "Yes", "No"]],
        [["Power supply", "240 V"], ["Standby power", "0.5 W"], ["Weight", "4.7 kg"]],
        [["Repairs", " ".join(NOTE)], ["Rent", "Monthly"], ["Pets", "Allowed"]],
    ],
    ids=["questions", "measures", "a long cell"],
)
def test_a_first_row_like_the_others_names_no_columns(read, rows):
    assert searched(read("a.pdf", table(rows, widths=150))) == [" | ".join(row) for row in rows]


def test_a_long_merged_cell_comes_whole_once(read):
    rows = [["Fault", "Cause"], [" ".join(NOTE), "Rain"], ["", "Frost"], ["", "Age"]]
    found = searched(read("a.pdf", table(rows, [*RULES, *BOLD_NAMES, ("SPAN", (0, 1), (0, 3))], 220)))
    assert sum("after a flood" in text for text in found) == 1
    assert found[-1].startswith("Fault: A landlord must keep the roof") and found[-1].endswith("… | Cause: Age")


def test_stacked_dimensions_stand_with_their_labels(read):
    rows = [
        ["Dimensions", "Height\nWidth\nDepth", "82 cm (32 in)\n60 cm (24 in)\n54 cm (21 in)"],
        ["Spin", "Most", "1200 rpm"],
    ]
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Table(rows, colWidths=130, style=RULES)])
    assert searched(read("a.pdf", file.getvalue())) == [
        "Dimensions | Height | 82 cm (32 in)",
        "Dimensions | Width | 60 cm (24 in)",
        "Dimensions | Depth | 54 cm (21 in)",
        "Spin | Most | 1200 rpm",
    ]


def test_a_symptom_leads_its_causes_with_no_rule_between_the_rows(read):
    page = together(
        lambda canvas: canvas.grid([60, 220, 520], [600, 708, 730]),
        *(lines(text, left=x, top=715, font="Helvetica-Bold") for text, x in (("Symptom", 64), ("Causes", 224))),
        lines("The door is open.", "The fuse has blown.", "", "The hose is bent.", left=224, top=690),
        lines("It does not start", "", "", "It does not drain", left=64, top=690),
    )
    assert searched(read("a.pdf", pdf(page))) == [
        "Symptom: It does not start | Causes: The door is open. The fuse has blown.",
        "Symptom: It does not drain | Causes: The hose is bent.",
    ]


def test_rules_between_the_rows_are_enough_and_a_shorter_one_passes_a_merged_cell(read):
    rows = [["Problem", "Cause"], ["No power", "Fuse"], ["", "Plug"], ["Noise", "Bolts"], ["Leak", "Hose"]]
    rules = [("LINEABOVE", (int(row == 2), row), (-1, row), 0.5, "black") for row in range(5)]
    found = read("a.pdf", table(rows, [*rules, ("LINEBELOW", (0, -1), (-1, -1), 0.5, "black"), *BOLD_NAMES]))
    assert [record["Problem"] for record in records(found)] == ["No power", "No power", "Noise", "Leak"]


def test_long_cells_are_read_as_prose_under_their_columns_names(read):
    def items(kind):
        return "<br/>".join(
            f"• Damage of {kind} kind number {n} to the home, its garage or its garden." for n in range(12)
        )

    rows = [["What is covered", "What is not covered"], [items("a sudden"), items("a gradual")]]
    found = read("a.pdf", table(rows, [*RULES, *BOLD_NAMES], 220))
    paths = [(block.heading, "gradual" in block.text) for block in found.blocks if block.kind == "item"]
    assert paths == [("What is covered", False)] * 12 + [("What is not covered", True)] * 12


def test_numbered_clauses_with_their_numbers_far_out_are_no_table(read):
    page = together(
        *(lines(text, left=x, top=760, font="Helvetica-Bold") for text, x in (("6", 40), ("REPAIRS", 72))),
        lines("6.1", left=40, top=735),
        lines(*NOTE, top=735),
    )
    found = read("a.pdf", pdf(page))
    assert [(block.kind, block.text) for block in found.blocks] == [
        ("heading", "6 REPAIRS"),
        ("text", f"6.1 {' '.join(NOTE)}"),
    ]


def test_rows_that_a_page_break_cut_off_keep_their_label(read):
    def page(top, label, *causes):
        ys = [top - 20 * n for n in range(len(causes) + 2)]
        return together(
            lambda canvas: canvas.grid([200, 400], ys),
            lambda canvas: canvas.grid([60, 200], [ys[0], ys[1], ys[-1]]),
            *(lines(name, left=x, top=top - 14, font="Helvetica-Bold") for name, x in (("Fault", 64), ("Cause", 204))),
            lines(label, left=64, top=top - 34),
            *(lines(cause, left=204, top=top - 34 - 20 * n) for n, cause in enumerate(causes)),
        )

    found = read("a.pdf", pdf(page(150, "No power", "Fuse", "Plug"), page(700, "", "Cord", "Switch")))
    assert [(record["Fault"], record["Cause"]) for record in records(found)][-2:] == [
        ("No power", "Cord"),
        ("No power", "Switch"),
    ]
