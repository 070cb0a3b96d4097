import random
from html import escape

from lxml import html

from pipeline.ui.formatting import formatted

OWN = {"div", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"}


def drawn(answer):
    return html.fragment_fromstring(formatted(answer, escape), create_parent="div")


def test_steps_keep_their_numbers_and_a_table_its_cells():
    page = drawn(
        "Do this:\n3. Open.\n  - Slowly.\n7. Shut.\n\n| Plan | Fee |\n| --- | --- |\n| A |  |\n\n2024. 3. 1. on"
    )
    assert [(each.get("class"), each.get("value"), each.text) for each in page.iter("li")] == [
        ("step", "3", "Open."),
        ("point inner", "0", "Slowly."),
        ("step", "7", "Shut."),
    ]
    assert [[cell.text for cell in row] for row in page.iter("tr")] == [["Plan", "Fee"], ["A", None]]
    assert (page.text, page[-1].tail) == ("Do this:", "2024. 3. 1. on")


def test_links_images_and_html_stay_text_wherever_they_stand():
    pick = random.Random(5)
    said = ["<img src=x>", "[a](http://b.test)", "![c](d)", "**e**", '"><script>', "&lt;"]
    for _ in range(200):
        shapes = pick.choices(["{}", "- {}", "2. {}", "| {} | b |\n| --- | --- |", "| a | {} |", "  - {}"], k=6)
        chosen = pick.choices(said, k=6)
        page = drawn("\n".join(shape.format(each) for shape, each in zip(shapes, chosen, strict=True)))
        assert {each.tag for each in page.iter()} <= OWN
        assert all(page.text_content().count(each) == chosen.count(each) for each in said)
