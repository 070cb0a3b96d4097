from playwright.sync_api import expect

from tests.ui.chat_page import beside, button, upload

QUESTIONS = """question;answer;route
What does the kettle hold?;2 litres;
How many months does the kettle warranty last?;36 months;
Who painted Guernica?;;none
"""


def test_a_file_of_questions_gives_figures_a_miss_with_its_trace_and_a_threshold_to_adopt(app, visit):
    with beside(app) as assistant:
        assistant.library.add_upload("size.txt", b"The kettle can hold 2 litres.")
        assistant.library.add_upload("terms.txt", b"The kettle warranty lasts 24 months.")
    page = visit("/evaluate")
    upload(page, {"questions.csv": QUESTIONS.encode("utf-16")})
    button(page, "Ask 3 questions").click()
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["100%", "66.7%", "33.3%", "100%", "100%"])
    expect(page.get_by_test_id("stVegaLiteChart")).to_be_visible()
    expect(page.get_by_text("“36 months”, from your documents")).to_be_visible()
    expect(page.locator(".st-key-trace")).to_contain_text("success_flag")

    page.get_by_role("slider").press("End")
    button(page, "Adopt 0.95").click()
    expect(page.get_by_text("The threshold in use is 0.95")).to_be_visible()
