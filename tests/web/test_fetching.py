"""Adding by address. Only servers that a test starts are ever asked."""

# ruff: noqa: F811

import pytest

from pipeline.api.outputs import place_of, reply_of
from pipeline.errors import QuestionError
from pipeline.export.text import with_sources
from pipeline.library import history
from pipeline.permissions import PEOPLE, NotAllowed
from pipeline.web import fetching
from tests.cli.in_process import listed, models, run  # noqa: F401
from tests.graph.world import WEB, open_session, say, web  # noqa: F401
from tests.library.support import files_holding
from tests.readers.files import lines, pdf
from tests.web.loopback import HANG, Response, Server


def test_a_page_is_added_cited_with_its_address_and_fetched_again(open_session, web, settings):
    session, url = open_session(web="off"), web.page_url("Otters")
    added = session.add_address(url, {"collection": "Sea"})
    turn = say(session, session.chats.create(), WEB)
    (cited,) = reply_of(turn)["citations"]
    assert (added.status, cited["source"], cited["url"]) == ("added", "Otters (127.0.0.1)", url)
    assert url in place_of(cited) and url in with_sources(turn)
    assert session.add_address(url).status == "unchanged"
    web.pages["Otters"] = "Sea otters eat clams."
    assert session.add_address(url).status == "updated"
    (document,) = session.library.documents()
    assert (document.collection, document.trust, "clams" in session.library.text(added.name)) == ("Sea", "low", True)
    assert session.library.document_passages(added.name)[0]["url"] == url
    assert history.events(session.library.database)[0].has_earlier_text
    session.remove([added.name])
    assert files_holding(settings.home, "urchins") == files_holding(settings.home, "/page/otters") == []


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Response("Gone", 404), "HTTP 404"),
        (Response("<p>Checking your browser</p>"), "block page"),
        (Response("<p>Cut", headers={"Content-Length": 99}), "broken"),
        (Response("x" * 2000), "size limit"),
        (Response(status=302, headers={"Location": "/page/Otters"}), "too many redirects"),
        (Response(b"MZ", headers={"Content-Type": "application/x-program"}), "not HTML"),
        (HANG, "timed out"),
    ],
)
def test_a_failed_fetch_keeps_the_text(open_session, web, monkeypatch, reply, why):
    session, url = open_session(), web.page_url("Otters")
    name = session.add_address(url).name
    monkeypatch.setattr(fetching, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(fetching, "FETCH_SECONDS", 0.2 if reply is HANG else 60)
    web.routes["/page/Otters"] = reply
    failed = session.add_address(url)
    assert (failed.status, why in failed.message, "earlier version stays" in failed.message) == ("failed", True, True)
    assert "urchins" in session.library.text(name)
    session.remove([name])
    assert session.library.failures() == []


def test_a_file_at_an_address_is_read_as_its_format(open_session, web):
    session = open_session()
    web.routes["/get"] = Response(status=302, headers={"Location": "/stored"})
    web.routes["/stored"] = Response(
        pdf(lines("Kelp grows quickly.")), headers={"Content-Type": "application/octet-stream"}
    )
    web.routes["/요금.csv"] = Response("Item,Fee\nEntry,20\nParking,5\n", headers={"Content-Type": "text/plain"})
    names = [session.add_address(f"{web.url}/{path}").name for path in ("get", "요금.csv")]
    assert names == ["get (127.0.0.1).pdf", "요금 (127.0.0.1).csv"]
    (passage,) = session.library.document_passages(names[0])
    assert (passage["page"], passage["url"], len(session.library.tables())) == (1, f"{web.url}/get", 1)
    assert session.library.original_of(passage).suffix == ".pdf"


def test_the_guard_holds_for_a_redirect_and_makes_no_exception_for_a_person(open_session, web, settings):
    with Server({"/": Response("<p>Private.</p>")}) as private:
        web.routes["/away"] = Response(status=302, headers={"Location": private.url})
        operator = open_session(allow_private_hosts=(web.url.removeprefix("http://"),))
        person = open_session(home=settings.home / PEOPLE / ("a" * 32))
        for session, url in [(operator, private.url), (operator, f"{web.url}/away"), (person, private.url)]:
            assert "not a public" in session.add_address(url).message
        assert private.connections == 0


@pytest.mark.parametrize(
    "typed", ["", "two words", "file:///notes.txt", "http://", "http://[", "http://me:secret@example.org"]
)
def test_what_is_no_address_is_refused(settings, typed):
    with pytest.raises(QuestionError):
        fetching.checked_address(typed, settings)


def test_the_command_takes_an_address_unless_the_web_is_locked_off(run, open_session, web, monkeypatch):
    url = web.page_url("Otters")
    monkeypatch.setenv("GLASSRAG_ALLOW_PRIVATE_HOSTS", "127.0.0.1")
    refused = run("add", url)
    with pytest.raises(NotAllowed):
        open_session(web="off").add_address(url)
    assert (refused.status, "GLASSRAG_WEB=off" in refused.err, web.connections) == (1, True, 0)
    monkeypatch.delenv("GLASSRAG_WEB")
    assert run("add", url, "--trust", "high", "--json").lines[0]["status"] == "added"
    assert [(each["source"], each["trust"]) for each in listed(run).values()] == [(url, "high")]
    assert run("add", f"{web.url}/nothing").status == 1
