import json

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.answers.scripted_llm import MODEL, ScriptedLLM
from tests.evaluation.test_cases import workbook
from tests.ui.chat_page import beside, button, choose, upload, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb, Response

QUESTIONS = """question;answer;route
How many litres can the kettle hold?;3;
When does the shop close?;31-Mar;
How much does the lamp cost?;€160;
Who painted Guernica?;Picasso;web
"""
DOCUMENTS = {
    "size.txt": "The kettle can hold three litres.",
    "shop.txt": "The shop will close on 31 March.",
    "lamp.txt": "The lamp will cost $160.",
}


@pytest.fixture(scope="module")
def web():
    with LoopbackWeb() as serving:
        serving.routes["/search"] = Response(status=504)
        yield serving


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    with RunningApp(tmp_path_factory.mktemp("app"), **web_settings(web)) as running:
        with beside(running) as session:
            for name, words in DOCUMENTS.items():
                session.library.add_upload(name, words.encode())
        yield running


def restart(app, **chosen):
    with beside(app) as session:
        session.choose(**chosen)
    app.stop()
    app.start()


def tiles(page):
    return page.get_by_test_id("stMetricValue")


def test_a_spreadsheets_answers_are_judged_and_a_verdict_or_a_rerun_can_be_taken_further(app, visit, web):
    page = visit("/evaluate")
    upload(page, {"questions.csv": QUESTIONS.encode("utf-16")})
    button(page, "Ask 4 questions").click()
    expect(tiles(page)).to_have_text(["66.7%", "33.3%", "0%", "66.7%", "100%", "100%", "100%"])
    expect(page.get_by_test_id("stMetric").first).to_contain_text("2 of 3")
    expect(page.locator(".st-key-evaluation_trade_off")).to_contain_text("Right 66.7% · Routing 100% · Wrong 33.3%")
    expect(page.get_by_test_id("stVegaLiteChart")).to_be_visible()
    expect(page.get_by_text("“€160”, from your documents")).to_be_visible()
    expect(page.locator(".st-key-trace")).to_contain_text("success_flag")

    button(page, "Count as right").press("Enter")
    expect(tiles(page).first).to_have_text("100%")
    expect(button(page, "Take back your verdict")).to_be_focused()

    with beside(app) as session:
        session.parts.apply(web.settings(session.settings, "ask"))
        assert session.wait(session.rerun(1, 0, {"flag": 0, "web_mode": "ask"}).id).pause
    page.get_by_role("slider").press("End")
    button(page, "Adopt 0.95").click()
    expect(page.get_by_text("The threshold in use is 0.95")).to_be_visible()
    button(page.locator(".st-key-trace"), "Skip").click()
    expect(page.locator(".st-key-trace")).to_contain_text("You chose not to search the web")
    assert web.requests == []


def draft(body):
    return json.dumps({"question": "주전자 용량은?", "answer": "three litres", "unanswered": ""})


def test_after_a_restart_results_are_downloaded_and_compared_and_questions_drafted_in_korean(app, visit, tmp_path):
    with ScriptedLLM(draft) as llm:
        restart(app, web="auto", threshold=1, llm_url=llm.url, llm_model=MODEL)
        page = visit("/evaluate", korean=True, phone=True)
        with page.expect_download() as download:
            button(page, "결과 다운로드").click()
        download.value.save_as(tmp_path / "results.xlsx")
        assert openpyxl.load_workbook(tmp_path / "results.xlsx").active["B3"].value == "31-Mar"

        page.get_by_text("다음 평가의 이름과 설정").click()
        choose(page, "언어 모델", "언어 모델 없음")
        expect(page.get_by_text("다음 평가에서 바꾸는 설정: 언어 모델")).to_be_visible()
        button(page, "같은 질문으로 다시 평가").click()
        expect(page.get_by_text("문제가 생긴 질문 1개는 제외했습니다")).to_be_visible()
        choose(page, "비교 대상", "#1")
        expect(page.get_by_text("공통 질문 3개 중 3개의 판정이 다릅니다")).to_be_visible()
        expect(table_row(page, "웹 검색")).to_have_count(3)
        assert llm.requests == []

        page.get_by_text("새 평가").click()
        button(page, "질문 초안 만들기").click()
        expect(page.locator(".st-key-drafted td")).to_have_text(["주전자 용량은?", "“three litres”(내 문서에서)"])
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def table_row(page, name):
    return page.locator(".st-key-evaluation_comparison tr").filter(has=page.get_by_text(name, exact=True)).locator("td")


def test_a_workbook_is_stopped_asked_again_whole_with_other_settings_renamed_and_compared(app, visit):
    with beside(app) as session:
        session.choose(web=None, threshold=None, llm_url=None, llm_model=None)
    page = visit("/evaluate")
    page.get_by_text("New evaluation").click()
    upload(page, {"questions.xlsx": workbook(line.split(";") for line in QUESTIONS.splitlines())})
    with app.held():
        button(page, "Ask 4 questions").click()
        button(page, "Stop").click()
        expect(page.get_by_text("Stopping after this question")).to_be_visible()
    expect(page.get_by_text("1 of 4 asked")).to_be_visible()

    page.get_by_text("Name and settings for the next evaluation").click()
    for name, value in {"Name": "Strict", "Threshold": "1", "Passage size": "100"}.items():
        page.locator(f'input[aria-label="{name}"][type]:not([type=range])').first.fill(value)
        page.keyboard.press("Enter")
    expect(page.get_by_text("The next evaluation changes: Threshold, Passage size.")).to_be_visible()
    button(page, "Ask these again").click()
    expect(page.get_by_text("4 of 4 asked, at threshold 1.")).to_be_visible()
    expect(page.locator(".evaluation-losses .count")).to_have_text(["1", "0", "0", "0", "2", "0"])
    declined = page.locator(".st-key-evaluation_result")
    expect(declined.locator(".closest").first).to_contain_text("three litres")
    expect(declined).not_to_contain_text("limited to your documents")
    page.get_by_role("tab", name="Where was it lost?").click()
    expect(page.locator(".t-loss h3")).to_have_text("Under the threshold")

    button(page, "Rename").click()
    page.get_by_label("New name").fill("Strictest")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    choose(page, "Compare with", "questions.xlsx")
    expect(page.locator(".evaluation-figures th").nth(1)).to_contain_text("Strictest")
    expect(table_row(page, "Declined")).to_have_text(["Declined", "1 of 1 (100%)", "0 of 1 (0%)"])
    expect(page.locator(".evaluation-settings td")).to_have_text(
        ["Threshold", "1", "0.5", "Passage size", "100", "200"]
    )
