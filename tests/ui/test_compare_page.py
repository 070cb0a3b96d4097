"""From an upload's question to the changes, their sources, and a Word document."""

import docx
from playwright.sync_api import expect

from tests.comparing.leases import NEW, OLD
from tests.readers.test_pdf_figures import report
from tests.ui.chat_page import ask, beside, button, choose, upload
from tests.ui.contrast import faint_texts


def test_an_upload_is_compared_and_kept_and_results_are_copied_and_sent_on(app, visit):
    with beside(app) as session:
        session.library.add_upload("lease.md", OLD.encode())
        session.library.add_upload("fan.pdf", report())
    page = visit()
    page.context.grant_permissions(["clipboard-read"])
    reply = ask(page, "What is the rent a month?")
    reply.get_by_text("For Word").click()
    expect(page.get_by_text("1 result is ticked.")).to_be_visible()
    reply.get_by_role("button", name="Copy").press("Enter")
    assert "\n\nSources:\n[1] lease.md" in page.evaluate("navigator.clipboard.readText()")

    expect(ask(page, "Where is the red figure of the fan?").locator("img")).to_have_attribute(
        "alt", "Figure 1. The fan"
    )

    upload(page, {"lease.md": NEW.encode()})
    page.get_by_role("link", name="See what changed").click()
    expect(page.locator(".change ins").nth(3)).to_have_text("<b>attic")
    assert faint_texts(page) == []
    button(page, "Keep both").click()
    expect(page.locator('[class*="st-key-document_row_"]')).to_have_count(3)

    page.get_by_role("link", name="Compare").click()
    for label, name in (("Old version", "lease.md"), ("New version", "lease (2).md")):
        choose(page, label, name)
    button(page, "Open both sources").first.click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text(["$1,200", "$1,350"])
    page.keyboard.press("Escape")
    page.get_by_text("For Word").click()
    expect(page.get_by_text("2 results are ticked.")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Download as Word").click()
    sent = docx.Document(str(download.value.path()))
    assert sent.paragraphs[0].text == "What is the rent a month?" and "1,350" in sent.tables[0].cell(1, 2).text
