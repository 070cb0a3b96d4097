"""Reports as they are typeset: leaders, charts, footnotes, running heads and watermarks."""

import pytest

from pipeline.readers.pdf.words import _is_garbled
from tests.readers.files import KOREAN_FONT, lines, pdf, records, texts, together

PROSE = [
    "The filter traps dust and pollen from",
    "the air and should be replaced once a",
    "year or sooner in a smoky home.",
]


def searched(extraction):
    return [block.text for block in extraction.blocks if block.kind != "aside"]


def test_rows_with_dot_leaders_keep_their_period_and_section_and_come_once(read):
    def rules(canvas):
        canvas.lines([(70, y, 430, y) for y in (742, 712, 620)] + [(190, 727, 430, 727)])
        canvas.lines([(x, 620, x, 727 if x in (250, 370) else 742) for x in (70, 190, 250, 310, 370, 430)])

    dots, bold = " ." * 9, "Helvetica-Bold"
    page = together(
        rules,
        lines("Table 4. Cover by state", top=760),
        *(lines(text, left=x, top=y) for text, x, y in (("State", 74, 716), ("2022", 235, 730), ("2021", 355, 730))),
        *(lines(name, left=196 + 60 * n, top=716) for n, name in enumerate(["Rate", "Error"] * 2)),
        *(lines(label, left=74, top=top, font=bold) for label, top in (("North", 699), ("South", 657))),
        *(
            lines(a + dots, b + dots, left=74, top=top)
            for a, b, top in (("Maine", "Ohio", 685), ("Texas", "Utah", 643))
        ),
        *(
            lines(f"{n}.{k}", f"{n}.{k + 1}", left=196 + 60 * n, top=top)
            for n in range(4)
            for k, top in ((1, 685), (3, 643))
        ),
    )
    found = read("a.pdf", pdf(page))
    assert (
        searched(found)[-1]
        == "South | State: Utah | 2022 Rate: 0.4 | 2022 Error: 1.4 | 2021 Rate: 2.4 | 2021 Error: 3.4"
    )
    assert found.blocks[-1].heading == "Table 4. Cover by state › South"
    assert [record["State"] for record in records(found)] == ["Maine", "Ohio", "Texas", "Utah"]
    assert sum("Utah" in text for text in searched(found)) == 1


def test_a_charts_labels_are_not_searched_but_its_caption_is(read):
    def bars(canvas):
        canvas.lines([(120, 500, 420, 500), (120, 500, 120, 660)])
        for n in range(3):
            canvas.rect(150 + 90 * n, 500, 40, 40 + 50 * n, fill=1)

    ticks = (lines(str(10 * n), left=100, top=497 + 50 * n) for n in range(4))
    names = (lines(name, left=155 + 90 * n, top=486) for n, name in enumerate(["Oslo", "Rome", "Bern"]))
    found = read(
        "a.pdf", pdf(together(lines("Figure 1. Sales by city", top=690), bars, *ticks, *names, lines(*PROSE, top=420)))
    )
    assert searched(found) == ["Figure 1. Sales by city", " ".join(PROSE)]
    assert "Rome" in found.text
    assert found.warnings == ["Left out: the labels of charts (page 1)."]


def test_a_sentence_passes_a_footnote_to_reach_the_next_column(read):
    note = lines("1 Or in a home with pets.", top=640, size=8)
    page = together(lines(*PROSE[:2]), note, lines(PROSE[2], "Keep it dry and away from any heat.", left=320))
    assert texts(read("a.pdf", pdf(page)))[0].startswith(" ".join(PROSE))


def test_a_footer_with_its_number_inside_does_not_split_a_sentence(read):
    pages = [
        together(lines(line, top=160), lines(f"Breeze {number} Manual", top=100))
        for number, line in enumerate(PROSE, 1)
    ]
    assert texts(read("a.pdf", pdf(*pages))) == [" ".join(PROSE), "Breeze 1 Manual"]


@pytest.mark.parametrize(
    "style", [lambda canvas: canvas.rotate(40), lambda canvas: canvas.setFillGray(0.85)], ids=["slanted", "pale"]
)
def test_a_watermark_is_left_out(read, style):
    found = read("a.pdf", pdf(together(lines(*PROSE), style, lines("DRAFT COPY", left=250, top=300, size=48))))
    assert (found.text, found.warnings) == (" ".join(PROSE), ["Left out: watermarks and slanted text."])


def test_an_underline_strikes_nothing_out(read):
    found = read("a.pdf", pdf(together(lines(*PROSE), lambda canvas: canvas.line(72, 718.5, 160, 718.5))))
    assert (found.text, found.warnings) == (" ".join(PROSE), [])


def test_a_hyphen_after_one_letter_is_part_of_the_word(read):
    assert "n-heptane" in read("a.pdf", pdf(lines("The lenses are rinsed with n-", "heptane every week."))).text


def test_a_korean_word_is_mended_as_the_document_spells_it_elsewhere(read):
    rows = ("근로자와 사용자는 서로 합의하여 새로운 근로계약을 체", "결하며, 체결한 계약은 성실하게 지켜야 한다.")
    assert "근로계약을 체결하며" in read("a.pdf", pdf(lines(*rows, font=KOREAN_FONT))).text


def test_hangul_shown_as_western_letters_is_garbled_but_french_is_not():
    assert _is_garbled("보증 기간은 이십사 개월입니다".encode("cp949").decode("latin-1"))
    assert not _is_garbled("L’été dernier, à Besançon, où l’élève a été reçu.")


def test_a_sentence_goes_on_within_brackets_and_into_them(read):
    rows = "Fill the salt box to its edge (about", "1 kg) and close it with the green cap", "(see the drawing)."
    wide = lines("This line is far longer than the others, so that they seem to stop short of the margin.", top=760)
    found = read("manual.pdf", pdf(lambda canvas: (wide(canvas), lines(*rows)(canvas))))
    assert found.blocks[-1].text == " ".join(rows)
