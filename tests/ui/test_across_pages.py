from playwright.sync_api import expect

from tests.graph.world import add
from tests.ui.chat_page import beside, button


def test_a_grid_fills_opens_its_source_and_is_corrected_and_text_is_found(app, visit):
    with beside(app) as session:
        add(session, "<b>ash.txt", "The annual fee is <img src=x> 40 euros.\n\nEach fee is due in May.")
        add(session, "birch.txt", "Pets are welcome.")
    page = visit("/grid")
    page.get_by_label("Questions, one on each line").fill("What is the annual fee?")
    button(page, "Ask each document").click()
    expect(page.get_by_text("No answer was found for 1 of 2 cells")).to_be_visible()
    cells, dialog = page.locator(".grid-table td"), page.get_by_role("dialog")
    expect(cells).to_contain_text(["The annual fee is <img src=x> 40 euros.", "No answer found"])

    cells.first.get_by_role("button").press("Enter")
    expect(dialog.locator(".reading-text mark")).to_contain_text("40 euros")
    dialog.get_by_label("Find in this document").fill("FEE")
    page.keyboard.press("Enter")
    button(dialog, "Next").click()
    expect(dialog.get_by_role("status")).to_have_text("2 / 2")
    expect(dialog.locator(".reading-text mark")).to_contain_text("is due in May")
    dialog.get_by_label("Answer").fill("40")
    button(dialog, "Save as my correction").click()
    expect(cells.first).to_have_text("40Corrected by hand")

    page.get_by_role("link", name="Find").click()
    page.get_by_label("Text to find").fill("fees")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Hits: 2, in 1 of 2 documents.")).to_be_visible()
    page.locator('[class*="st-key-hit_"] button').first.click()
    expect(dialog.locator(".reading-text mark")).to_contain_text("annual fee")
