"""The library page in Chromium. The test's own `Library` is a second process beside the app, as a command would be."""

import re
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pipeline.library.library import Library
from pipeline.settings import Settings
from pipeline.storage.database import Database
from tests.fakes import FakeEmbedder
from tests.library.support import files_holding, texts, write
from tests.readers.files import saved, scan
from tests.readers.test_scans import ROWS, needs_tesseract
from tests.ui.chat_page import ask, beside, choose, upload
from tests.ui.contrast import faint_texts

ODD_NAME = "$5 to $10 ![x](x.png) <b>:red[보고서].txt"


@pytest.fixture
def library(app):
    with (
        closing(Database(app.home)) as database,
        closing(Library(Settings(home=app.home), database, FakeEmbedder())) as opened,
    ):
        yield opened
        opened.remove(*texts(opened))
        opened.clear_failures()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def rows(page):
    return page.locator("[class*=st-key-document_row_]")


def test_each_upload_gets_a_result_and_a_taken_name_a_choice(visit, library):
    page = visit("/library")
    expect(page.get_by_text("Your library is empty")).to_be_visible()
    upload(page, {"policy.txt": b"Leave is 20 days.", ODD_NAME: b"<i>From $5 to $10.</i>", "broken.pdf": b"no"})
    expect(page.get_by_text("2 added, 1 failed")).to_be_visible()
    expect(rows(page).first).to_contain_text(ODD_NAME)
    press(page, "View")
    expect(page.get_by_role("dialog")).to_contain_text("<i>From $5 to $10.</i>")
    page.keyboard.press("Escape")

    upload(page, {"policy.txt": b"Leave is 25 days."})
    expect(page.get_by_text("already named policy.txt")).to_be_visible()
    page.reload()
    upload(page, {"policy.txt": b"Leave is 25 days.", "broken.pdf": b"no"})
    expect(page.get_by_text("1 failed", exact=True)).to_be_visible()
    expect(page.get_by_text("already named policy.txt")).to_have_count(1)
    assert library.text("policy.txt") == "Leave is 20 days."
    press(page, "Keep both")
    expect(rows(page)).to_have_count(3)
    answer = ask(visit(), "How many days is leave?").locator(".answer")
    expect(answer).to_contain_text(re.compile("25 days.*Earlier.*20 days", re.DOTALL))
    upload(page, {"policy.txt": b"Leave is 30 days."})
    press(page, "Replace")
    expect(page.get_by_text("1 updated")).to_be_visible()
    assert (library.text("policy.txt"), library.text("policy (2).txt")) == ("Leave is 30 days.", "Leave is 25 days.")

    press(page, "Dismiss")
    page.get_by_role("tab", name="Failed").click()
    expect(page.locator(".st-key-failures li")).to_contain_text(["broken.pdf"])


def use_the_keyboard_alone(page):
    """Turns the page, and lowers the trust of its third document."""
    keys, dialog = page.keyboard, page.get_by_role("dialog")
    page.get_by_role("button", name="Next page").focus()
    keys.press("Enter")
    expect(rows(page).first).to_contain_text("contract 200.txt")
    edit = rows(page).nth(2).get_by_role("button", name="Edit")
    expect(edit).to_be_enabled()
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    dialog.get_by_role("radio", name="Normal").focus()
    keys.press("ArrowRight")
    expect(dialog.get_by_role("radio", name="Low")).to_be_checked()
    dialog.get_by_role("button", name="Save").focus()
    keys.press("Enter")
    expect(rows(page).nth(2)).to_contain_text("low trust")
    expect(edit).to_be_focused()
    keys.press("Home")
    expect(page.get_by_role("checkbox", name="Select all")).to_be_focused()


def test_of_a_thousand_documents_only_those_found_are_edited_and_removed(visit, library, app):
    for number in range(1000):
        kind = "contract" if number % 10 == 0 else "note"
        write(f"folder/{kind} {number}.txt", f"Number {number} is qzx{kind}vw.")
    library.add([Path("folder")])
    page = visit("/library")
    expect(rows(page).nth(2)).to_contain_text("contract 20.txt")
    use_the_keyboard_alone(page)
    assert [each.name for each in library.documents() if each.trust == "low"] == ["contract 220.txt"]
    assert faint_texts(page) == []
    page.get_by_text("Select all 1,000").click()
    expect(page.get_by_text("1,000 selected")).to_be_visible()
    page.get_by_placeholder("Search names").fill("CONTRACT")
    expect(page.get_by_text("100 selected")).to_be_visible()

    press(page, "Edit")
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("High").click()
    dialog.get_by_label("Or a new collection").fill("Legal")
    press(dialog, "Save")
    expect(rows(page).first).to_contain_text("high trust")
    labels = {(each.name[:4], each.trust, each.collection, each.date_from) for each in library.documents()}
    assert labels == {("cont", "high", "Legal", "file"), ("note", "normal", None, "file")}

    page.get_by_role("tab", name="Collections").click()
    page.get_by_text("Never use the web", exact=True).click()
    page.get_by_role("tab", name="Documents").click()
    page.get_by_text("Select all 100").click()
    expect(page.get_by_text("100 selected")).to_be_visible()
    assert library.web_forbidden({"collections": ["Legal"]}) == "Legal"
    press(page, "Remove")
    press(dialog, "Remove for good")
    expect(page.get_by_text("900 documents, 900 passages")).to_be_visible()
    library.wait_until_indexed()
    assert files_holding(app.home, "contractvw") == []


def test_a_folder_is_synced_and_the_library_backed_up_on_a_phone(visit, library, tmp_path):
    write("folder/a.txt", "Alpha.")
    gone = write("folder/b.txt", "Bravo.")
    page = visit("/library", phone=True)
    page.get_by_role("tab", name="Folders").click()
    page.get_by_label("Folder on this computer").fill(str(gone.parent))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Synced folder: 2 added")).to_be_visible()
    gone.unlink()
    press(page, "Sync again")
    expect(page.get_by_text("1 unchanged, 1 removed")).to_be_visible()
    gone.parent.rename("unplugged")
    press(page, "Sync again")
    expect(page.get_by_text("Nothing was removed")).to_be_visible()
    assert texts(library) == {"a.txt": "Alpha."}
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    press(page, "Unfollow")
    expect(page.get_by_role("button", name="Sync again")).to_have_count(0)

    page.get_by_role("tab", name="Backup").click()
    page.get_by_label("Save as").fill(str(tmp_path / "all.zip"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved to")).to_be_visible()
    assert len(zipfile.ZipFile("all.zip").namelist()) == 2


def test_a_sync_undoes_no_correction_or_removal_and_follows_renamed_files(visit, library, app):
    files = {
        "fees.txt": "The entry fee is 20 euros.",
        "gate.txt": "The gate code is 4417.",
        "leave.txt": "Employees receive 20 days of annual leave.",
        "parking.txt": "Visitors park behind the bakery.",
    }
    for name, words in files.items():
        write(f"folder/{name}", words)
    library.sync(Path("folder"))
    library.edit(["leave.txt"], {"trust": "high", "collection": "Staff"})
    with beside(app) as session:
        chat = session.chats.create({"documents": ["parking.txt"]})
    page = visit("/library")
    upload(page, {"fees.txt": b"The entry fee is 25 euros."})
    press(page, "Replace")
    expect(page.get_by_text("1 updated")).to_be_visible()
    press(rows(page).filter(has_text="gate.txt"), "Edit")
    press(page.get_by_role("dialog"), "Remove")
    press(page, "Remove for good")
    expect(page.get_by_text("Removed 1 document")).to_be_visible()
    expect(rows(page)).to_have_count(3)

    write("folder/gate.txt", "The gate code is 9999.")
    Path("folder/parking.txt").rename("folder/visitors.txt")
    Path("folder/leave.txt").unlink()
    write("folder/holiday.txt", files["leave.txt"].replace("20", "25"))
    page.get_by_role("tab", name="Folders").click()
    press(page, "Sync again")
    for told in ("your upload fees.txt replaced it", "because you removed it", "It keeps its labels"):
        expect(page.get_by_role("tabpanel", name="Folders")).to_contain_text(told)
    expect(page.get_by_role("tabpanel", name="Folders").locator("li", has_text="visitors.txt")).to_have_count(1)
    page.get_by_role("tab", name="Documents").click()
    expect(rows(page)).to_have_text([re.compile(each) for each in ("fees", "holiday.*Staff.*high trust", "visitors")])
    assert "25 euros" in library.text("fees.txt")
    library.unfollow(Path("folder"))
    expect(ask(visit(f"/?chat={chat.id}"), "Where do visitors park?")).to_contain_text("behind the bakery")


@needs_tesseract
def test_a_scan_that_was_read_whole_is_not_tagged_unread(visit, library):
    library.add_upload("scan.png", saved(scan(*ROWS), "PNG"))
    expect(rows(visit("/library")).locator(".tag")).to_have_text(["read by OCR"])


def test_replacing_an_expired_document_asks_about_its_valid_until(visit, library):
    library.add_upload("offer.txt", b"Ten per cent off.", {"date": "2019-05-05", "valid_until": "2020-01-01"})
    page = visit("/library")
    page.locator("[class*=st-key-Edit_] button").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_test_id("stDateInput").last.get_by_role("spinbutton").first.click()
    calendar, save = page.get_by_role("grid").bounding_box(), dialog.get_by_role("button", name="Save").bounding_box()
    assert calendar["y"] + calendar["height"] < save["y"]
    page.keyboard.type("2018")
    press(dialog, "Save")
    expect(dialog).to_contain_text("is before the date")
    page.reload()

    upload(page, {"offer.txt": b"Twenty per cent off."})
    press(page, "Replace")
    expect(page.get_by_text("its valid-until has passed")).to_be_visible()
    press(page, "Clear its valid-until")
    expect(rows(page).first).not_to_contain_text("expired")
    assert (library.text("offer.txt"), library.documents()[0].valid_until) == ("Twenty per cent off.", None)


def test_a_collection_is_joined_in_any_capitals_and_each_quoting_answer_counts_once(visit, library, app):
    library.add_upload("leave.txt", b"Annual leave is 20 days.", {"collection": "HR"})
    library.add_upload("policy.txt", b"Annual leave is 25 days.")
    with beside(app) as session:
        for _ in range(3):
            turn = session.ask("How many days is annual leave?", store=True)
            assert {each["source"] for each in turn.citations} == {"leave.txt", "policy.txt"}
    page = visit("/library")
    dialog = page.get_by_role("dialog")
    press(rows(page).last, "Edit")
    dialog.get_by_label("Or a new collection").fill("hr")
    press(dialog, "Save")
    expect(rows(page).last.locator(".tag")).to_have_text("HR")

    page.get_by_text("Select all 2").click()
    page.get_by_text("2 selected").wait_for()
    press(page, "Edit")
    press(dialog, "Remove")
    expect(dialog).to_contain_text("quotations in 3 old answers")


def test_a_korean_phone_is_told_in_korean_what_became_of_its_files(visit, library):
    library.add_upload("깨진.rtf", b"no")
    library.add_upload(
        "행사.txt", "행사".encode(), {"trust": "high", "valid_until": "2020-01-01", "collection": "홍보"}
    )
    page = visit("/library", korean=True, phone=True)
    upload(page, {"요금.md": "요금은 ~~2만~~ 3만 원입니다.".encode("cp949"), "빈.txt": b" "})
    main = page.get_by_test_id("stMain")
    expect(main).to_contain_text("1개 추가, 1개 실패")
    expect(main).to_contain_text("제외한 내용: 취소선을 그은 글.")
    expect(rows(page)).to_contain_text(["일부 제외됨", "기한 만료"])
    assert faint_texts(page) == []
    page.get_by_role("tab", name="실패").click()
    expect(page.locator(".st-key-failures")).to_contain_text("RTF 헤더 없음")
    assert not re.search("[a-z]{3,} [a-z]{3,}", page.locator(".st-key-library").text_content())
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
    press(page, "닫기")


def test_a_file_that_is_not_unicode_can_be_given_another_encoding(visit, library):
    page = visit("/library")
    upload(page, {"ru.txt": "Гарантия два года.".encode("cp1251"), "stray.txt": "£5.\n".encode() + b"Caf\xe9."})
    expect(page.get_by_text("stray.txt: Line 2 holds a character that is not UTF-8")).to_be_visible()
    expect(page.get_by_text("Read as Windows-1252")).to_be_visible()
    choose(page, "Encoding", "Windows-1252")
    page.get_by_test_id("stFormSubmitButton").get_by_text("Open").click()
    expect(rows(page)).to_have_count(2)
    press(page, "View")
    choose(page.get_by_role("dialog"), "Encoding", "Windows-1251")
    expect(page.get_by_role("dialog")).to_contain_text("Гарантия два года.")
    assert library.text("ru.txt") == "Гарантия два года."
