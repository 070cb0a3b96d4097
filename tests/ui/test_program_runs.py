import httpx
from playwright.sync_api import expect

from tests.ui.chat_page import replies


def test_a_programs_run_opens_at_its_address_and_from_the_sidebar(app, visit):
    with httpx.Client(base_url=app.url, headers={"Authorization": f"Bearer {app.token}"}, timeout=60) as client:
        client.post("/api/documents", files={"file": ("gate.txt", b"The orchard gate code is 4417.")})
        run = client.post("/api/ask", json={"query": "What is the orchard gate code?"}).json()
        client.post("/v1/chat/completions", json={"messages": [{"role": "user", "content": "Hello"}]})
    page = visit(run["trace"].removeprefix(app.url))
    expect(replies(page)).to_contain_text("4417")
    expect(page.locator(".st-key-trace")).to_contain_text("search_local")
    page.get_by_text("From other programs").click()
    page.get_by_role("button", name="OpenAI Hello").click()
    expect(page.locator(".question")).to_have_text("Hello")
