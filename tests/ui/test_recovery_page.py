"""Restoring and rebuilding in Chromium."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from pipeline.library.backup import back_up, restore
from pipeline.library.library import Library
from pipeline.settings import Settings
from pipeline.storage.database import FILE_NAME, Database
from pipeline.storage.preferences import write_preferences
from tests.fakes import FakeEmbedder
from tests.ui.chat_page import upload
from tests.ui.running_app import RunningApp
from tests.ui.test_library_page import press, rows


@pytest.fixture
def archive(tmp_path):
    """Of one document. The library gains a second afterwards."""
    home = tmp_path / "home"
    with (
        closing(Database(home)) as database,
        closing(Library(Settings(home=home), database, FakeEmbedder())) as library,
    ):
        library.add_upload("leave.md", b"# Annual leave\n\nLeave is 20 days.")
        write_preferences(database, {"web": "off"})
        back_up(database, tmp_path / "all.zip")
        write_preferences(database, {"web": "auto"})
        library.add_upload("gate.md", b"# Gate\n\nThe code is 4417.")
    return tmp_path / "all.zip"


@pytest.fixture
def app(tmp_path, archive, request):
    if getattr(request, "param", "") == "lost":
        (tmp_path / "home" / FILE_NAME).unlink()
    with RunningApp(tmp_path) as running:
        yield running


def restore_on(page, archive):
    page.get_by_label("Backup to restore").fill(str(archive))
    press(page, "Restore")


def expect_web_mode(page, app, mode):
    page.goto(f"{app.url}/settings")
    expect(page.get_by_role("radio", name=mode).first).to_be_checked()


def test_a_backup_is_restored_on_the_page_only_with_a_tick(visit, app, archive):
    page = visit("/library")
    page.get_by_role("tab", name="Backup").click()
    restore_on(page, archive)
    expect(page.get_by_text("is not empty")).to_be_visible()
    page.get_by_text("Erase the documents and chats that are here now", exact=True).click()
    restore_on(page, archive)
    expect(page.get_by_text("1 document, 1 passage")).to_be_visible()
    expect_web_mode(page, app, "Off")


def test_the_open_app_takes_the_settings_that_a_command_restored(visit, app, archive):
    page = visit("/settings")
    expect(page.get_by_role("radio", name="Auto").first).to_be_checked()
    restore(app.home, archive, replace=True)
    expect_web_mode(page, app, "Off")


@pytest.mark.parametrize("app", ["lost"], indirect=True)
def test_a_lost_record_is_explained_and_mended_either_way(visit, app, archive):
    page = visit("/library")
    expect(page.get_by_text("still has its copy of 2 files")).to_be_visible()
    expect(page.get_by_role("button", name="Rebuild")).to_be_visible()
    restore_on(page, archive)
    expect(rows(page)).to_contain_text(["leave.md"])
    press(page, "Add again")
    expect(rows(page)).to_contain_text(["Gate.md", "leave.md"])

    for path in app.home.glob(f"{FILE_NAME}*"):
        path.unlink()
    page.reload()
    press(page, "Rebuild")
    expect(rows(page)).to_contain_text(["Annual leave.md", "Gate.md"])
    upload(page, {"leave.md": b"# Annual leave\n\nLeave is 20 days."})
    expect(rows(page)).to_contain_text(["Gate.md", "leave.md"])
