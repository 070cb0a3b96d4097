"""A newcomer with a Korean browser on a phone, and the setting that overrules a browser."""

import pytest
from playwright.sync_api import expect

from tests.ui.chat_page import ask, beside, button, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb

NOTICE = "주차장은 건물 뒤편에 있으며 방문객은 안내데스크에서 주차권을 받아 지하주차장까지 무료로 이용할 수 있습니다."
BROKEN_WORDS = """element => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), broken = [], range = new Range();
  while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/[가-힣]+/g)) {
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map((line) => line.top)).size > 1) broken.push(word[0]);
  }
  return broken;
}"""
RECORD_THE_WELCOME = """() => {
  window.seen = new Set();
  new MutationObserver(() => {
    for (const each of document.querySelectorAll('.st-key-examples_local button')) seen.add(each.innerText);
  }).observe(document.body, { childList: true, subtree: true, characterData: true });
}"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with LoopbackWeb({}) as web, RunningApp(tmp_path_factory.mktemp("app"), **web_settings(web)) as running:
        yield running


def test_a_korean_phone_loads_the_samples_uploads_and_is_asked_for_consent_in_korean(visit):
    page = visit(korean=True, phone=True)
    conversation = page.locator(".st-key-conversation")
    expect(conversation).to_contain_text("먼저 확인을 받은 뒤 질문을 SearXNG에 보냅니다")
    expect(page.locator("html")).to_have_attribute("lang", "ko")
    expect(button(conversation, "파일 선택")).to_be_in_viewport()
    assert conversation.evaluate(BROKEN_WORDS) == []

    offered = page.locator(".st-key-examples_local button").all_inner_texts()
    page.evaluate(RECORD_THE_WELCOME)
    button(page, "예제 문서 불러오기").click()
    expect(conversation).to_contain_text("라이브러리에 문서가 4개 있습니다")
    assert set(page.evaluate("[...seen]")) - {""} == set(offered)

    with page.expect_file_chooser() as chooser:
        button(conversation, "파일 선택").click()
    chooser.value.set_files({"name": "주차.txt", "mimeType": "text/plain", "buffer": NOTICE.encode()})
    expect(conversation.locator(".file-results", has_text="주차.txt")).to_be_in_viewport()
    reply = ask(page, "방문객은 주차권을 어디에서 받아?")
    expect(reply).to_contain_text("내 문서에서")
    expect(reply).to_contain_text("주차.txt · 1번째 문단")
    expect(conversation.locator(".file-results")).to_have_count(0)
    assert reply.evaluate(BROKEN_WORDS) == []

    reply = ask(page, "훈민정음은 언제 반포되었나요?")
    expect(reply).to_contain_text("웹에서 검색할까요?")
    button(reply, "건너뛰기").click()
    expect(reply).to_contain_text("답 없음")


def test_the_setting_overrules_the_browser_from_the_first_draw(app, visit):
    with beside(app) as session:
        session.choose(language="ko")
    page = visit()
    expect(page.get_by_test_id("stTopNavLink").first).to_be_visible()
    assert "대화" in page.get_by_test_id("stTopNavLink").first.inner_text()
    page.get_by_role("link", name="라이브러리").click()
    expect(page).to_have_url(f"{app.url}/library")
    expect(page).to_have_title("라이브러리 · Glassrag")
