"""A newcomer's first web questions, with the real models, where DuckDuckGo blocks and Wikipedia answers."""

from contextlib import closing
from dataclasses import replace

import pytest

from pipeline.samples import sample_documents, sample_questions
from pipeline.session import Session
from pipeline.web.fallback import Web
from pipeline.web.providers import DuckDuckGo, Wikipedia
from tests.web.loopback import Response, Server, html_page
from tests.web.services import wikipedia_results

ARTICLES = {
    "Kilimanjaro": "Mount Kilimanjaro is a dormant volcano in Tanzania. It rises 5,895 metres above sea level."
    "\n\nIts ice fields are shrinking.",
    "Penicillin": "Penicillins are a group of antibiotics.\n\nPenicillin was discovered in 1928 by Alexander Fleming.",
    "훈민정음": "훈민정음은 세종이 만든 문자이다.\n\n훈민정음은 1443년에 창제되어 1446년에 반포되었다.",
}


def search(request):
    asked = request.parameters["srsearch"].lower()
    return wikipedia_results([("", title, "") for title in ARTICLES if title.lower() in asked])


@pytest.mark.models
def test_each_sample_web_question_runs_to_an_answer(settings, real_models):
    routes = {f"/wiki/{title}": Response(html_page(title, text)) for title, text in ARTICLES.items()}
    settings = replace(settings, web="auto", allow_private_hosts=("127.0.0.1",))
    with (
        Server(routes | {"/html/": Response(status=202), "/w/api.php": search}) as server,
        closing(Session(settings, real_models)) as session,
    ):
        session.parts.web = Web(settings, [DuckDuckGo(f"{server.url}/html/"), Wikipedia(server.url)])
        session.library.add(sample_documents())
        turns = [session.ask(question) for question in sample_questions()["web"]]
    for turn, answer in zip(turns, ["5,895", "Fleming", "1446"], strict=True):
        assert (turn.route, answer in turn.response) == ("web", True), turn.response
    assert [request.path for request in server.requests].count("/html/") == 1
