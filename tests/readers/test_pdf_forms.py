"""A form's values stand with their labels, its boxes say whether they are ticked, and remarks keep their place."""

import random

import pytest

from tests.readers.files import lines, pdf, records, rotated, texts, together


def field(name, value, x, y, width=150, **options):
    return lambda canvas: canvas.acroForm.textfield(name=name, value=value, x=x, y=y, width=width, height=18, **options)


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_value_follows_the_label_on_its_left_or_above_it(read, degrees):
    page = together(
        *(lines("Business name", top=720), field("Text1", "Copper Kettle", 220, 715)),
        *(lines("Policy number: ________", top=680), field("Text2", "", 150, 675)),
        *(lines("Town", top=630), field("Text3", "Daejeon", 72, 606)),
        *(lines("Postcode", left=300, top=630), field("Text4", "34141", 300, 606)),
    )
    text = read("a.pdf", rotated(pdf(page), degrees)).text
    for pair in ("Business name: Copper Kettle", "Policy number: (not filled in)", "Town: Daejeon", "Postcode: 34141"):
        assert pair in text
    assert "Text" not in text


def test_a_value_fills_the_gap_in_its_sentence(read):
    page = together(lines("The rent of"), field("a", "950", 130, 715, 40), lines("pounds is due monthly.", left=174))
    assert read("a.pdf", pdf(page)).text == "The rent of 950 pounds is due monthly."


def test_a_field_with_no_printed_label_goes_by_its_own_name_and_a_hidden_one_is_left_out(read):
    hidden = field("total", "99", 72, 300, annotationFlags="hidden")
    page = together(lines("Please fill in."), field("Text1", "Daejeon", 72, 400, tooltip="City"), hidden)
    assert texts(read("a.pdf", pdf(page))) == ["Please fill in.", "City: Daejeon"]


def test_a_table_of_fields_gives_rows(read):
    rows = [["Fan", "2", "136"], ["Filter", "1", "39"]]
    page = together(
        lambda canvas: canvas.grid([70, 170, 270, 370], [660, 680, 700, 720]),
        *(lines(name, left=74 + 100 * n, top=706) for n, name in enumerate(["Part", "Count", "Price"])),
        *(field(f"f{y}{x}", rows[y][x], 71 + 100 * x, 681 - 20 * y, 98) for y in range(2) for x in range(3)),
    )
    assert records(read("a.pdf", pdf(page))) == [
        {"Part": "Fan", "Count": "2", "Price": "136"},
        {"Part": "Filter", "Count": "1", "Price": "39"},
    ]


def test_boxes_and_radio_buttons_say_whether_they_are_ticked(read):
    def widgets(canvas):
        canvas.acroForm.checkbox(name="paid", checked=False, x=72, y=717, size=12)
        canvas.acroForm.checkbox(name="keys", checked=True, x=72, y=687, size=12)
        for value, x in (("a", 160), ("b", 260)):
            canvas.acroForm.radio(name="way", value=value, selected=value == "b", x=x, y=647, size=12)

    labels = (("The deposit has been paid", 90, 720), ("The keys have been returned", 90, 690))
    labels += (("Payment", 72, 650), ("Cash", 178, 650), ("Transfer", 278, 650))
    found = read("a.pdf", pdf(together(widgets, *(lines(text, left=x, top=y) for text, x, y in labels))))
    assert texts(found) == ["☐ The deposit has been paid", "☒ The keys have been returned", "Payment ☐ Cash ☒ Transfer"]


def test_boxes_that_are_only_drawn_say_so_too(read):
    def boxes(canvas):
        for y in (719, 689, 659):
            canvas.rect(72, y, 10, 10)
        canvas.lines([(73, 690, 81, 698), (73, 698, 81, 690)])

    names = (lines(name, left=90, top=720 - 30 * n) for n, name in enumerate(["Deposit paid", "Keys back", "Signed"]))
    page = together(boxes, *names, lines("X", left=74, top=660.5, size=9))
    assert texts(read("a.pdf", pdf(page))) == ["☐ Deposit paid", "☒ Keys back", "☒ Signed"]


def test_a_comment_stays_with_its_sentence_and_a_link_keeps_its_address(read):
    def remarks(canvas):
        canvas.highlightAnnotation("It is 40 now.", (72, 717, 140, 730))
        canvas.linkURL("https://example.com/claims", (116, 687, 170, 700))
        canvas.textAnnotation("Looks fine.", Rect=(72, 100, 90, 118))

    page = together(
        lines("The fee is 35 pounds. It is due in May."), lines("Send the claim form by post.", top=690), remarks
    )
    assert texts(read("a.pdf", pdf(page))) == [
        "The fee is 35 pounds. It is due in May.",
        "Comment on “The fee is 35 pounds”: It is 40 now.",
        "Send the claim form (https://example.com/claims) by post.",
        "Comment: Looks fine.",
    ]


@pytest.mark.parametrize("seed", range(10))
def test_no_value_is_lost_wherever_its_field_stands(read, seed):
    chance = random.Random(seed)
    places = chance.sample([(left, top) for left in range(60, 400, 64) for top in range(500, 700, 20)], 40)
    labels = (lines(f"Label{n}", left=x, top=y + 5) for n, (x, y) in enumerate(places[:15]))
    fields = (field(f"f{n}", f"Value{n}x", x, y, 60) for n, (x, y) in enumerate(places[15:]))
    text = read("a.pdf", pdf(together(*labels, *fields))).text
    assert [n for n in range(25) if f"Value{n}x" not in text] == []
