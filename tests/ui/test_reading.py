"""Documents opened beside the answer and from the Library, and the contrast of every page."""

import pytest
from playwright.sync_api import expect
from reportlab.lib.pdfencrypt import StandardEncryption

from tests.readers.files import lines, pdf
from tests.ui.chat_page import ask, beside, button, question_box, send
from tests.ui.contrast import faint_texts
from tests.ui.running_app import RunningApp

SPARE = "Where is the spare key kept?"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    pages = [lines(f"Nothing happened on day {number}.") for number in range(1, 13)]
    pages[6] = lines("The lighthouse lamp burns whale oil.", top=150)
    diary = "".join(f"## Day {number}\n\nNothing happened.\n\n" for number in range(150))
    faq = diary.replace("## Day 70\n\nNothing happened.", f"## {SPARE}\n\nThe spare key is kept under the mat.")
    stock = "".join(f"{number},{'lantern' if number == 400 else 'rope'}\n" for number in range(500))
    running = RunningApp(tmp_path_factory.mktemp("app"))
    with beside(running) as session:
        session.library.add_upload("log.pdf", pdf(*pages, encrypt=StandardEncryption("sesame")), password="sesame")
        session.library.add_upload("stock.csv", f"Shelf,Item\n{stock}".encode(), {"trust": "low"})
        session.library.add_upload("house.md", faq.encode(), {"trust": "high"})
    with running:
        yield running


def test_sources_open_in_their_documents_by_keyboard_and_every_page_can_be_read_in_both_themes(visit):
    page = visit()
    reader = page.get_by_role("dialog")
    expect(button(page, SPARE)).to_be_visible()
    send(page, "?!")
    expect(page.get_by_role("alert")).to_be_visible()
    faint = faint_texts(page)
    button(page, SPARE).press("Enter")
    source = page.locator('[class*="st-key-source_"] button').first
    expect(source).to_be_visible()
    expect(question_box(page)).to_be_focused()
    faint += faint_texts(page)

    source.press("Enter")
    expect(reader.locator("mark").last).to_contain_text("under the mat")
    expect(reader.locator("mark").last).to_be_in_viewport()
    expect(reader.get_by_text("Day 69")).to_be_in_viewport()
    expect(reader.get_by_text("Day 101")).to_have_count(0)
    expect(page.locator(".st-key-reading_body")).to_be_focused()
    button(reader, "Read on").press("Enter")
    expect(reader.get_by_text("Day 101")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(source).to_be_focused()
    expect(page.locator(".st-key-trace_pane")).to_be_visible()

    button(ask(page, "What does the lighthouse lamp burn?"), "[1] log.pdf · page 7").click()
    reader.get_by_label("This PDF's password", exact=False).first.fill("sesame")
    page.keyboard.press("Enter")
    expect(reader.locator(".reading-place")).to_have_text(["Page 6", "Page 7", "Page 8"])
    expect(reader.locator("img").last).to_be_in_viewport()  # the words are at the foot of page 7
    expect(reader.get_by_text("Page 7", exact=True)).not_to_be_in_viewport()

    expect(ask(page, "Do parrots burn the key, the ferry or the moon?")).to_contain_text("Search the web?")
    faint += faint_texts(page)
    for name in ("Evaluate", "Settings", "Library"):
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        faint += faint_texts(page)
    page.locator('[class*="st-key-document_row_"]', has_text="stock.csv").get_by_role("button").first.click()
    reader.get_by_role("spinbutton").fill("401")
    page.keyboard.press("Enter")
    expect(reader.get_by_role("cell", name="lantern")).to_be_in_viewport()
    expect(reader.get_by_role("row")).to_have_count(62)
    assert faint + faint_texts(page) == []
