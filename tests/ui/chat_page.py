"""What a user does on the chat page, and what a test prepares behind it."""

from contextlib import closing

from playwright.sync_api import expect

from pipeline.session import Session
from pipeline.settings import Settings
from tests.fakes import FakeModels


def button(within, name):
    """By its label, with or without an icon before it."""
    return within.get_by_role("button").filter(has=page_of(within).get_by_text(name, exact=True))


def page_of(within):
    return getattr(within, "page", within)


def question_box(page):
    return page.get_by_test_id("stChatInputTextArea")


def replies(page):
    return page.locator('[class*="st-key-reply_"]')


def send(page, question):
    question_box(page).fill(question)
    question_box(page).press("Enter")


def ask(page, question):
    """Returns the reply, which may still be on its way."""
    expect(question_box(page)).to_be_visible()
    count = replies(page).count()
    send(page, question)
    reply = replies(page).nth(count)
    expect(reply).to_be_visible()
    return reply


def choose(within, label, option):
    """From a select box, by the start of the option's text."""
    box = within.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    box.click()
    box.fill(option)  # typing opens the list again if a scroll has closed it
    page_of(within).get_by_role("option", name=option).first.click()


def upload(page, files):
    """`files` maps a name to its bytes."""
    offered = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(offered)


def web_settings(web):
    """For RunningApp, to search a LoopbackWeb."""
    return {"searxng_url": web.url, "allow_private_hosts": "127.0.0.1"}


def beside(app):
    """A context manager: the app's library and chats, opened as a command beside it would open them."""
    return closing(Session(Settings(home=app.home, web="off"), FakeModels()))
