from contextlib import closing
from dataclasses import fields

import pytest

from pipeline.access.people import People
from pipeline.access.sessions import Sessions
from pipeline.cli.entry import run
from pipeline.errors import GlassragError
from pipeline.graph import parts
from pipeline.library.backup import back_up, restore
from pipeline.permissions import PERSONAL_SETTINGS, NotAllowed
from pipeline.settings import Settings, home_folder
from pipeline.storage.database import FILE_NAME, RecordUnusable
from pipeline.storage.preferences import write_preferences
from tests.fakes import FakeModels

FIRST, SECOND = "first@example.org", "second@example.org"


@pytest.fixture
def people():
    people = People(home_folder())
    people.change([FIRST, SECOND])
    return people


@pytest.fixture
def sessions(monkeypatch):
    monkeypatch.setattr(parts, "Models", lambda settings: FakeModels())
    with closing(Sessions()) as opened:
        yield opened


def test_the_commands_list_people_and_a_removal_ends_the_token_for_good(capsys):
    people = People(home_folder())
    assert run(["people", "--add", FIRST.upper(), SECOND]) == run(["token", "--person", FIRST]) == 0
    first, _, token = capsys.readouterr().out.splitlines()
    assert first == f"{FIRST}\t{people.with_token(token).home}"
    assert people.with_token(people.listed(SECOND).id + token[32:]) is None
    assert run(["people", "--remove", FIRST]) == 0
    assert run(["token", "--person", FIRST]) == run(["people", "--add", "nobody"]) == 1
    assert run(["people", "--add", FIRST]) == 0
    assert people.with_token(token) is None


def test_an_address_that_only_looks_like_a_listed_one_is_not_on_the_list(people):
    people.change(["kim@example.org"])
    assert people.with_address("KIM@example.org")
    assert people.with_address("\N{KELVIN SIGN}im@example.org") is None


def test_people_share_the_operators_models_and_providers_but_not_consent(people, sessions, monkeypatch):
    monkeypatch.setenv("GLASSRAG_WEB", "auto")
    homes = [each.home for each in people.allowed()]
    sessions.personal(homes[0]).choose(web="off", threshold=0.9)
    operator = sessions.operators()
    operator.choose(embedding_model="another", llm_url="http://127.0.0.1:9/v1", llm_model="m", llm_key="k")
    first, second = map(sessions.personal, homes)
    assert first.parts.models is second.parts.models is operator.parts.models
    assert (first.llm.model, first.llm.key) == ("m", "k")
    assert [each.settings.web for each in (operator, first, second)] == ["auto", "off", "ask"]
    assert [each.settings.threshold for each in (operator, first, second)] == [0.5, 0.9, 0.5]
    assert not second.web_mode_chosen


def test_a_key_outlasts_settings_stored_elsewhere_but_not_a_change_of_server(sessions):
    operator = sessions.operators()
    operator.choose(llm_url="http://127.0.0.1:9/v1", llm_model="m", llm_key="k")
    write_preferences(operator.parts.database, {"llm_model": "n"})
    assert (sessions.operators().llm.model, operator.llm.key) == ("n", "k")
    write_preferences(operator.parts.database, {"llm_url": "http://127.0.0.1:10/v1"})
    assert not sessions.operators().llm.key


def test_the_operator_can_turn_the_web_off_for_everyone(people, sessions, monkeypatch):
    monkeypatch.setenv("GLASSRAG_WEB", "off")
    person = sessions.personal(people.listed(FIRST).home)
    write_preferences(person.parts.database, {"web": "auto"})
    with pytest.raises(NotAllowed):
        person.choose(web="auto")
    assert sessions.personal(person.settings.home).settings.web == "off"


def test_a_person_cannot_change_the_operators_settings_even_through_their_record(people, sessions):
    person = sessions.personal(people.listed(FIRST).home)
    before, theirs = person.settings, {each.name for each in fields(Settings)} - PERSONAL_SETTINGS
    for name in theirs:
        with pytest.raises(NotAllowed):
            person.choose(**{name: "http://127.0.0.1:9"})
    write_preferences(person.parts.database, dict.fromkeys([*theirs, "threshold"], "http://127.0.0.1:9"))
    assert sessions.personal(before.home).settings == before


def test_a_person_cannot_name_anything_on_the_server(people, sessions, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "private.txt").write_text("The operator's own note.")
    back_up(sessions.operators().parts.database, tmp_path / "operators.zip")
    person = sessions.personal(people.listed(FIRST).home)
    for attempt in (
        lambda: person.library.add([tmp_path / "folder" / "private.txt"]),
        lambda: person.library.sync(tmp_path / "folder"),
        lambda: back_up(person.parts.database, tmp_path / "written.zip"),
        lambda: restore(person.settings.home, tmp_path / "operators.zip", True),
    ):
        with pytest.raises(NotAllowed):
            attempt()
    assert person.library.documents() == []
    assert not (tmp_path / "written.zip").exists()


def test_the_operators_commands_work_on_a_persons_folder(people, monkeypatch, tmp_path):
    monkeypatch.setenv("GLASSRAG_HOME", str(people.listed(FIRST).home))
    assert run(["backup", str(tmp_path / "theirs.zip")]) == 0


def test_a_person_is_not_offered_the_operators_damaged_library(people, sessions):
    (home_folder() / FILE_NAME).write_bytes(b"not a record" * 100)
    with pytest.raises(GlassragError, match="operator") as raised:
        sessions.personal(people.listed(FIRST).home)
    assert not isinstance(raised.value, RecordUnusable)
