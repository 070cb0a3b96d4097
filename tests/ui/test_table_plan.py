from contextlib import closing

import pytest
from playwright.sync_api import expect

from pipeline.session import Session
from pipeline.settings import Settings
from tests.tables.conftest import reading_tables
from tests.ui.chat_page import button, choose, replies

pytestmark = pytest.mark.models

SHOP = "Item,Shelf,Net price,Gross price\nTea,Dry,10,12\n=Jam,<b>Jars</b>,20,24\nOil,Dry,51,60\n"


def test_a_reading_is_chosen_and_its_plan_is_edited_charted_and_downloaded(app, visit, real_models):
    with closing(Session(Settings(home=app.home, web="off"), reading_tables(real_models))) as session:
        session.library.add_upload("shop.csv", SHOP.encode())
        session.library.wait_until_indexed()
        chat = session.chats.create()
        readings = session.wait(session.send(chat.id, "What is the average price?").id).computed["readings"]
    page = visit(f"/?chat={chat.id}")
    button(replies(page).last, "Use as the answer").nth([each["value"] for each in readings].index("32")).click()
    reply = replies(page).last
    expect(reply.locator(".answer")).to_contain_text("Average of Gross price: 32")

    reply.get_by_text("Plan and rows").click()
    choose(reply, "Give", "Sum")
    expect(reply.locator(".plan-result b")).to_have_text("96")
    choose(reply, "Group by", "Shelf")
    expect(reply.locator(".plan-result b")).to_have_text("Dry: 72; <b>Jars</b>: 24")
    expect(reply.get_by_test_id("stVegaLiteChart")).to_be_visible()
    with page.expect_download() as download:
        button(reply, "Download the rows").click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1:3] == [
        "Tea,Dry,10,12",
        "'=Jam,<b>Jars</b>,20,24",
    ]

    button(reply, "Use as the answer").click()
    expect(replies(page).last.locator(".answer")).to_contain_text("Sum of Gross price by Shelf")
