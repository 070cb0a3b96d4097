"""A PDF's title, headings, lists and table of contents."""

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.readers.files import KOREAN_FONT, lines, pdf, texts, together

BOLD = "Helvetica-Bold"
PROSE = (
    "The filter traps dust and pollen from the air and should be replaced once a year,",
    "or sooner in a smoky home. Keep it dry, and never wash it in a machine.",
)
SUBJECTS = ("Unpacking", "Daily use", "Cleaning the filter", "Warranty")


def headings(extraction):
    return [block.text for block in extraction.blocks if block.kind == "heading"]


def searched(extraction):
    return [block.text for block in extraction.blocks if block.kind != "aside"]


def section(title, top=740, size=16, font=BOLD):
    return together(lines(title, top=top, size=size, font=font), lines(*PROSE, top=top - 30))


def titled(title, *pages):
    return pdf(together(lambda canvas: canvas.setTitle(title), pages[0]), *pages[1:])


def test_the_title_is_what_the_cover_says_and_the_cover_heads_nothing(read):
    cover = together(
        lines("Air purifier", top=640, size=14), lines("User manual", top=600, size=30), lines("AP-2200X", size=36)
    )
    found = read("a.pdf", titled("124971970¥AP2200¥gb", cover, *map(section, SUBJECTS)))
    assert found.title == "Air purifier User manual"
    assert headings(found) == list(SUBJECTS)
    assert found.blocks[-1].heading == "Warranty"


@pytest.mark.parametrize(
    ("stated", "title"),
    [("Print preview", "Leave policy"), ("Leave policy for the filter", "Leave policy for the filter")],
)
def test_a_stated_title_counts_only_where_the_page_bears_it_out(read, stated, title):
    assert read("a.pdf", titled(stated, section("Leave policy", size=20))).title == title


@pytest.mark.parametrize(
    "line",
    [
        "AP-2200X AP-2300X",
        "- staff kitchens in shops and offices",
        "Before you move the purifier to another room, always make sure of the following:",
        "Whenever the foot is turned,",
        "See www.example.com",
    ],
)
def test_a_bold_code_item_or_half_sentence_is_no_heading(read, line):
    found = read("a.pdf", pdf(together(section("Safety"), section(line, top=600, size=11))))
    assert headings(found) == ["Safety"]


def test_a_bold_list_of_parts_is_a_list(read):
    parts = (lines(text, top=640 - 24 * n, font=BOLD) for n, text in enumerate(["1. Door", "2. Air vent", "3. Plug"]))
    found = read("a.pdf", pdf(together(section("Parts"), *parts, lines(*PROSE, top=540))))
    assert [block.kind for block in found.blocks] == ["heading", "text", "item", "item", "item", "text"]


def test_a_large_running_head_is_no_heading_and_a_chapters_name_is_one_once(read):
    stamp = lines("RELEASED FOR PRINT", top=800, size=20)
    found = read("a.pdf", pdf(*(together(stamp, section(title, top=700)) for title in SUBJECTS)))
    assert headings(found)[-3:] == list(SUBJECTS[1:])
    assert found.text.count("RELEASED") == 1
    chapters = (lines(name, top=790, size=20) for name in ("Safety", "Safety", "Care", "Care", "Help", "Help"))
    found = read("a.pdf", pdf(*(together(top, section(f"Part {n} of it", top=700)) for n, top in enumerate(chapters))))
    assert [text for text in headings(found) if "Part" not in text] == ["Safety", "Care", "Help"]
    assert found.blocks[-1].heading == "Help › Part 5 of it"


def test_a_footer_with_the_chapters_name_and_the_page_is_no_heading(read):
    pages = (together(section(name), lines(f"{name} {n}", top=30, font=BOLD)) for n, name in enumerate(SUBJECTS, 1))
    assert headings(read("a.pdf", pdf(*pages))) == list(SUBJECTS)


def test_numbers_tell_the_rank_of_headings_that_look_alike(read):
    names = ("1 Service", "1.1 Overview", "1.2 Clients", "2 Uses")
    found = read("a.pdf", pdf(together(*(section(name, 740 - 90 * n, 13) for n, name in enumerate(names)))))
    paths = [block.heading for block in found.blocks if block.kind == "text"]
    assert paths == ["1 Service", "1 Service › 1.1 Overview", "1 Service › 1.2 Clients", "2 Uses"]


def test_korean_chapters_are_of_one_rank_however_they_are_set(read):
    body = (
        "이 규정은 직원의 복무에 관하여 필요한 사항을 정함을 목적으로 한다.",
        "직원은 이 규정을 성실하게 지켜야 한다.",
    )
    chapters = (("제1장 총칙", 16), ("제2장 복무", 16), ("제3장 휴가", 14))
    pages = (
        together(lines(name, top=700, size=size, font=KOREAN_FONT), lines(*body, top=660, font=KOREAN_FONT))
        for name, size in chapters
    )
    assert read("a.pdf", pdf(*pages)).blocks[-1].heading == "제3장 휴가"


def test_one_large_warning_does_not_head_the_rest_of_the_manual(read):
    pages = [section(f"{name} {again}") for again in ("at home", "at work") for name in SUBJECTS]
    found = read("a.pdf", pdf(pages[0], section("READ THIS FIRST", size=28), *pages[1:]))
    assert found.blocks[-1].heading == "Warranty at work"


def test_bookmarks_name_headings_that_look_like_text(read):
    def marked(title, level, top):
        def mark(canvas):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title, level)

        return together(mark, section(title, top, 11, "Helvetica"))

    found = read("a.pdf", pdf(together(marked("Care", 0, 740), marked("Filter", 1, 640), marked("Motor", 1, 540))))
    assert found.blocks[-1].heading == "Care › Motor"


def test_tags_name_headings_that_look_like_text(read):
    rows = [("H1", "Care"), ("P", PROSE[1].capitalize()), ("H2", "Filter"), ("P", PROSE[1].capitalize())]
    stream = "".join(
        f"/{role} << /MCID {n} >> BDC BT /F 11 Tf 72 {720 - 30 * n} Td ({text}) Tj ET EMC\n"
        for n, (role, text) in enumerate(rows)
    )
    kids = " ".join(f"{6 + n} 0 R" for n in range(len(rows)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /StructTreeRoot 5 0 R /MarkInfo << /Marked true >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /StructParents 0 "
        "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
        f"<< /Length {len(stream)} >> stream\n{stream}\nendstream",
        f"<< /Type /StructTreeRoot /K [{kids}] /ParentTree << /Nums [0 [{kids}]] >> >>",
        *(f"<< /Type /StructElem /S /{role} /P 5 0 R /Pg 3 0 R /K {n} >>" for n, (role, _) in enumerate(rows)),
    ]
    body = "".join(f"{n} 0 obj {each} endobj\n" for n, each in enumerate(objects, 1))
    assert read("a.pdf", f"%PDF-1.7\n{body}trailer << /Root 1 0 R >>").blocks[-1].heading == "Care › Filter"


def test_list_items_have_their_depth(read):
    rows = [
        ("1. Unplug the purifier.", 72),
        ("a. Hold the plug, not the cord.", 90),
        ("- Dry your hands first.", 108),
        ("b. Wait a minute.", 90),
        ("2. Open the door.", 72),
        ("It swings to the left.", 86),
        ("The purifier is now safe to clean.", 72),
    ]
    found = read("a.pdf", pdf(together(*(lines(text, left=x, top=720 - 30 * n) for n, (text, x) in enumerate(rows)))))
    depths = [("item", 1), ("item", 2), ("item", 3), ("item", 2), ("item", 1), ("text", 1), ("text", 0)]
    assert [(block.kind, block.depth) for block in found.blocks] == depths


def test_bullets_that_are_drawn_start_items(read):
    def dots(canvas):
        for y in (723.5, 709.75):
            canvas.circle(76, y, 1.8, stroke=0, fill=1)

    found = read("a.pdf", pdf(together(dots, lines("the fuse is whole", "the lid is shut", left=86))))
    assert texts(found) == ["• the fuse is whole", "• the lid is shut"]


def test_the_left_column_comes_first_though_it_was_drawn_last(read):
    def column(left, *names):
        return together(
            *(lines(f"{name} is the step that", "must be taken now.", left=left, top=720 - 60 * n) for n, name in names)
        )

    found = read("a.pdf", pdf(together(column(320, (0, "Three"), (1, "Four")), column(72, (0, "One"), (1, "Two")))))
    assert [text.split()[0] for text in texts(found)] == ["One", "Two", "Three", "Four"]


def entries(rows, leader):
    def draw(canvas):
        for n, (name, number) in enumerate(rows):
            canvas.drawString(72, 700 - 20 * n, name + leader)
            canvas.drawRightString(500, 700 - 20 * n, number)

    return draw


@pytest.mark.parametrize("leader", [" " + ". " * 40, ""], ids=["leaders", "none"])
def test_a_table_of_contents_stays_in_the_text_but_is_never_an_answer(read, leader):
    rows = [(name, str(number)) for number, name in enumerate(SUBJECTS, 1)]
    contents = together(entries(rows, leader), lines("Contents", top=740, size=16))
    found = read("a.pdf", pdf(contents, *map(section, SUBJECTS)))
    assert {block.kind for block in found.blocks if block.page == 1} == {"aside"}
    assert found.text.count("Cleaning the filter") == 2


def test_an_index_is_never_an_answer(read):
    index = lines("Cleaning the filter, 3", "Daily use, 2, 3", "Unpacking, 1", "Warranty, 4")
    found = read("a.pdf", pdf(*map(section, SUBJECTS), index))
    assert {block.kind for block in found.blocks if block.page == 5} == {"aside"}


def test_a_price_list_with_leaders_is_no_table_of_contents(read):
    prices = entries([("Small fan", "2"), ("Large fan", "3"), ("Motor", "4"), ("Housing", "5")], " " + ". " * 40)
    assert "Motor | 4" in searched(read("a.pdf", pdf(prices, *map(section, SUBJECTS))))


def test_transparent_text_and_text_beyond_the_page_are_left_out_and_a_shadow_comes_once(read):
    shadow = together(lines("Keep it dry.", top=600), lines(*PROSE), lines("Keep it dry.", left=72.6, top=599.4))
    stamp = together(lambda canvas: canvas.setFillAlpha(0), lines("SAMPLE ONLY", top=400, size=20))
    found = read("a.pdf", pdf(together(shadow, lines("Old price 40", left=700), stamp)))
    assert texts(found) == [" ".join(PROSE), "Keep it dry."]
    assert found.warnings == ["Left out: hidden text (page 1)."]


def test_a_narrow_gap_parts_two_words(read):
    first = lines("대출 이자계산", font=KOREAN_FONT)
    second = lines("방법 안내", left=72 + stringWidth("대출 이자계산", KOREAN_FONT, 11) + 1.9, font=KOREAN_FONT)
    assert read("a.pdf", pdf(together(first, second))).text == "대출 이자계산 방법 안내"


def test_digits_that_are_drawn_after_their_line_stand_in_its_gaps(read):
    def passes(canvas):
        canvas.setFont("Helvetica", 10)
        second = 72 + stringWidth("Pay ", "Helvetica", 10)
        skipped = stringWidth(" pounds within ", "Helvetica", 1000)
        canvas.addLiteral("BT 72 720 Td [(Pay) -1668 (pounds within) -1668 (days.)] TJ ET")
        canvas.addLiteral(f"BT {second} 720 Td [(35) -{skipped} (14)] TJ ET")

    assert read("a.pdf", pdf(passes)).text == "Pay 35 pounds within 14 days."


def test_a_spaced_out_korean_title_is_one_word(read):
    body = lines(
        "이 규정은 직원의 출장에 드는 여비의 지급 기준을 정함을 목적으로 한다.", top=680, font=KOREAN_FONT, size=14
    )
    found = read("a.pdf", pdf(together(lines("여 비 규 정", left=258, top=740, font=KOREAN_FONT, size=15.5), body)))
    assert found.title == "여비규정"


def test_a_stated_title_that_the_text_does_not_bear_out_is_none(read):
    assert read("a.pdf", titled("Pageflex Server", lines(*PROSE))).title == ""


def test_numbers_that_count_on_from_page_to_page_are_kept_unless_they_are_the_pages(read):
    pages = (
        together(lines(f"Invoice {1001 + n}", top=790), lines(*PROSE), lines(f"{34 + n}", top=30)) for n in range(4)
    )
    found = read("a.pdf", pdf(*pages))
    assert [text for text in texts(found) if len(text) < 20] == [f"Invoice {1001 + n}" for n in range(4)]


def test_a_slides_title_that_comes_back_after_another_is_a_heading_again(read):
    names = ("Welcome aboard", "Our plans", "The risks", "Our plans", "Next steps", "Many thanks")
    pages = (together(lines(name, top=780, size=16), lines(*PROSE, top=600)) for name in names)
    assert headings(read("a.pdf", pdf(*pages))) == list(names)
