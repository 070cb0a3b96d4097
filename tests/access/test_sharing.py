import io
import random
import sqlite3
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from pipeline.access import invitations
from pipeline.access.people import People
from pipeline.access.sessions import Sessions
from pipeline.cli.entry import run
from pipeline.errors import LibraryError
from pipeline.evaluation.marks import set_mark
from pipeline.graph import parts
from pipeline.library import recovery
from pipeline.library.backup import back_up, restore
from pipeline.library.errors import NotEmpty, ReadOnly
from pipeline.library.sharing import copies
from pipeline.library.sharing.shares import EVERYONE
from pipeline.permissions import NotAllowed
from pipeline.records import WebPage
from pipeline.session import Session
from pipeline.settings import Settings, home_folder
from tests.fakes import FakeModels
from tests.graph.world import GATE, LOCAL, add, say
from tests.library.support import files_holding, write
from tests.library.test_watching import Watched
from tests.web.loopback import LoopbackWeb

NAMES = ["First reader", "둘째", "third@example.org"]
SECRET = "The orchard gate code is 4417 zephyrine."


class Team:
    def __init__(self, sessions):
        self.sessions, self.owner = sessions, sessions.operators()
        People(home_folder()).change(NAMES)
        self.people = [People(home_folder()).listed(name) for name in NAMES]
        self.ids = [each.id for each in self.people]

    def __getitem__(self, number):
        """As at a new request of theirs."""
        return self.sessions.personal(self.people[number].home)


@pytest.fixture
def team(monkeypatch):
    monkeypatch.setattr(parts, "Models", lambda settings: FakeModels())
    with closing(Sessions()) as sessions:
        team = Team(sessions)
        add(team.owner, "gate.txt", SECRET, collection="Farm")
        add(team.owner, "private.txt", "The safe holds nine emeralds.")
        yield team


def names(session):
    return [each.name for each in session.library.documents()]


def test_a_reader_asks_and_grids_a_collection_with_their_own_documents_and_embeds_none_of_it(team, monkeypatch):
    add(team.owner, "crops.csv", "crop,tonnes\napple,4\npear,7\n", collection="Farm")
    team.owner.library.wait_until_indexed()
    team.owner.library.share("farm", team.ids[:1])
    with monkeypatch.context() as patch:
        patch.setattr(type(team.owner.parts.models.embedder), "embed_passages", None)
        reader = team[0]
        assert reader.library.wait_until_indexed() and reader.library.unindexed_count() == 0
        [(nearest, _)] = reader.library.vector_search(GATE, 1)
    assert reader.library.passages([nearest])[0]["text"] == SECRET
    add(reader, "gate.txt", "The kettle warranty lasts 24 months.")
    assert (names(reader), names(team[1])) == (["crops.csv", "gate (2).txt", "gate.txt"], [])
    assert "4417" in reader.ask(GATE).response and "24 months" in reader.ask(LOCAL).response
    [table] = reader.library.tables()
    assert [each["row"]["cells"] for each in reader.library.table_rows(table)] == [["apple", "4"], ["pear", "7"]]
    grid = reader.grids.open([GATE], {"collections": ["Farm"]})
    reader.grids.fill(grid)
    assert "4417" in repr(reader.grids.wait(grid))
    shared = reader.library.documents({"documents": ["gate.txt"]})[0]
    assert shared.is_shared and reader.library.original_path(shared.id).read_text() == SECRET


def test_a_reader_cannot_change_it_or_lift_its_ban_on_the_web(team, monkeypatch):
    team.owner.library.share("Farm", [EVERYONE])
    reader = team[0]
    add(reader, "own.txt", "The kettle warranty lasts 24 months.")
    team.owner.library.set_never_web("Farm", True)
    for attempt in (
        lambda: reader.remove(["own.txt", "gate.txt"]),
        lambda: reader.library.edit(["gate.txt"], {"collection": None}),
        lambda: reader.library.edit(["own.txt"], {"collection": "farm"}),
        lambda: reader.library.read_as("gate.txt", "cp949"),
        lambda: reader.library.add_upload("new.txt", b"New words.", {"collection": "Farm"}),
        lambda: reader.library.set_never_web("Farm", False),
    ):
        with pytest.raises(ReadOnly):
            attempt()
    with pytest.raises(NotAllowed):
        reader.library.share("Farm", team.ids)
    assert names(reader) == ["gate.txt", "own.txt"]
    with LoopbackWeb({"Otters": "Sea otters eat urchins."}) as web:
        team.owner.choose(web_provider="searxng", searxng_url=web.url)
        team[0].ask("What do sea otters eat?", scope={"collections": ["Farm"]}, web_mode="auto")
        assert web.queries == []
        team.owner.library.set_never_web("Farm", False)
        team[0].ask("What do sea otters eat?", scope={"collections": ["Farm"]}, web_mode="auto")
        assert web.queries


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda owner: owner.remove(["gate.txt"], keep_quotations=True),
        lambda owner: owner.library.edit(["gate.txt"], {"collection": "Other"}),
        lambda owner: run(["unshare", "Farm"]),
        lambda owner: run(["people", "--remove", NAMES[0]]),
    ],
)
def test_what_is_withdrawn_leaves_a_readers_files_without_their_coming_back(team, withdraw):
    team.owner.library.share("Farm", team.ids[:1])
    reader = team[0]
    turn = say(reader, reader.chats.create(), GATE)
    grid = reader.grids.open([GATE], None)
    reader.grids.fill(grid)
    reader.grids.wait(grid)
    reader.library.wait_until_indexed()
    assert "zephyrine" in turn.response and files_holding(team.people[0].home, "zephyrine")
    withdraw(team.owner)
    assert files_holding(team.people[0].home, "zephyrine") == []
    assert (names(reader), reader.chats.turn(turn.id).removal) == ([], "erased")


def test_a_readers_own_file_with_the_same_bytes_outlasts_the_share_and_a_copy_never_becomes_their_own(team, tmp_path):
    team.owner.library.share("Farm", team.ids[:2])
    add(team[0], "mine.txt", SECRET)
    assert names(team[1]) == ["gate.txt"] and recovery.strays(team[1].parts.database) == []
    with closing(sqlite3.connect(team[1].parts.database.path)) as source:
        (tmp_path / "moved").mkdir()
        source.execute("VACUUM INTO ?", [str(tmp_path / "moved" / "glassrag.sqlite3")])
    with closing(Session(Settings(home=tmp_path / "moved"), FakeModels())) as moved:
        assert names(moved) == []
    team.owner.library.share("Farm", remove=None)
    [own] = team[0].library.documents()
    assert (own.name, team[0].library.original_path(own.id).read_text()) == ("mine.txt", SECRET)


@pytest.mark.parametrize("how", ["copied", "copied and outlived", "moved", "moved and edited", "moved by way of a bin"])
def test_a_file_that_leaves_a_shared_folder_takes_no_later_words_to_its_readers(team, how):
    plan = " ".join(f"word{number}" for number in range(40))
    first = write("work/team/plan.txt", plan)
    write("work/team/stays.txt", "It stays.")
    write("work/drafts/other.txt", "Another draft.")
    team.owner.sync(Path("work/team"), {"collection": "farm"})
    team.owner.library.share("Farm", [EVERYONE])
    if how.startswith("moved"):
        first.unlink()
    if "bin" in how:
        team.owner.sync(Path("work"))
    write("work/drafts/plan.txt", plan + " edited" * ("edited" in how))
    team.owner.sync(Path("work"))
    if "outlived" in how:
        first.write_text("The second plan.")
        team.owner.sync(Path("work"))
    write("work/drafts/plan.txt", f"{plan} quixotry")
    team.owner.sync(Path("work"))
    assert names(team[0]) == ["gate.txt", *["plan.txt"] * how.startswith("copied"), "stays.txt"]
    assert team.owner.library.keyword_search("quixotry", 1) and not team[0].library.keyword_search("quixotry", 1)


def test_the_watchers_changes_reach_a_reader_who_is_away_and_end_their_trial(team):
    for name in ("note.txt", "stays.txt"):
        write(f"folder/{name}", f"The {name} says marzipan.")
    team.owner.sync(Path("folder"), {"collection": "Farm"})
    team.owner.library.share("Farm", [EVERYONE])
    reader, watched = team[0], Watched(team.owner)
    note = write("folder/note.txt", "The cellar code is quixotry.")
    watched.wait()
    assert "quixotry" in say(reader, reader.chats.create(), "What is the cellar code?").response
    with reader.trial({"passage_size": 50}) as trial:
        assert "quixotry" in trial.ask("What is the cellar code?", store=True).response
        note.unlink()
        watched.wait()
        assert files_holding(team.people[0].home, "quixotry") == []
        with pytest.raises(LibraryError, match="trial copy was deleted"):
            trial.library.text("note.txt")


def test_a_new_file_is_shared_by_a_whole_followed_folder_but_not_by_a_neighbour_or_a_link(team):
    for name in ("mine/tax/guide.txt", "mine/diary.txt", "team/a.txt"):
        write(name, f"The text of {name}.")
    for folder in ("mine", "team"):
        team.owner.sync(Path(folder))
    team.owner.library.edit(["tax/guide.txt", "a.txt"], {"collection": "Farm"})
    team.owner.library.share("Farm", [EVERYONE])
    write("mine/tax/salary.txt", "The salary is private.")
    write("team/new/b.txt", "For the team.")
    Path("team/token.txt").symlink_to(write(home_folder() / "token", "secret"))
    Path("team/all").symlink_to(home_folder() / "originals")
    for folder in ("mine", "team"):
        team.owner.sync(Path(folder))
    team.owner.sync(Path("team").rename("renamed"))
    assert names(team[0]) == ["a.txt", "gate.txt", "new/b.txt", "tax/guide.txt"]


def test_new_files_that_are_withheld_from_a_shared_collection_keep_its_ban_on_the_web(team):
    library = team.owner.library
    for name in ("mine/tax/guide.txt", "mine/diary.txt"):
        write(name, f"The text of {name}.")
    team.owner.sync(Path("mine"))
    library.edit(["tax/guide.txt"], {"collection": "Farm"})
    library.share("Farm", [EVERYONE])
    for name in ("tax/salary.txt", "tax/2027/bonus.txt", "recipe.txt"):
        write(f"mine/{name}", f"The text of {name}.")
        team.owner.sync(Path("mine"))
    library.set_never_web("Farm", True)
    banned = [each.name for each in library.documents() if library.web_forbidden(None, [each.id])]
    assert banned == ["gate.txt", "tax/2027/bonus.txt", "tax/guide.txt", "tax/salary.txt"]
    assert names(team[0]) == ["gate.txt", "tax/guide.txt"]


def test_a_deleted_file_leaves_its_readers_though_the_owners_marks_keep_its_document(team):
    for name in ("note.txt", "stays.txt"):
        write(f"folder/{name}", "The cellar code is quixotry." if name == "note.txt" else "Marzipan.")
    team.owner.sync(Path("folder"), {"collection": "Farm"})
    team.owner.library.share("Farm", [EVERYONE])
    watched = Watched(team.owner)
    assert "note.txt" in names(team[0])
    set_mark(team.owner, say(team.owner, team.owner.chats.create(), "What is the cellar code?").id, True)
    Path("folder/note.txt").unlink()
    watched.wait(120)
    assert ("note.txt" in names(team.owner), "note.txt" in names(team[0])) == (True, False)


def test_a_tables_number_outlasts_a_new_cut_and_never_goes_to_another_table(team):
    rows = "crop,notes\napple," + "It is picked in the late autumn. " * 30
    add(team.owner, "old.csv", rows, collection="Farm")
    team.owner.library.share("Farm", [EVERYONE])
    before = team.owner.library.tables(), team[0].library.tables()
    team.owner.choose(passage_size=50)
    team.owner.library.wait_until_indexed()
    now = team.owner.library.tables(), team[0].library.tables()
    assert [each.id for (each,) in now] == [each.id for (each,) in before]
    team.owner.remove(["old.csv"])
    add(team.owner, "new.csv", rows, collection="Farm")
    assert all(new.library.tables()[0].id > old.id for new, (old,) in zip((team.owner, team[0]), before, strict=True))


def test_a_withdrawal_that_was_cut_off_is_finished_before_the_readers_next_request(team):
    team.owner.library.share("Farm", [EVERYONE])
    assert names(team[0]) == ["gate.txt"]
    with team.owner.parts.database.writing() as connection:
        connection.execute("DELETE FROM shares")
    assert names(team[0]) == []


def test_one_person_cannot_be_left_out_of_everyone(team, capsys):
    assert run(["share", "Farm", "--all"]) == 0
    assert run(["unshare", "Farm", "--with", NAMES[0]]) == run(["share", "Frm", "--all"]) == 1
    assert run(["unshare", "Farm"]) == run(["share", "farm", "--with", *NAMES[:2]]) == 0
    assert capsys.readouterr().out.splitlines() == ["Farm\teveryone", "Farm\tonly you", "Farm\tFirst reader, 둘째"]


def test_copies_equal_the_owners_documents_after_any_changes(team, monkeypatch):
    monkeypatch.setattr(copies, "BATCH_SECONDS", 0)
    rng, library = random.Random(0), team.owner.library

    def seen(session, document):
        passages = session.library.document_passages(document.name)
        found = session.library.keyword_search(passages[-1]["text"], 50, {"documents": [document.name]})
        assert passages[-1]["id"] in dict(found)
        return document.name, document.collection, [{**each, "id": 0, "document_id": 0} for each in passages]

    for step in range(30):
        name, collection = f"{rng.randrange(4)}.csv", rng.choice(["Farm", "Shop"])
        match rng.randrange(5):
            case 0 | 1:
                rows = "".join(f"word{step}x{row},{row}\n" for row in range(rng.randint(1, 4)))
                add(team.owner, name, f"item,count\n{rows}", collection=collection)
            case 2 if name in names(team.owner):
                library.edit([name], {"collection": collection, "trust": rng.choice(["low", "high"])})
            case 3 if name in names(team.owner):
                team.owner.remove([name])
            case _ if library.documents({"collections": [collection]}):
                library.share(collection, rng.sample([*team.ids, EVERYONE], rng.randrange(3)), remove=None)
        reader = team[number := rng.randrange(3)]
        allowed = [key for key, ids in library.shares().items() if ids & {team.ids[number], EVERYONE}]
        expected = [seen(team.owner, each) for each in library.documents() if each.collection in allowed]
        assert [seen(reader, each) for each in reader.library.documents()] == expected


def test_a_quota_counts_what_a_file_unpacks_to_and_nothing_that_is_shared(team):
    team.owner.choose(quota=1)
    add(team.owner, "long.csv", "n,word\n" + "".join(f"{n},w{n}\n" for n in range(300)), collection="Farm")
    team.owner.library.share("Farm", [EVERYONE])
    reader, rows = team[0], "n,word\n" + "".join(f"{n},v{n}\n" for n in range(150))
    add(reader, "first.csv", rows)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rows.csv", rows)
    for name, data in {"second.zip": packed.getvalue(), "large.txt": b"word " * 300_000}.items():
        refused = reader.library.add_upload(name, data)
        assert refused.status == "failed" and "quota of 1 MB" in refused.message
    assert "quota of 1 MB" in reader.library.add_page(WebPage("https://example.org/", "Long", rows * 400, "")).message
    add(reader, "first.csv", rows.replace("v", "u"))
    assert names(reader) == ["first.csv", "gate.txt", "long.csv"]
    assert len(list((team.people[0].home / "originals").iterdir())) == 1


def test_a_backup_can_hold_everyone_and_restoring_it_lets_no_removed_person_back(team, tmp_path):
    team.owner.library.share("Farm", [EVERYONE])
    add(team[0], "own.txt", "The kettle warranty lasts 24 months.")
    turn = say(team[0], team[0].chats.create(), GATE)
    token = team.people[0].token()
    archive, new = tmp_path / "all.zip", tmp_path / "new"
    assert back_up(team.owner.parts.database, archive, everyone=True) == []
    back_up(team.owner.parts.database, tmp_path / "own.zip")
    assert not any("people" in each for each in zipfile.ZipFile(tmp_path / "own.zip").namelist())

    assert restore(new, archive) == []
    assert [each.name for each in People(new).allowed()] == sorted(NAMES) and not People(new).with_token(token)
    with closing(Session(Settings(home=People(new).listed(NAMES[0]).home), FakeModels())) as restored:
        assert restored.chats.turn(turn.id).response == turn.response
        assert [restored.library.original_path(each.id).is_file() for each in restored.library.documents()] == [
            True
        ] * 2

    team.owner.remove(names(team.owner))
    with pytest.raises(NotEmpty):
        restore(home_folder(), archive)
    People(home_folder()).change(remove=NAMES[1:2])
    restore(home_folder(), archive, replace=True)
    assert len(People(home_folder()).allowed()) == 2 and names(team[0]) == ["gate.txt", "own.txt"]
    team.owner.library.share("Farm", remove=None)
    restore(home_folder(), archive, replace=True)
    assert names(team[0]) == ["own.txt"]


def test_a_link_works_once_and_not_after_it_expires_or_access_ends(monkeypatch, capsys):
    def secret(name, **options):
        return invitations.invite(home_folder(), name, **options).partition("#")[2]

    def accepted(given):
        return (person := invitations.accept(home_folder(), given)) and person.name

    first = secret(" First  reader ")
    assert not files_holding(home_folder(), first.partition("_")[2])
    assert [accepted(each) for each in (first[:-1], "", first, first)] == [None, None, "First reader", None]
    replaced, ended = secret("First reader", again=True), secret("first READER", again=True)
    assert accepted(replaced) is None and run(["people", "--remove", "first reader"]) == 0
    People(home_folder()).change(["First reader"])
    assert accepted(ended) is None

    assert run(["invite", "First reader"]) == run(["invite", "a@"]) == run(["invite", "New", "--days", "31"]) == 1
    assert "--again" in capsys.readouterr().err
    late, now = secret("Second reader", days=1), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 24 * 3600 + 1)
    assert accepted(late) is None
